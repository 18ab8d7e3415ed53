import pytest

from tests.rules.marked import check

SELECT = ("--select", "stale-reference", "--profile", "assertive")

TOOL = """
    import argparse

    parser = argparse.ArgumentParser()
    parser.add_argument("--output-dir")
    parser.add_argument("--config")
    parser.add_argument("--fast", action=argparse.BooleanOptionalAction)
    parser.parse_args()
"""
JOB = """
    from dataclasses import dataclass, field
    import tyro

    @dataclass
    class Training:
        max_steps: int = 1

    @dataclass
    class Job:
        training: Training = field(default_factory=Training)
"""
TREE = {
    "tools/export.py": TOOL,
    "lab/__init__.py": "",
    "lab/job.py": JOB,
    "lab/small.py": "from .job import *\n@dataclass\nclass Small:\n  training: Training = field()",
    "conf/run.yaml": "a: 1",
    "docs/a b.md": "",
    ".gitignore": "build/\n[z-a]\n",
    "pyproject.toml": '[project.urls]\nSource = "https://github.com/team/lab"',
}

STALE = [
    "[a](tools/gone.py#L3)",
    "![a](/docs/gone.png)",
    '<img alt="a" src="docs/gone.png">',
    "[label]: docs/gone.md",
    "[a](https://github.com/team/lab/blob/main/tools/gone.py)",
    "Run `python tools/gone.py --fast`.",
    "Run `CUDA_VISIBLE_DEVICES=0 torchrun --nproc-per-node 8 tools/gone.py`.",
    "Run `cd tools && bash ../conf/gone.sh`.",
    "Run `uv run tools/export.py --config=conf/gone.yaml`.",
    "Run `python -m lab.gone`.",
    "Run `python tools/export.py --out-folder x`.",
    "Pass `--training.compile`.",
    "See `lab.job.Gone`.",
    "Run `uv run pytest -m slow tools/gone.py::test_all`.",
    "Run `python tools/export.py & python tools/gone.py 2>&1`.",
    "Run `srun nsys profile python tools/export.py --gone`.",
    "Run `cd $(git rev-parse --show-toplevel) && python tools/gone.py`.",
]
FINE = [
    "[a](tools/export.py?plain=1) [b](tools/) [c](#top) [d](mailto:a@example.invalid) [e](docs/a%20b.md)",
    "[a](https://github.com/other/lab/blob/main/gone.py) [b](../../issues) [c](build/report.html) [d](/guide/start)",
    "<!-- [a](gone.md) -->",
    "`[a](gone.md)`",
    "Run `python tools/<name>.py`, `python $TOOLS/gone.py` or `python tools/your_script.py`.",
    "Run `python tools/export.py --output conf/written.yaml --no-fast --help`.",
    "Create `tools/extra.py`, then run `python tools/extra.py`.",
    "Run `python elsewhere/convert.py` and `python -m torch.utils.collect_env`.",
    "`tools/gone.py` was removed.",
    "Run `python tools/export.py & tensorboard --logdir runs`.",
    "Run `python tools/export.py --config $(git rev-parse --show-toplevel)/run.json`.",
    'Run `python tools/export.py --config "--seed 1"`.',
    "Run `uv run ruff check tools/export.py --fix` and `python -m pytest tools/export.py --doctest-modules`.",
    "Run `python lab/job.py --src conf/run.yaml --dst conf/converted.yaml`.",
    "Pass `--training.max-steps` or `--other.key`.",
    '```python\nfigure.savefig("loss.png")\n```\n\n![The loss](loss.png)',
]


def test_each_kind_of_stale_reference_is_certain(project):
    outcome = project.audit({**TREE, "README.md": "\n\n".join(STALE)}, *SELECT)
    assert [line for _, _, line in outcome.places] == list(range(1, 2 * len(STALE), 2))
    assert {finding["confidence"] for finding in outcome.findings} == {"certain"}


@pytest.mark.parametrize(
    "command", ["cd $MEGATRON_DIR && python tools/gone.py", "python lab/job.py conf/run.yaml conf/converted.yaml"]
)
def test_a_file_that_may_be_elsewhere_or_an_output_is_suspected(project, command):
    findings = project.audit({**TREE, "run.sh": command}, *SELECT).findings
    assert [finding["confidence"] for finding in findings] == ["suspected"]


@pytest.mark.parametrize(("owner", "confidence"), [("other", "suspected"), ("team", "certain")])
def test_a_command_may_be_for_another_repository_that_the_page_links_to(project, owner, confidence):
    page = f"See [this](https://github.com/{owner}/lab/blob/main/tools/export.py). Run `python tools/gone.py`."
    assert [item["confidence"] for item in project.audit({**TREE, "README.md": page}, *SELECT).findings] == [confidence]


def test_links_that_start_at_the_root_are_one_finding(project):
    (finding,) = project.audit({**TREE, "docs/use.md": "[a](tools/export.py)\n[b](lab/__init__.py)"}, *SELECT).findings
    assert [edit["text"] for edit in finding["fix"]["edits"]] == [
        "[a](../tools/export.py)\n",
        "[b](../lab/__init__.py)\n",
    ]


def test_the_fix_of_a_link_is_still_a_link(project):
    (finding,) = project.audit({**TREE, "README.md": "[a](a%20b.md#top)"}, *SELECT).findings
    assert finding["fix"]["edits"][0]["text"] == "[a](docs/a%20b.md#top)\n"


def test_what_exists_or_is_not_ours_is_left_alone(project):
    old = "[a](gone.md)"
    pages = {"README.md": "\n\n".join(FINE), "CHANGELOG.md": old, "docs/v0.3/start.md": old}
    assert project.audit({**TREE, **pages}, *SELECT).findings == []


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_lines_are_exact_in_blocks_and_tables(project, encode):
    page = """\
!!! note

    ```console
    $ python tools/export.py \\
        --config conf/gone.yaml
    ```

```python
from lab.job import (
    Job,
    Gone,
)
```

| a | b |
| - | - |
| [x](gone.md) | y |
"""
    assert [line for _, _, line in project.audit({**TREE, "README.md": encode(page)}, *SELECT).places] == [5, 11, 17]


def test_scripts_headers_and_messages_are_read(project):
    files = {
        "run.sh": "set -e\npython tools/gone.py",
        "conf/big.yaml": "# python tools/export.py\n#   --config conf/gone.yaml\na: 1",
        "lab/checks.py": """
            def check(job):
                key = "not a message --training.gone"
                raise ValueError(f"{job} requires --training.compile")
        """,
    }
    places = [place[1:] for place in project.audit({**TREE, **files}, *SELECT).places]
    assert places == [("conf/big.yaml", 2), ("lab/checks.py", 3), ("run.sh", 2)]


def test_a_move_breaks_an_untouched_page_and_the_fix_follows_it(project):
    before = {**TREE, "docs/use.md": "[tool](../tools/export.py) and [old](gone.md)"}
    (finding,) = project.review(before, {"tools/export.py": None, "tools/hf/export.py": TOOL}, *SELECT).findings
    assert (finding["path"], finding["cause"]["path"]) == ("docs/use.md", "tools/hf/export.py")
    assert finding["fix"]["edits"][0]["text"] == "[tool](../tools/hf/export.py) and [old](gone.md)\n"


def test_a_renamed_flag_and_symbol_break_an_untouched_page(project):
    page = "`python tools/export.py --config x`\n```py\nfrom lab.job import Job\n```"
    after = {"tools/export.py": TOOL.replace("--config", "--settings"), "lab/job.py": JOB.replace("Job", "Run")}
    findings = project.review({**TREE, "README.md": page}, after, *SELECT).findings
    assert [(item["line"], item["cause"]["path"]) for item in findings] == [(1, "tools/export.py"), (3, "lab/job.py")]


def test_a_bare_script_is_suspected_unless_the_change_removed_it(project):
    before = {"README.md": "`python train.py`", "train.py": "x = 1"}
    assert [item["confidence"] for item in project.review(before, {"train.py": None}, *SELECT).findings] == ["certain"]
    assert [item["confidence"] for item in project.audit({}, *SELECT).findings] == ["suspected"]


def test_inline_code_is_stale_once_the_change_removes_its_last_use(project):
    page = "`load_shard()`\n\n`torch_dtype=auto`\n\n`keep_last`\n\n`never_ours`"
    before = {"README.md": page, "io.py": "def load_shard(keep_last):\n    read(torch_dtype=1)"}
    findings = project.review(before, {"io.py": "def load(keep_last):\n    read()"}, *SELECT).findings
    assert [(item["line"], item["confidence"]) for item in findings] == [(1, "certain"), (3, "suspected")]


def test_a_config_key_that_looks_like_a_module_s_name_stays_suspected_when_its_config_is_edited(project):
    before = {"dataset.py": "size = 1", "run.yaml": "dataset:\n  options: {path: a}\n"}
    after = {"run.yaml": "dataset:\n  options: {path: b}\n", "README.md": "Set `dataset.options.path`."}
    assert [item["confidence"] for item in project.review(before, after, *SELECT).findings] == ["suspected"]


def test_a_loose_import_is_a_note_until_the_page_says_where_to_run(project):
    snippet = "```python\nfrom convert import to_hf\n```"
    files = {"models/m/convert.py": "def to_hf(): ...", "models/m/README.md": snippet}
    assert [item["severity"] for item in project.audit(files, *SELECT).findings] == ["note"]
    assert project.audit({"models/m/README.md": f"Run this from the `m` directory.\n{snippet}"}, *SELECT).findings == []


def test_a_page_that_is_not_text_is_listed(project):
    report = project.audit({"README.md": b"caf\xe9 [a](gone.md)"}, *SELECT).report
    assert [item["path"] for item in report["skipped"]] == ["README.md"]


def test_a_link_in_an_mdx_comment_is_left_alone(project):
    page = "{/*\n[old](src/old.py)\n*/}\n\n[the loop](src/train.py)\n"
    outcome = project.audit({"guide.mdx": page, "src/loop/train.py": "", "src/loop/old.py": ""}, *SELECT)
    assert outcome.places == [("stale-reference", "guide.mdx", 5)]


def test_a_page_that_cannot_be_read_is_listed_with_the_reason(project):
    (skipped,) = project.audit({"README.md": b"caf\xe9"}, *SELECT).report["skipped"]
    assert (skipped["path"], skipped["reason"]) == ("README.md", "line 1 is not valid utf-8; save the file as UTF-8")


def test_any_kind_of_file_that_is_kept_beside_it_is_checked(project):
    before = {
        **TREE,
        "conf/zero.json": "{}",
        "conf/big.yaml": "engine: conf/zero.json\nsave_to: conf/made.json\ndata: conf/train.bin",
        "run.sh": 'HERE=$(dirname "$0")\npython tools/export.py --config $HERE/conf/zero.json',
    }
    assert project.audit(before, *SELECT).findings == []
    (finding,) = project.review(before, {"conf/zero.json": None, "engines/zero.json": "{}"}, *SELECT).findings
    assert [(one["path"], one["line"]) for one in (finding, *finding["also"])] == [("conf/big.yaml", 1), ("run.sh", 2)]


def test_dotted_names_in_configs_and_patches_follow_a_rename(project):
    test = """
        from unittest import mock
        mock.patch("lab.job.Job")
        mock.patch("lab.job.Job", create=True)
        mock.patch("lab.job.open")
    """
    before = {**TREE, "conf/big.yaml": "kind: lab.job:Job\nmetric: lab.loss.mean", "tests/test_job.py": test}
    assert project.audit(before, *SELECT).findings == []
    (finding,) = project.review(before, {"lab/job.py": JOB.replace("Job", "Run")}, *SELECT).findings
    places = [(one["path"], one["line"]) for one in (finding, *finding["also"])]
    assert places == [("conf/big.yaml", 1), ("tests/test_job.py", 2)]


def test_a_workflow_s_step_runs_in_its_working_directory():
    workflow = """
        jobs:
          publish:
            steps:
              - working-directory: other-checkout
                run: |
                  ./tools/publish.sh  # <- suspected
              - run: |
                  ./tools/publish.sh  # <- warning
          export:
            defaults: {run: {working-directory: lab}}
            steps:
              - run: python run.py --gone 1  # <- warning
    """
    files = {"lab/run.py": TOOL, "tools/run.py": "", ".github/workflows/ci.yml": workflow}
    check("stale-reference", files)


def test_a_site_s_routes_a_module_s_suffix_and_the_reader_s_own_module_are_not_stale():
    page = """
        See [the loop](loop), `lab.parts.loop.py` and `lab.parts.gone.py`.  # <- warning

        ```python
        from lab.parts.myrobot import MyRobot
        ```
    """
    files = {"docs/myst.yml": "a: 1", "docs/loop.md": "", "lab/__init__.py": "", "lab/parts/loop.py": ""}
    check("stale-reference", files | {"lab/parts/__init__.py": "", "docs/index.md": page})


def test_a_link_in_a_card_that_code_writes_is_checked_if_it_leads_here():
    card = '''
        CARD = """
        Made by [this](https://github.com/team/lab/blob/main/tools/card.py).
        Made by [this](https://github.com/team/lab/blob/main/tools/crad.py).  # <- warning
        Made by [this](https://github.com/team/other/blob/main/tools/crad.py).
        """
    '''
    check("stale-reference", {"setup.py": 'setup(\n  url="https://github.com/team/lab",\n)', "tools/card.py": card})


def test_a_flag_that_stands_for_any_of_its_section_is_suspected(project):
    (finding,) = project.audit({**TREE, "README.md": "Add more `--training.flags`."}, *SELECT).findings
    assert finding["confidence"] == "suspected"


@pytest.mark.parametrize(("owner", "count"), [("acme/lib", 0), ("acme/other", 1)])
def test_a_page_may_start_a_path_with_the_folder_of_the_clone(project, owner, count):
    files = {
        "pyproject.toml": f'[project]\nname = "lib"\nurls.Source = "https://github.com/{owner}"\n',
        "lib/models/registry.py": "",
        "README.md": "See `lib/lib/models/registry.py`.\n",
    }
    assert len(project.audit(files, "--select", "stale-reference", "--profile", "assertive").places) == count
