"""A file that cannot be analysed is named, and costs nothing but itself."""

import json
import os
import time

import pytest

from reviewer import PythonRule, RepositoryRule
from reviewer.core import limits
from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.pipeline import run
from reviewer.engine.review import Job, Review
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.schema import Settings
from tests.support.samples import CLEAN, ONLY_LOADS, UNSAFE, load_at

BAD_FILES = {
    "syntax": (b"def f(:\n", "does not parse"),
    "encoding": (b"name = '\xe9'\n", "line 1 is not valid utf-8"),
    "unknown-encoding": (b"# coding: martian\n", "unknown encoding"),
    "binary": (b"\0\1\2", "NUL"),
    "nesting": (b"x = " + b"[" * 6000 + b"]" * 6000 + b"\n", "nested too deeply"),
    "operands": (b"x = 1" + b" + 1" * 30000 + b"\n", "nested too deeply"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS"),
    "size": (b"x = 1\n" * 400_000, "larger than the limit"),
}


@pytest.mark.parametrize(("data", "reason"), BAD_FILES.values(), ids=BAD_FILES)
def test_bad_file_is_skipped_and_the_rest_is_reviewed(project, data, reason):
    outcome = project.audit({"a.py": data, "b.py": UNSAFE}, *ONLY_LOADS)
    assert outcome.places == [load_at("b.py")]
    (skipped,) = outcome.report["skipped"]
    assert skipped["path"] == "a.py"
    assert reason in skipped["reason"]


def test_changed_python_file_that_was_skipped_fails_the_gate(project):
    outcome = project.review({"a.py": CLEAN}, {"a.py": b"\0"}, *ONLY_LOADS)
    assert outcome.report["gate"] == {"passed": False, "complete": False, "reasons": ["a.py was not checked"]}
    assert "skipped a.py" in project.run("diff", "--base", "HEAD~", *ONLY_LOADS).out


def test_settings_can_allow_a_skipped_file(project):
    outcome = project.review({"reviewer.toml": "allow-skipped = true"}, {"a.py": b"\0"}, *ONLY_LOADS)
    assert outcome.report["gate"] == {"passed": True, "complete": False, "reasons": []}


def test_unchanged_bad_file_does_not_trouble_a_review(project):
    assert project.review({"a.py": b"\0"}, {"b.py": CLEAN}, *ONLY_LOADS).report["gate"]["complete"]


@pytest.mark.parametrize("where", [(), ("--rev", "HEAD")])
def test_file_past_the_size_limit_is_not_read(project, monkeypatch, where):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    project.commit({"a.py": "x = 1\n" * 100, "b.py": UNSAFE})
    outcome = project.audit({"a.py": "y = 1\n" * 100}, *ONLY_LOADS, *where)
    assert outcome.places == [load_at("b.py")]
    assert "larger than the limit" in outcome.report["skipped"][0]["reason"]


def test_file_with_too_many_findings_is_refused_by_name(project, monkeypatch):
    monkeypatch.setattr(limits, "OCCURRENCES_PER_RULE_AND_FILE", 3)
    outcome = project.review({}, {"a.py": "torch.load(p)\n" * 4}, *ONLY_LOADS)
    assert [(item["path"], item["rule"]) for item in outcome.report["skipped"]] == [("a.py", "torch-load")]
    assert outcome.status == 1


class Faulty(PythonRule):
    id = "faulty"

    def check(self, file):
        if "crash" in file.text:
            raise KeyError("oops")
        if "die" in file.text:
            os.abort()
        if "hang" in file.text:
            time.sleep(60)
        if "hoard" in file.text:
            bytearray(limits.WORKER_MEMORY_BYTES * 2)
        return iter(())


class FaultyOverall(RepositoryRule):
    id = "faulty-overall"

    def check(self, tree):
        raise ValueError("oops")


def audit_with(rule, text, analyser):
    snapshot = Snapshot.of({"a.py": text.encode(), "b.py": UNSAFE.encode()})
    rules = [rule, *(one for one in built_in_rules() if one.id == "torch-load")]
    return run(Review(Job(snapshot, None, snapshot, Settings(), rules), analyser))


@pytest.mark.parametrize(
    ("text", "reason"),
    [("crash", "KeyError"), ("die", "crashed the parser"), ("hang", "longer than the limit"), ("hoard", "memory")],
)
def test_rule_that_fails_on_one_file_costs_only_that_file(analyser, monkeypatch, text, reason):
    monkeypatch.setattr(limits, "SECONDS_PER_FILE", 3 if text == "hang" else 60)
    report = audit_with(Faulty(), text, analyser)
    assert [finding.location.path for finding in report.findings] == ["b.py"]
    assert {(item.path, reason in item.reason) for item in report.skipped} == {("a.py", True)}


def test_repository_rule_that_crashes_is_listed(analyser, monkeypatch):
    monkeypatch.delenv("REVIEWER_DEBUG")
    report = audit_with(FaultyOverall(), "x = 1", analyser)
    assert len(report.findings) == 1
    assert [(item.path, item.rule) for item in report.skipped] == [(None, "faulty-overall")]
    assert not report.gate.complete


def test_flood_of_one_code_does_not_hide_another(project, monkeypatch):
    monkeypatch.setattr(limits, "OCCURRENCES_PER_RULE_AND_FILE", 3)
    before = {"ruff.toml": 'lint.select = ["F", "W"]'}
    outcome = project.review(before, {"a.py": b"print(undefined)\n" + b"x = 1 \n" * 4}, "--select", "ruff")
    assert outcome.places == [("ruff:F821", "a.py", 1)]


def test_unreadable_file_is_not_mistaken_for_a_rename(project):
    assert project.review({"a.py": CLEAN}, {"a.py": f"{CLEAN}\0", "b.py": CLEAN}, *ONLY_LOADS).status == 1


@pytest.mark.parametrize(("target", "status"), [("code.txt", 1), ("code.py", 0)])
def test_module_that_becomes_a_link_must_lead_to_reviewed_code(project, target, status):
    project.commit({"a.py": CLEAN, target: CLEAN})
    project.write({"a.py": None})
    (project.root / "a.py").symlink_to(target)
    assert project.run("diff", *ONLY_LOADS).status == status


def notebook(code, metadata="{}"):
    cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": code}
    return f'{{"cells": [{json.dumps(cell)}], "metadata": {metadata}, "nbformat": 4, "nbformat_minor": 4}}'


@pytest.mark.parametrize(
    ("text", "status", "skips"),
    [
        ("<<<<<<< HEAD\n" + notebook("x = 1"), 1, 1),
        (notebook("x = 1", "[" * 9000 + "]" * 9000), 1, 1),
        (notebook("def f(:"), 0, 1),
        # Only ruff refuses this one.
        (notebook("x = 1", f'{{"digits": {"9" * 5000}}}'), 0, 1),
        ("", 0, 0),
    ],
    ids=["conflict", "nesting", "one-cell", "long-number", "empty"],
)
def test_changed_notebook_fails_the_gate_if_none_of_it_can_be_read(project, text, status, skips):
    outcome = project.review({}, {"n.ipynb": text}, "--select", "torch-load,ruff,call-signature")
    assert (outcome.status, [item["path"] for item in outcome.report["skipped"]]) == (status, ["n.ipynb"] * skips)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "print(nothing)\n" * 30),
        ("a.ipynb", notebook("print(nothing)\n" * 30)),
        ("a.md", "[gone](gone.md)\n" * 30),
        ("a.yml", "key: 1\n" * 60),
    ],
    ids=["python", "notebook", "markdown", "yaml"],
)
def test_text_past_the_limit_reaches_no_parser_or_tool(project, monkeypatch, path, text):
    monkeypatch.setattr(limits, "PARSED_BYTES", 300)
    outcome = project.review({}, {path: text, "b.py": UNSAFE})
    assert outcome.places == [load_at("b.py")]
    assert [item["path"] for item in outcome.report["skipped"]] == [path]
