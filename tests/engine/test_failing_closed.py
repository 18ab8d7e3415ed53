"""A step that could have raised an error, and gave no answer, fails the gate. Only answers are cached."""

import ast
import inspect
import os
import signal
import sys

import pytest

from reviewer import RepositoryRule, Severity
from reviewer.core import limits
from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.pipeline import run
from reviewer.engine.review import Job, Review
from reviewer.facts import extraction
from reviewer.repo.git import Git
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.schema import PathSettings, Settings
from reviewer.tools import programs, ty_runs
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at

LIBRARY = {"library.py": "def f(x):\n    return x\n"}
BAD_CALL = {"a.py": "from library import f\n\nf()\n"}
CALLS = "--select=call-signature"


@pytest.fixture
def replace_program(tmp_path):
    """Put a shell script in a tool's place until `undo`. `$REAL` is the tool."""

    def install(program, script):
        real, file = programs._binary, tmp_path / program
        programs.version_of(program)
        file.write_text(f"#!/bin/sh\nREAL={real(program)}\n{script}\n")
        file.chmod(0o755)
        patch.setattr(programs, "_binary", lambda name: str(file) if name == program else real(name))
        return patch

    with pytest.MonkeyPatch.context() as patch:
        yield install


def failed_unchecked(outcome):
    reasons = outcome.report["gate"]["reasons"]
    return outcome.status == 1 and any(reason.endswith("was not checked") for reason in reasons)


@pytest.mark.parametrize(
    "script",
    [
        "kill -9 $$",
        "exit 2",
        "exit 0",
        'grep -q "^f()" reviewed_code/a.py && kill -9 $$; exec $REAL "$@"',
        'grep -q "def f" reviewed_code/library.py && kill -9 $$; exec $REAL "$@"',
        '$REAL "$@" | sed "s/^error/problem/"',
        '$REAL "$@" | sed "s/-->/at/"',
        '$REAL "$@" | sed "s/missing-argument/argument-missing/"',
        '$REAL "$@" | head -n 3',
    ],
    ids=["killed", "fails", "mute", "one-file", "old-file", "heading", "place", "code", "cut-short"],
)
def test_ty_without_an_answer_fails_the_gate_and_is_asked_again(project, replace_program, script):
    patch = replace_program("ty", script)
    assert failed_unchecked(project.review(LIBRARY, BAD_CALL, CALLS))
    patch.undo()
    healthy = project.run("diff", "--base=HEAD~", "--head=HEAD", "--format=json", CALLS)
    assert (healthy.places, healthy.report["skipped"]) == ([("call-signature", "a.py", 3)], [])


@pytest.mark.parametrize("script", ["kill -9 $$", "exit 2", "exit 0", "echo '[{}]'"])
def test_ruff_without_an_answer_fails_an_audit_and_is_asked_again(project, replace_program, monkeypatch, script):
    monkeypatch.delenv("REVIEWER_DEBUG")
    patch = replace_program("ruff", script)
    assert failed_unchecked(project.audit({"a.py": "print(nothing)\n"}, "--select=ruff"))
    patch.undo()
    assert project.audit({}, "--select=ruff").places == [("ruff:F821", "a.py", 1)]


@pytest.mark.parametrize(
    "settings", ["", "allow-skipped = true", 'rules.call-signature = "warning"', 'fail-on = "never"']
)
def test_only_settings_can_let_a_failure_pass(project, replace_program, settings):
    replace_program("ty", "kill -9 $$")
    outcome = project.review(LIBRARY | {"reviewer.toml": settings}, {"a.py": "from library import f\n\nf(1)\n"}, CALLS)
    assert (outcome.report["gate"]["passed"], outcome.report["gate"]["complete"]) == (bool(settings), False)


def test_what_ty_says_unasked_is_no_failure():
    texts = {"a.py": "reveal_type(1)\nreturn\nx = '''\n\nerror[io]: text\n'''\ndef f(:\n"}
    assert ty_runs.Runs(texts, [ty_runs.Batch((), ("a.py",))]).diagnostics() == []


def break_parser_on(word, action, patch):
    parse = extraction.parse_python
    patch.setattr(extraction, "parse_python", lambda source: action() if word in source.text else parse(source))


@pytest.mark.parametrize(
    "action", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: 1 / 0, lambda: bytearray(2**60)]
)
def test_worker_without_an_answer_fails_an_audit_and_is_asked_again(project, monkeypatch, action):
    with monkeypatch.context() as patch:
        break_parser_on("torch", action, patch)
        assert failed_unchecked(project.audit({"a.py": UNSAFE}, *ONLY_LOADS))
    assert project.audit({}, *ONLY_LOADS).places == [load_at("a.py")]


def test_worker_that_dies_on_an_unchanged_caller_fails_a_review(project, monkeypatch):
    break_parser_on("from library", lambda: os._exit(1), monkeypatch)
    before = {"library.py": "def f():\n    return 1\n", **BAD_CALL}
    assert failed_unchecked(project.review(before, LIBRARY, CALLS))


def test_git_that_withholds_an_unchanged_file_fails_the_gate_and_is_asked_again(project, monkeypatch):
    project.commit(LIBRARY)
    withheld, read = project.git("rev-parse", "HEAD:library.py"), Git.read_blob
    with monkeypatch.context() as patch:
        patch.setattr(Git, "read_blob", lambda git, blob: read(git, "0" * 40 if blob == withheld else blob))
        assert failed_unchecked(project.review({}, BAD_CALL, CALLS))
    assert project.run("diff", "--base=HEAD~", "--head=HEAD", "--format=json", CALLS).places


def test_too_many_errors_to_list_still_fail_an_audit(project, monkeypatch):
    monkeypatch.setattr(limits, "OCCURRENCES_PER_RULE_AND_FILE", 3)
    assert failed_unchecked(project.audit({"a.py": "print(nothing)\n" * 4}, "--select=ruff"))


class Crashing(RepositoryRule):
    id = "crashing"

    def check(self, tree):
        sys.exit(0)


@pytest.mark.parametrize(
    ("declared", "settings", "passes"),
    [
        ({}, {}, True),
        ({"severity": Severity.ERROR}, {}, False),
        ({"raises_errors": True}, {}, False),
        ({}, {"fail_on": "warning"}, False),
        ({}, {"rules": {"crashing": "error"}}, False),
        ({}, {"paths": (PathSettings(("src/",), {"crashing": "error"}),)}, False),
        ({"severity": Severity.ERROR}, {"rules": {"crashing": "note"}}, True),
    ],
)
def test_crashed_rule_fails_the_gate_if_it_could_have_blocked(analyser, monkeypatch, declared, settings, passes):
    monkeypatch.delenv("REVIEWER_DEBUG")
    snapshot, rule = Snapshot.of({"a.py": CLEAN.encode()}), type("Rule", (Crashing,), declared)()
    gate = run(Review(Job(snapshot, None, snapshot, Settings(**settings), [rule]), analyser)).gate
    assert (gate.passed, gate.complete) == (passes, False)


def test_a_milder_rule_that_reports_errors_says_so():
    def names_errors(rule):
        module = ast.parse(inspect.getsource(inspect.getmodule(rule)))
        return any(isinstance(node, ast.Attribute) and node.attr == "ERROR" for node in ast.walk(module))

    milder = (rule for rule in built_in_rules() if rule.severity is not Severity.ERROR)
    assert [rule.id for rule in milder if names_errors(rule) and not rule.raises_errors] == []


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("ruff", {"ruff.toml": 'extend = "missing.toml"'}),
        ("pydocstyle", {".pydocstyle": "[pydocstyle]\nconvention = ours\n"}),
        ("mdformat", {".mdformat.toml": 'wrap = "often"'}),
    ],
)
@pytest.mark.parametrize("settings", ["", 'fail-on = "warning"', 'rules.{} = "error"'])
def test_a_tool_that_cannot_use_its_config_fails_a_gate_that_it_could_block(project, rule, files, settings):
    code = {"reviewer.toml": settings.format(rule), "a.py": CLEAN, "a.md": "# Title\n"}
    outcome = project.audit(files | code, "--select", rule)
    assert (failed_unchecked(outcome), outcome.report["gate"]["complete"]) == (bool(settings), False)


def test_ruff_that_fails_only_with_the_config_fails_a_gate_on_warnings(project, replace_program):
    replace_program("ruff", 'case "$*" in *--select=F501*|*--show-settings*) exec $REAL "$@";; esac; exit 2')
    files = {"reviewer.toml": 'fail-on = "warning"', "ruff.toml": 'lint.select = ["F401"]', "a.py": "import os\n"}
    assert failed_unchecked(project.audit(files, "--select=ruff"))
