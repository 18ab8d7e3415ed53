"""Code and configs are checked however their files are named."""

import pytest

from tests.support.samples import ONLY_LOADS, UNSAFE

FAULTS = "import torch\nfrom library import f\n\ntorch.load(nothing)\nf()\n"


@pytest.mark.parametrize(
    "shebang", ["#!/usr/bin/env python3", "#! /opt/bin/python3.12 -u\r", "#!/usr/bin/env -S uv run --script"]
)
def test_script_with_a_python_shebang_is_checked(project, shebang):
    after = {"train": f"{shebang}\n{FAULTS}".encode(), "bin/broken": f"{shebang}\ndef f(:\n".encode()}
    outcome = project.review({"library.py": "def f(x):\n    return x\n"}, after)
    errors = {(one["rule"], one["path"]) for one in outcome.findings if one["severity"] == "error"}
    in_train = {(rule, "train") for rule in ("call-signature", "ruff:F821", "torch-load")}
    assert errors == {*in_train, ("syntax-error", "bin/broken")}


def test_change_that_breaks_an_untouched_script_is_seen(project):
    before = {"library.py": "def f():\n    return 1\n", "train": "#!/usr/bin/python\nfrom library import f\n\nf()\n"}
    outcome = project.review(before, {"library.py": "def f(x):\n    return x\n"}, "--select=call-signature")
    assert [one["rule"] for one in outcome.findings] == ["call-signature"]


@pytest.mark.parametrize("first_line", ["#!/bin/sh", "#!/opt/python/bin/perl", "# python", "#!/usr/bin/python-config"])
def test_other_files_with_no_suffix_are_left_alone(project, first_line):
    outcome = project.audit({"run": f"{first_line}\n{UNSAFE}"}, *ONLY_LOADS)
    assert (outcome.findings, outcome.report["skipped"]) == ([], [])


@pytest.mark.parametrize("path", ["conf.YAML", "conf.YML"])
def test_yaml_suffix_may_be_in_capitals(project, path):
    assert project.audit({path: "a: 1\na: 2\n"}, "--select=duplicate-key").places == [("duplicate-key", path, 2)]


def test_broken_import_in_a_script_is_an_error(project):
    before = {"bin/library.py": "def f(): ...\n", "bin/train": "#!/usr/bin/python\nfrom library import f\n"}
    outcome = project.review(before, {"bin/library.py": "def g(): ...\n"}, "--select=unresolved-import")
    assert [(one["rule"], one["severity"]) for one in outcome.findings] == [("unresolved-import", "error")]
