"""Histories in real repositories, each replayed by the command."""

import os

import pytest

from reviewer.engine.replay import observer
from tests.support.project import Project, reviewer

LOAD = "import torch\n\n\ndef restore(path):\n    state = torch.load(path)\n    return state\n"
SAFE = LOAD.replace("load(path)", "load(path, weights_only=True)")
START = {"README.md": "# Trainer\n", "requirements.txt": "torch==2.1\n"}


def replayed(project, select, *changes, start=START):
    """Each finding as (the change that brought it, its outcome, the change that ended it), counted from 0."""
    project.commit(start)
    ids = [project.commit(change) for change in changes]
    outcome = project.run("replay", "-n", len(ids), "--select", select, "--format", "json")
    assert outcome.status == 0, outcome.err
    number = {None: None} | {commit: index for index, commit in enumerate(ids)}
    return [(number[one["commit"]], one["outcome"], number[one["ended_by"]]) for one in outcome.findings]


@pytest.mark.parametrize(
    ("afterwards", "outcome"),
    [
        ({"io.py": SAFE}, "fixed"),
        ({"io.py": LOAD.replace("torch.load(path)", "read_safely(path)")}, "fixed"),
        ({"io.py": None, "storage.py": SAFE}, "fixed"),
        ({"io.py": None}, "deleted"),
        ({"io.py": "import torch\n"}, "deleted"),
        ({"io.py": LOAD.replace("    state = torch.load(path)\n", "")}, "deleted"),
        ({"io.py": LOAD.replace("    state =", "    # state =")}, "deleted"),
        ({"io.py": "import sys\n\n\nclass Timer:\n    unit = 'ms'\n"}, "deleted"),
        ({"io.py": LOAD.replace("load(path)", "load(path)  # reviewer: ignore[torch-load] ours")}, "silenced"),
    ],
)
def test_what_ends_a_finding(project, afterwards, outcome):
    assert replayed(project, "torch-load", {"io.py": LOAD}, {"a.txt": "a"}, afterwards) == [(0, outcome, 2)]


def test_a_finding_is_followed_through_edits_renames_and_moves(project):
    shifted = f"RATE = 1\n{LOAD}"
    other = "".join(f"SIZE_{number} = {number}\n" for number in range(30))
    changes = [
        {"io.py": LOAD, "sizes.py": other},
        {"io.py": shifted},
        {"io.py": None, "storage.py": shifted},
        {"storage.py": "RATE = 1\n", "sizes.py": other + LOAD},
        {"sizes.py": other + SAFE},
    ]
    assert replayed(project, "torch-load", *changes) == [(0, "fixed", 4)]


def test_a_fault_that_is_edited_is_said_again_and_fixed_once(project):
    edited = LOAD.replace("load(path)", "load(path, 'cpu')")
    found = replayed(project, "torch-load", {"io.py": LOAD}, {"io.py": edited}, {"io.py": SAFE})
    assert found == [(0, "fixed", 2), (1, "repeated", None)]


def test_a_fault_that_another_file_makes_graver_is_one_fault(project):
    start = {"app/__init__.py": "", "app/lib.py": "rows = []\n", "reviewer.toml": 'profile = "assertive"'}
    changes = [
        {"app/train.py": "from app.data.loading import rows\n", ".gitignore": "data/\n"},
        {".gitignore": ""},
        {"app/train.py": "from app.lib import rows\n"},
    ]
    assert replayed(project, "unresolved-import", *changes, start=start) == [(0, "fixed", 2), (1, "repeated", None)]


def test_a_fault_that_comes_back_is_another_finding(project):
    found = replayed(project, "torch-load", {"io.py": LOAD}, {"io.py": SAFE}, {"io.py": LOAD})
    assert found == [(0, "fixed", 1), (2, "standing", None)]


def test_an_older_twin_does_not_keep_a_finding_standing(project):
    def with_twin(text):
        return {"io.py": LOAD + text.replace("import torch\n", "").replace("restore", "resume")}

    found = replayed(project, "torch-load", with_twin(LOAD), with_twin(SAFE), start=START | {"io.py": LOAD})
    assert found == [(0, "fixed", 1)]


def test_a_finding_stands_until_its_last_place_is_mended(project):
    changes = [{"a.py": LOAD, "b.py": LOAD}, {"a.py": SAFE}]
    assert replayed(project, "torch-load", *changes) == [(0, "standing", None)]
    (finding,) = project.run("replay", "--select", "torch-load", "--format", "json").findings
    assert (finding["now"], finding["places"]["fixed"]) == ({"path": "b.py", "line": 5}, 1)


def test_a_file_that_stops_parsing_fixes_nothing(project):
    changes = [{"io.py": LOAD}, {"io.py": f"{LOAD}def (\n"}, {"io.py": f"{LOAD}RATE = 1\n"}]
    assert replayed(project, "torch-load", *changes) == [(0, "standing", None)]
    assert "could not be checked in full" in project.run("replay", "--select", "torch-load").out


def test_a_break_is_fixed_from_its_other_end(project):
    start = {"lib.py": "def scale(x):\n    return x\n", "train.py": "from lib import scale\n\nscale(1)\n"}
    changes = [{"lib.py": "def scale(x, by):\n    return x\n"}, {"lib.py": "def scale(x, by=1):\n    return x\n"}]
    assert replayed(project, "call-signature", *changes, start=start) == [(0, "fixed", 1)]


def test_a_forgotten_file_is_found_among_commits_that_leave_the_importer_alone(project):
    changes = [{"app/train.py": "from app.schedules import warm\n"}, *({f"{number}.txt": ""} for number in range(6))]
    changes[4] = {"app/schedules.py": "warm = 1\n"}
    assert replayed(project, "unresolved-import", *changes, start={"app/__init__.py": ""}) == [(0, "fixed", 4)]


MODEL = "class Model:\n    def warm_up_caches(self):\n        pass\n"
CALLER = "RATE = 1\ndef train(model):\n    model.warm_up_caches()\n"


@pytest.mark.parametrize(
    ("afterwards", "outcome"),
    [
        ({"train.py": CALLER.replace("warm_up_caches", "prepare_caches")}, "fixed"),
        ({"model.py": MODEL}, "fixed"),
        ({"train.py": f"{CALLER}\n\n\n\n\ndef prepare(one):\n    setattr(one, 'warm_up_caches', None)\n"}, "unclear"),
    ],
)
def test_what_only_history_shows_is_followed_too(project, afterwards, outcome):
    start = {"model.py": MODEL, "train.py": CALLER.removeprefix("RATE = 1\n")}
    changes = [{"model.py": MODEL.replace("warm_up_caches", "prepare_caches")}, {"train.py": CALLER}, afterwards]
    assert replayed(project, "undefined-attribute", *changes, start=start) == [(0, outcome, 2)]


def test_a_rule_that_loses_sight_of_a_fault_has_not_seen_it_fixed(project):
    padding = "".join(f"SIZE_{number} = {number}\n" for number in range(9))
    caller = f"from lib import scale\n{padding}scale()\n"
    start = {"lib.py": "def scale(x):\n    return x\n"}
    changes = [{"train.py": caller}, {"lib.py": "import vendor\n\n\n@vendor.inject\n" + start["lib.py"]}]
    assert replayed(project, "call-signature", *changes, start=start) == [(0, "unclear", 1)]


STEPS = "".join(f"    rows = [row.scaled({size}) for row in rows if row.size > {size}]\n" for size in range(14))
HELPER = f"def balance_rows(rows):\n{STEPS}    return rows\n"


@pytest.mark.parametrize(
    ("copy", "outcome"),
    [
        ("from app.first import balance_rows\n\nbalance_rows([])\n", "fixed"),
        (HELPER.replace("row.scaled", "2 * row.padded").replace("    return", "    log(rows)\n    return"), "unclear"),
        ("RATE = 1\n", "deleted"),
    ],
    ids=["shared", "drifted", "dropped"],
)
def test_a_copy_is_fixed_only_by_sharing_it(project, copy, outcome):
    start = {"app/__init__.py": "", "app/first.py": HELPER}
    found = replayed(project, "duplicate-helper", {"app/second.py": HELPER}, {"app/second.py": copy}, start=start)
    assert found == [(0, outcome, 1)]


def test_a_dead_link_is_no_bug(project):
    changes = [{"old.py": None, "new.py": "RATE = 1\n"}, {"README.md": "See [it](new.py).\n"}]
    start = {"old.py": "RATE = 1\n", "README.md": "See [it](old.py).\n"}
    assert replayed(project, "stale-reference", *changes, start=start) == [(0, "fixed", 1)]
    assert project.run("replay", "--select", "stale-reference").out.startswith("No bug that you later fixed")


def test_a_rule_of_changes_is_followed_too(project):
    body = "def restore(loader, folder, rank):\n    path = Path(folder) / rank\n"
    body += "    if not path.exists():\n        return loader\n"
    old, new = (
        f"{body}    state = torch.load(path{more})\n    loader.use(state)\n    return loader\n"
        for more in ("", ", weights_only=True")
    )
    changes = [{"a/io.py": new}, {"b/io.py": f"RATE = 1\n{old}"}, {"b/io.py": f"RATE = 1\n{new}"}]
    assert replayed(project, "missed-copy", *changes, start={"a/io.py": old, "b/io.py": old}) == [(0, "fixed", 2)]


@pytest.mark.parametrize(
    ("afterwards", "outcome"),
    [
        ({"a.py": "RATE = 1\n"}, "fixed"),
        ({"a.py": "import os  # noqa: F401\nRATE = 1\n"}, "silenced"),
        ({"ruff.toml": "lint.select = ['E']\n"}, "unclear"),
    ],
)
def test_lint_is_fixed_only_by_mending_it(project, afterwards, outcome):
    start = {"ruff.toml": "lint.select = ['F']\n"}
    found = replayed(project, "ruff:F401", {"a.py": "import os\nRATE = 1\n"}, afterwards, start=start)
    assert found == [(0, outcome, 1)]


def test_the_report_opens_with_the_answer_and_the_command_succeeds(project, monkeypatch):
    for day, change, title in ((1, START, "Start"), (2, {"io.py": LOAD}, "Load \x1b[2J"), (5, {"io.py": SAFE}, "Mend")):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2025-03-0{day}T12:00:00Z")
        fix = project.commit(change, title)
    project.commit({"other.py": LOAD})
    outcome = project.run("replay")
    assert outcome.status == 0
    assert outcome.out.splitlines()[:4] == [
        "1 bug that you later fixed would have been stopped in review, at 0.5 comments a commit.",
        "Of 2 comments, 1 still stands.",
        "The gate would have blocked 2 of 4 commits.",
        "Replayed 4 commits of HEAD, 2025-03-01 to 2025-03-05.",
    ]
    assert "torch-load 2 2 1 1 - - - 50% -" in " ".join(outcome.out.split())
    assert f"fixed by {fix[:9]} Mend after 3 days and 1 commit" in outcome.out
    assert "\x1b" not in outcome.out


def test_a_merge_is_one_pull_request(project):
    project.commit(START)
    project.git("switch", "-qc", "work")
    for change in ({"io.py": LOAD}, {"io.py": SAFE}, {"other.py": LOAD}):
        project.commit(change)
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "work")
    report = project.run("replay", "--select", "torch-load", "--format", "json").report
    assert (len(report["commits"]), [one["path"] for one in report["findings"]]) == (2, ["other.py"])
    assert project.run("replay", "work", "--select", "torch-load", "--format", "json").report["fixed_bugs"] == 1


def test_a_shallow_history_is_used_as_far_as_it_goes(project, tmp_path):
    for change in (START, {"old.py": LOAD}, {"io.py": LOAD}, {"io.py": SAFE}):
        project.commit(change)
    project.git("clone", "-q", "--depth", 3, project.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    out = clone.run("replay", "--select", "torch-load").out
    assert "shallow, so only 2 of the 200 commits asked for could be replayed" in out
    assert "old.py" not in out
    assert "shallow" not in clone.run("replay", "-n", 2, "--select", "torch-load").out
    clone.git("fetch", "-q", "--depth", 1)
    assert clone.run("replay").out.startswith("There is no commit to replay.\nThis clone is shallow")


def test_an_interrupted_replay_resumes_and_new_settings_do_not(project, monkeypatch):
    for change in (START, {"io.py": LOAD}, {"io.py": SAFE}, {"other.py": LOAD}):
        project.commit(change)
    judged, reviews = observer.judged, []

    def interrupted_once(review, found):
        reviews.append(review.job.head.commit)
        if len(reviews) == 3:
            raise KeyboardInterrupt
        return judged(review, found)

    monkeypatch.setattr(observer, "judged", interrupted_once)
    arguments = ("replay", "--select", "torch-load", "--format", "json")
    assert project.run(*arguments).status == 130
    resumed = project.run(*arguments).report
    assert (resumed["fixed_bugs"], len(reviews)) == (1, 5)
    assert (project.run(*arguments).report, len(reviews)) == (resumed, 5)
    assert project.run(*arguments, "--fail-on", "never").report["blocked_commits"] == 0


def test_it_shows_progress_and_proposes_a_level_that_works(project, tmp_path, monkeypatch):
    monkeypatch.setattr(observer, "_RUNS_PER_ANALYSER", 10)
    for number in range(25):
        project.commit({f"io_{number}.py": LOAD} | START if number < 5 else {})
    assert "[rules]" not in project.run("replay", "HEAD~1", "--select", "torch-load").out
    outcome = project.run("replay", "--select", "torch-load")
    assert outcome.err == "Replayed 10 of 25 commits.\nReplayed 20 of 25 commits.\n"
    assert outcome.out.endswith('[rules]\n"torch-load" = "warning"  # 0 of 5 comments fixed\n')
    (tmp_path / "ours.toml").write_text(outcome.out[outcome.out.index("[rules]") :])
    assert "blocked 0 of 25" in project.run("replay", "--select", "torch-load", "--config", tmp_path / "ours.toml").out
    project.commit({"io_0.py": SAFE})
    assert "[rules]" not in project.run("replay", "--select", "torch-load").out


def test_todays_baseline_hides_nothing_and_old_settings_do_not_matter(project):
    project.commit(START | {"reviewer.toml": "not toml"})
    project.commit({"io.py": LOAD, os.fsdecode(b"caf\xe9.py"): LOAD, "reviewer.toml": None})
    project.run("audit", "--select", "torch-load", "--write-baseline", project.root / ".reviewer-baseline.jsonl")
    project.commit()
    (finding,) = project.run("replay", "--select", "torch-load", "--format", "json").findings
    assert finding["places"]["standing"] == 2


def test_what_cannot_be_replayed_is_refused_by_name(project, tmp_path):
    (tmp_path / "plain").mkdir()
    project.commit(START)
    for outcome, cause in (
        (reviewer("replay", "-C", tmp_path / "plain"), "has no history"),
        (project.run("replay", "nowhere"), "'nowhere' is not a commit"),
        (project.run("replay", "-n", 0), "--commits"),
        (project.run("replay", "--select", "torch-lod"), "did you mean `torch-load`"),
        (project.run("replay", "--output", tmp_path / "absent/page.html"), "there is no folder"),
    ):
        assert (outcome.status, cause in outcome.err) == (2, True), outcome.err
