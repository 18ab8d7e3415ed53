"""GitLab's Code Quality report and reviewdog's format. The structs restate what their descriptions ask for."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import pytest
import yaml

from reviewer.core.findings import NOWHERE, Evidence, Finding, Location, Report, Severity, Skipped
from reviewer.engine.jobs import Options, job_for
from reviewer.engine.review import Review
from reviewer.repo.snapshot import Snapshot
from reviewer.report import gitlab, rdjson
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE

PIPELINE = Path(__file__).parents[2] / "examples/gitlab-ci.yml"
Line = Annotated[int, msgspec.Meta(ge=1)]
Text = Annotated[str, msgspec.Meta(min_length=1)]


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    pass


class QualityPlace(Strict):
    path: Text
    lines: dict[Literal["begin"], Line]


class QualityItem(Strict):
    description: Text
    check_name: Text
    fingerprint: Text
    severity: Literal["info", "minor", "major", "critical", "blocker"]
    location: QualityPlace


class Range(Strict):
    start: dict[Literal["line"], Line]
    end: dict[Literal["line"], Line]


class Place(Strict):
    path: str
    range: Range | None = None


class Suggestion(Strict):
    range: Range
    text: str


class Diagnostic(Strict):
    message: Text
    location: Place
    severity: Literal["ERROR", "WARNING", "INFO"]
    code: dict[Literal["value"], Text]
    suggestions: list[Suggestion] = []


class Diagnostics(Strict):
    source: dict[Literal["name"], Text]
    diagnostics: list[Diagnostic]


def items(text):
    found = msgspec.json.decode(text, type=list[QualityItem])
    assert len({item.fingerprint for item in found}) == len(found)
    return found


def diagnostics(text):
    return msgspec.json.decode(text, type=Diagnostics).diagnostics


def changed(project, before, after, name, *flags):
    project.commit(before)
    project.write(after)
    return project.run("diff", "--format", name, *flags).out


@pytest.fixture
def review(analyser):
    head = Snapshot.of({"a.py": b"x = 1\n"})
    return Review(job_for(head, Snapshot.of({}), head, Options()), analyser)


def test_each_new_place_is_an_item_whose_fingerprint_outlives_its_line(project):
    twice = "import torch\ntorch.load(p)\ntorch.load(p)\n"
    first = items(changed(project, {"old.py": UNSAFE}, {"a b/é.py": twice}, "gitlab", *ONLY_LOADS))
    project.write({"a b/é.py": f"# Moved.\n{twice}"})
    moved = items(project.run("diff", "--format", "gitlab", *ONLY_LOADS).out)
    assert [(one.check_name, one.severity, one.location.path, one.location.lines["begin"]) for one in moved] == [
        ("torch-load", "critical", "a b/é.py", line) for line in (3, 4)
    ]
    assert [one.fingerprint for one in first] == [one.fingerprint for one in moved]


def test_failed_checks_have_a_place_and_a_fingerprint(project):
    settings = {"reviewer.toml": '[checks]\ntests = "error"\nsign-off = "warning"\n'}
    base, head = project.commit(settings), project.commit({"a.py": "def f():\n    return 1\n"})
    found = items(project.run("diff", "--base", base, "--head", head, "--select", "check", "--format", "gitlab").out)
    assert [(one.check_name, one.severity, one.location.path) for one in found] == [
        ("check:tests", "critical", "a.py"),
        ("check:sign-off", "major", "a.py"),
    ]


def test_both_name_what_was_skipped_and_are_empty_otherwise(review):
    report = Report(skipped=(Skipped("odd\udcff.py", "too large", required=True), Skipped(None, "no key", "model")))
    assert [(one.severity, one.description) for one in items(gitlab.render(report, review))] == [
        ("critical", "Skipped odd\\udcff.py: too large"),
        ("info", "Skipped model: no key"),
    ]
    assert [(one.severity, one.location.range) for one in diagnostics(rdjson.render(report, review))] == [
        ("ERROR", None),
        ("INFO", None),
    ]
    assert items(gitlab.render(Report(), review)) == diagnostics(rdjson.render(Report(), review)) == []


@pytest.mark.parametrize("command", ["diff", "audit"])
def test_a_suggestion_replaces_the_commented_lines(project, command):
    project.commit({"a.py": CLEAN})
    project.write({"a.py": UNSAFE})
    (found,) = diagnostics(project.run(command, "--format", "rdjson", *ONLY_LOADS).out)
    (suggestion,) = found.suggestions
    assert (found.code["value"], found.severity, found.location.range) == ("torch-load", "ERROR", suggestion.range)
    assert "check it first" in found.message
    lines = UNSAFE.split("\n")
    lines[suggestion.range.start["line"] - 1 : suggestion.range.end["line"]] = [suggestion.text]
    assert "\n".join(lines) == CLEAN


def test_a_break_outside_the_diff_stands_at_its_cause(project):
    before = {"lib.py": "def fit(a):\n    return a\n", "use.py": "from lib import fit\n\nfit(1)\n"}
    after = {"lib.py": "def fit(a, b):\n    return a\n"}
    (found,) = diagnostics(changed(project, before, after, "rdjson", "--select", "call-signature"))
    assert (found.location.path, found.location.range.start) == ("lib.py", {"line": 1})
    assert "\n- At `use.py:3`" in found.message


@pytest.mark.parametrize(("profile", "levels"), [("chill", []), ("assertive", ["INFO"])])
def test_notes_become_comments_only_on_request(project, profile, levels):
    settings = {"reviewer.toml": '[rules]\ntorch-load = "note"\n'}
    text = changed(project, settings, {"a.py": UNSAFE}, "rdjson", "--profile", profile, *ONLY_LOADS)
    assert [one.severity for one in diagnostics(text)] == levels


@pytest.mark.parametrize("where", [Location("a.py", 1, 1), NOWHERE])
def test_reviewed_text_is_no_quick_action_or_mention(review, where):
    text = "Wrong.\n/merge\n@all <b>"
    report = Report((Finding("model", Severity.WARNING, where, text, evidence=(Evidence(text),)),))
    (found,) = diagnostics(rdjson.render(report, review))
    inert = "Wrong. /merge @&#8203;all \\<b\\>"
    assert found.message == f"{inert}\n\n- Proof: {inert}"


def test_the_pipeline_fits_gitlabs_schema():
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci", PIPELINE]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_the_pipelines_script_writes_the_report_and_fails_on_a_new_error(project):
    jobs = yaml.safe_load(PIPELINE.read_text())
    base = project.commit({"reviewer.toml": '[rules]\n"*" = "off"\ntorch-load = "error"\n'})
    variables = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "",
        "CI_COMMIT_SHA": project.commit({"a.py": UNSAFE}),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = ["sh", "-ec", "\n".join(jobs["reviewer"]["script"])]
    done = subprocess.run(command, cwd=project.root, env=os.environ | variables, capture_output=True, check=False)
    assert (done.returncode, b"torch-load a.py:5" in done.stdout) == (1, True), done.stderr
    (item,) = items((project.root / jobs[".reviewer"]["artifacts"]["reports"]["codequality"]).read_bytes())
    assert item.check_name == "torch-load"
