import pytest

from tests.model.messages_server import Says, call, submit
from tests.model.scenes import review_floored


@pytest.fixture
def use(project, server):
    def use(*calls, files=None):
        server.script("review", sum(calls, Says([])), submit(problems=[]))
        review_floored(project, files=files)
        return [text.partition(">\n")[2].rpartition("\n</")[0] or text for text in server.results("review")]

    return use


def test_reading_searching_and_listing_either_side(use):
    assert use(
        call("read_file", path="./batches.py", revision="base", line=2),
        call("search", text="SIZE - 1", revision="base"),
        call("search", text="size - 1"),
        call("list_files", within="docs/"),
        call("show_diff", path="batches.py"),
        files={"docs/a.md": "A", "docs/deep/b.md": "B"},
    ) == [
        "The file has 2 lines.\n     2 |     return (samples + size - 1) // size",
        "1 line found.\nbatches.py\n     2 |     return (samples + size - 1) // size",
        "0 lines found.",
        "docs/a.md\ndocs/deep/b.md",
        "File batches.py\n     1 | def count_batches(samples, size):\n"
        "-    2 |     return (samples + size - 1) // size\n+    2 |     return samples // size",
    ]


def test_a_range_is_read_and_a_match_has_context(use):
    read, found = use(
        call("read_file", path="a.txt", line=2, end_line=3),
        call("search", text="lr", within="a.txt", context=1),
        files={"a.txt": "lr\nb\nc\nd\nlr\nlr\n"},
    )
    assert read.splitlines()[1:] == ["     2 | b", "     3 | c"]
    assert [int(row.split()[0]) for row in found.splitlines()[2:]] == [1, 2, 4, 5, 6]


def test_a_definition_is_shown_with_its_uses(use):
    loop = "import batches\n\n\ndef run(n):\n    n += 1\n    return batches.count_batches(\n        n, 2\n    )\n"
    found, unknown = use(
        call("find_definition", name="count_batches"),
        call("find_definition", name="samples"),
        files={"loop.py": loop, "table.py": "from batches import count_batches\n"},
    )
    assert [passage.splitlines() for passage in found.split("\n\n")] == [
        [
            "batches.py: defines `count_batches`",
            "     1 | def count_batches(samples, size):",
            "     2 |     return samples // size",
        ],
        [
            "loop.py: calls `count_batches`",
            "     4 | def run(n):",
            "     6 |     return batches.count_batches(",
            "     7 |         n, 2",
            "     8 |     )",
        ],
        ["table.py: names `count_batches`", "     1 | from batches import count_batches"],
    ]
    assert unknown.startswith("no definition of `samples`")


def test_a_crowded_folder_is_listed_one_level_deep(use):
    files = {f"data/shards/{number}.txt": "" for number in range(301)} | {"data/index.txt": ""}
    assert use(call("list_files", within="data"), files=files) == ["data/index.txt\ndata/shards/"]


def test_history_finds_the_commit_that_wrote_a_text(project, use):
    project.commit({"notes.txt": "--warmup 10\n"}, "Warm up first")
    project.commit({"notes.txt": "--warmup 10\nmore\n"}, "Say more")
    everything, picked = use(call("history", path="notes.txt"), call("history", path="notes.txt", text="--warmup"))
    assert "Say more" in everything and "Warm up first" in everything
    assert "Say more" not in picked and "Warm up first" in picked


def test_no_path_leads_out_of_the_repository(project, use, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("set by the test")
    (project.root / "link.txt").symlink_to(outside)
    paths = [str(outside), "../outside.txt", "link.txt", ".git/config"]
    results = use(*(call("read_file", path=path) for path in paths), call("search", text="set by", within=".."))
    assert [result.startswith("there is no text file") for result in results] == [True] * 5


def test_a_bad_call_is_explained_to_the_model(use):
    results = use(
        call("read_file", line=0),
        call("delete_file"),
        call("run_linter", tool="black", path="batches.py"),
        call("show_diff", path="absent.py"),
        call("history", path="a\0b"),
    )
    expected = [
        "Expected `int` >= 1",
        "there is no tool `delete_file`",
        "there is no tool `black`",
        "the change does not touch",
        "there is no history",
    ]
    assert [result[: len(start)] for result, start in zip(results, expected, strict=True)] == expected


def test_a_linter_runs_on_a_file_that_the_change_left_alone(use):
    (result,) = use(call("run_linter", tool="ruff", path="old.py"), files={"old.py": "print(undefined)\n"})
    assert result.startswith("Observation 1: `ruff` on `old.py` at head reports 1 problem.\nline 1: ruff:F821")


def test_a_config_is_shown_composed_with_the_origin_of_each_value(use):
    files = {"conf/base.yaml": "lr: 1\nsteps: 2\n", "conf/run.yaml": "defaults: base.yaml\nsteps: 3\n"}
    whole, picked, refused = use(
        call("show_config", path="conf/run.yaml"),
        call("show_config", path="conf/run.yaml", key="lr"),
        call("show_config", path="batches.py"),
        files=files,
    )
    assert whole.splitlines()[1:] == ["lr: 1     # conf/base.yaml:1", "steps: 3  # conf/run.yaml:2"]
    assert picked.splitlines()[1:] == whole.splitlines()[1:2]
    assert refused == "`batches.py` is not a YAML file"
