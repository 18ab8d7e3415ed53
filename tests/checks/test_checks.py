import dataclasses

import pytest

from reviewer.checks import Failure, PullRequest, custom_checks, pre_merge_checks, with_answer
from reviewer.core.errors import ReviewerError
from reviewer.core.findings import NOWHERE
from reviewer.engine.jobs import Options, commits_job, job_for
from reviewer.engine.pipeline import run
from reviewer.engine.review import Review
from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.loading import parse_settings

GOOD = PullRequest("Clip gradients before the step", "Large batches diverged because the norm was never clipped.")


@pytest.fixture
def check(analyser):
    """The report on a change held in memory, under these lines of `[checks]`."""

    def report_on(settings, before=None, after=None, pull_request=GOOD, later=()):
        base = Snapshot.of(encoded({"reviewer.toml": f"[checks]\n{settings}\n", **(before or {})}))
        options = Options(select=["check"], stages=[pre_merge_checks(pull_request), *later])
        return run(Review(job_for(base.overlay(encoded(after or {})), base, base, options), analyser))

    return report_on


def encoded(files):
    return {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}


def messages(report):
    return [finding.message for finding in report.findings]


def module(name, lines=25):
    return f"def {name}():\n" + "".join(f"    {name}_{number} = {number}\n" for number in range(lines))


def test_every_check_is_off_until_asked_for(check):
    report = check("", after={"a/x.py": module("x", 2000), "b/y.py": module("y")}, pull_request=PullRequest("wip", ""))
    assert (report.findings, report.skipped, report.gate.passed) == ((), (), True)


@pytest.mark.parametrize(("level", "passes"), [("warning", True), ("error", False)])
def test_only_an_error_fails_the_gate(check, level, passes):
    report = check(f'title = "{level}"', pull_request=PullRequest("wip", ""))
    assert [(item.rule, item.severity, item.location) for item in report.findings] == [("check:title", level, NOWHERE)]
    assert report.gate.passed == passes


def test_a_change_cannot_switch_its_own_checks_off(check):
    assert not check('title = "error"', after={"reviewer.toml": ""}, pull_request=PullRequest("", "")).gate.passed


def test_without_a_pull_request_there_is_no_title_to_check(check):
    report = check('title = "error"\ndescription = "error"', pull_request=None)
    assert (report.gate.passed, report.gate.complete) == (True, True)


@pytest.mark.parametrize(
    ("title", "complaint"),
    [
        ("[WIP] Add a sampler", "not ready"),
        ("Draft: add a sampler", "not ready"),
        ("Add a sampler (do not merge)", "not ready"),
        ("fix: minor fixes", "nothing"),
        ("Update train.py", "nothing"),
        ("Patch 1", "nothing"),
        ("  ", "nothing"),
        ("Draft model for speculative decoding", None),
        ("Wipe the cache on resume", None),
        ("fix(data): shuffle", None),
        ("修复梯度裁剪", None),
    ],
)
def test_title(check, title, complaint):
    found = messages(check('title = "warning"', pull_request=PullRequest(title, "")))
    assert [complaint in message for message in found] == ([True] if complaint else [])


def test_title_pattern(check):
    settings = "title = 'warning'\ntitle-pattern = '(feat|fix): '"
    assert not messages(check(settings, pull_request=PullRequest("feat: add a sampler", "")))
    assert "the form" in messages(check(settings, pull_request=PullRequest("Add a feat: sampler", "")))[0]


TEMPLATE = "## What\n<!-- Say what\nyou did -->\nDescribe the change that you made here.\n- [ ] I ran the tests\n"


@pytest.mark.parametrize(
    ("description", "passes"),
    [
        ("", False),
        (GOOD.title, False),
        (TEMPLATE.replace("[ ]", "[x]").replace("\n", "\r\n"), False),
        ("Signed-off-by: Some Author <author@example.invalid>", False),
        (TEMPLATE + GOOD.description, True),
    ],
)
def test_description(check, description, passes):
    template = {".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE.encode("utf-16")}
    report = check('description = "error"', template, pull_request=PullRequest(GOOD.title, description))
    assert report.gate.passed == passes


def test_sign_off_must_be_the_authors_and_spares_merges_and_bots(project, analyser, monkeypatch):
    base = project.commit({"reviewer.toml": '[checks]\nsign-off = "error"\n'})
    project.commit(message="Signed\n\nSigned-off-by: Another Spelling <TEST@example.invalid>")
    project.git("checkout", "-qb", "side", base)
    unsigned = project.commit(message="Unsigned")
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "side")
    borrowed = project.commit(message="Borrowed\n\nSigned-off-by: other <other@example.invalid>")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "dependabot[bot]")
    head = project.commit(message="Bump")
    job = commits_job(Repository.find(project.root), base, head, Options(select=["check"], stages=[pre_merge_checks()]))
    (finding,) = run(Review(job, analyser)).findings
    assert {step.text for step in finding.evidence} == {f"`{unsigned[:10]}` Unsigned", f"`{borrowed[:10]}` Borrowed"}

    gate = run(Review(dataclasses.replace(job, git=None), analyser)).gate
    job.git.close()
    assert gate.reasons == ("check:sign-off was not checked",)


CODE = 'def f(x):\n    if x:\n        g("a", x)\n    return x\n'


@pytest.mark.parametrize(
    ("after", "passes"),
    [
        ({"src/a.py": CODE.replace("return x", "return -x")}, False),
        ({"src/a.py": CODE.replace("    return", "        return")}, False),
        ({"src/new.py": CODE}, False),
        ({"src/new.py": CODE + "y = 1\n", "tests/test_a.py": None}, False),
        ({"src/a.py": CODE + "y = 1\n", "tests/test_a.py": "assert 1\n"}, True),
        ({"src/a.py": '"""About."""\n# why\n' + CODE.replace("    if", '    """Do it."""\n    if')}, True),
        ({"src/a.py": CODE.replace('"a", x', "\n            'a',\n            x,\n        ")}, True),
        ({"src/a.py": None, "lib/a.py": CODE}, True),
        ({"src/a.py": None, "src/__init__.py": "", "README.md": "Words\n", "docs/conf.py": "x = 1\n"}, True),
    ],
)
def test_source_changed_without_tests(check, after, passes):
    assert check('tests = "error"', {"src/a.py": CODE, "tests/test_a.py": "pass\n"}, after).gate.passed == passes


def test_docstring_coverage_counts_only_new_public_code_that_inherits_none(check):
    base = 'class Base:\n    """B."""\n\n    def step(self):\n        """S."""\n'
    before = {"base.py": base + "def moved(): ...\n", "a.py": "def old(): ...\n"}
    new = """\
from typing import overload
from base import Base
def old(): return 1
def moved(): ...
def _private(): ...
@overload
def bare(x: int): ...
def bare(x):
    def inner(): ...
class Child(Base):
    "Documented."
    def __init__(self): ...
    def step(self): ...
"""
    after = {"base.py": base, "a.py": new, "tests/test_a.py": "def test_a(): ...\n"}
    (finding,) = check('docstrings = "warning"', before, after).findings
    assert "1 of 2 new public definitions (50%)" in finding.message
    assert [(step.text, step.path, step.line) for step in finding.evidence] == [("`bare` has none", "a.py", 8)]
    assert not check('docstrings = "warning"\nmin-docstring-percent = 50', before, after).findings


def test_size_counts_what_a_person_has_to_read(check):
    before = {"gone.py": module("gone", 500)}
    after = {"a/x.py": module("x", 29), "b/x.py": module("x", 29), "uv.lock": "x\n" * 500, "gone.py": None}
    assert not check('size = "error"\nmax-lines = 30', before, after).findings
    assert "30 lines to review" in messages(check('size = "error"\nmax-lines = 29', before, after))[0]


TWO_THINGS = {"data/loader.py": module("load"), "optim/schedule.py": module("decay"), "CHANGELOG.md": "load decay\n"}


def test_one_thing_proposes_a_split_that_keeps_tests_and_configs_with_their_code(check):
    more = {"tests/test_loader.py": "assert 1\n", "conf/run.yaml": "policy: decay\n", "cli/typo.py": "x = 1\n"}
    (finding,) = check('one-thing = "warning"', after=TWO_THINGS | more).findings
    assert [step.text for step in finding.evidence] == [
        "Part 1 (27 lines): `optim/schedule.py`, `conf/run.yaml`",
        "Part 2 (27 lines): `data/loader.py`, `tests/test_loader.py`",
    ]


@pytest.mark.parametrize(
    "tie",
    [
        {"train.py": "load()\ndecay()\n"},
        {"data/loader.py": "from optim import schedule as s\n" + module("load")},
        {path: TWO_THINGS[path] + "torch.set_default_device(device)\n" for path in TWO_THINGS},
        {"optim/schedule.py": module("decay", 5)},
    ],
)
def test_one_thing_accepts_connected_or_small_parts(check, tie):
    assert not check('one-thing = "warning"', after=TWO_THINGS | tie).findings


CUSTOM = """
custom.changelog = { instructions = "New flags are in the changelog.", level = "error" }
custom.seeds = { instructions = "Samplers are seeded." }
custom.unused = { instructions = "Anything.", level = "off" }
"""


def test_checks_in_plain_words_are_skipped_without_a_model(check):
    report = check(CUSTOM)
    assert [item.rule for item in report.skipped] == ["check:changelog", "check:seeds"]
    assert (report.gate.passed, report.gate.complete) == (True, False)


def test_an_answer_replaces_the_skip(check):
    def judge(review, report):
        for name in custom_checks(review):
            report = with_answer(report, review, name, Failure("It is not.") if name == "changelog" else None)
        return report

    report = check(CUSTOM, later=[judge])
    assert [(item.rule, item.severity) for item in report.findings] == [("check:changelog", "error")]
    assert report.gate.complete


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("title-pattern = '('", "not a regular expression"),
        ("custom.title = { instructions = 'x' }", "already named title"),
        ("size = 'note'", "use one of"),
        ("max-lines = 0", "max-lines"),
    ],
)
def test_bad_settings_are_refused(line, complaint):
    with pytest.raises(ReviewerError, match=complaint):
        parse_settings(f"[checks]\n{line}\n".encode(), "reviewer.toml")
