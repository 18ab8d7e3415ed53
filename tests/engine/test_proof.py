"""What `--fix`, `--diff` and a suggestion may do, and what they must leave out."""

import ast
import json

import pytest

from reviewer import Edit, Finding, Fix, Location, Severity
from reviewer.engine.proof import flaw_in
from reviewer.report.anchors import suggestion_at
from reviewer.tools.programs import version_of
from tests.configs.composing import tree_of

OURS = f'required-version = "{version_of("ruff")}"\n'
FORMATS = {"ruff.toml": f"{OURS}lint.select = []\n[format]"}
UNUSED = {"ruff.toml": f'{OURS}lint.select = ["F401"]'}
MDFORMAT = {".mdformat.toml": "extensions = []"}
WAIVER = "reviewer: ignore[torch-load] ours"
FIX = ("--select", "ruff,mdformat,unused-waiver,torch-load", "--fix")

IN_A_LOOP = 'def run(items):\n  for item in items:\n    text = """\none\ntwo\nthree\n"""\n    send(text)\n'


def after_fix(project, files, path, *flags):
    outcome = project.audit(files, *FIX, *flags)
    return (project.root / path).read_text(), outcome


def test_a_block_is_indented_anew_as_a_whole(project):
    code = f"from net import send\n\n\n{IN_A_LOOP}"
    text, outcome = after_fix(project, FORMATS | {"a.py": code}, "a.py")
    assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(code))
    assert text.endswith("\n        send(text)\n")
    assert outcome.findings == []


def test_a_review_formats_its_own_lines_and_leaves_the_old_ones(project):
    old = "a=1\nb = 2\nc = 3\nd = 4\n"
    project.commit(FORMATS | {"a.py": old})
    project.write({"a.py": f"{old}e=5\n"})
    project.run("diff", *FIX)
    assert (project.root / "a.py").read_text() == f"{old}e = 5\n"


def test_formatting_that_moves_a_noqa_off_its_code_is_left_out(project):
    code = f"from os import {', '.join(f'name_{number}' for number in range(14))}  # noqa: F401\n"
    call = f"value = print(undefined, {'1234567890, ' * 7}0)  # noqa: F821\n"
    config = {"ruff.toml": f'{OURS}lint.select = ["F401", "RUF100"]\n[format]'}
    outcome = project.audit(config | {"a.py": code, "b.py": call}, *FIX)
    assert (project.root / "a.py").read_text().count("name_") == 14
    assert (project.root / "b.py").read_text() == call
    assert "Left out a fix to b.py, since it would add a finding of `ruff:F821`" in outcome.err
    assert any("The fix is left out" in step["text"] for one in outcome.findings for step in one["evidence"])


@pytest.mark.parametrize("last", ["2 * 3 *", "The end."])
def test_a_link_definition_is_moved_or_kept_and_never_lost(project, last):
    page = f"See [the guide][g].\n\n[g]: https://example.org/guide\n\nOne.\n\nTwo.\n\n{last}\n"
    text, outcome = after_fix(project, MDFORMAT | {"a.md": page}, "a.md")
    assert text.count("[g]: https://example.org/guide") == 1
    assert (text == page) == ("Left out a fix to a.md, since it would change the rendering" in outcome.err)
    assert (text == page) == (last == "2 * 3 *")


def test_diff_leaves_out_what_fix_does(project):
    project.write(MDFORMAT | {"a.md": "See [g].\n\n[g]: b.md\n\nOne.\n\nTwo.\n\n2 * 3 *\n"})
    outcome = project.run("audit", "--select", "mdformat", "--diff")
    assert (outcome.out, "Left out a fix to a.md" in outcome.err) == ("", True)


@pytest.mark.parametrize(
    ("comment", "kept"),
    [
        (f"# {WAIVER} # noqa: F401", "# noqa: F401"),
        (f"# {WAIVER}#noqa:F401", "#noqa:F401"),
        (f"# {WAIVER}\t# NOQA", "# NOQA"),
        (f"# {WAIVER}, see #12 # noqa: F401 # type: ignore", "# noqa: F401 # type: ignore"),
        (f"# pylint: disable=all # {WAIVER} # noqa", "# pylint: disable=all # noqa"),
    ],
)
def test_a_stale_waiver_goes_alone(project, comment, kept):
    assert after_fix(project, UNUSED | {"a.py": f"import os  {comment}\n"}, "a.py")[0] == f"import os  {kept}\n"


def test_a_string_beside_a_stale_waiver_is_kept(project):
    code = 'hint = "# reviewer: ignore[x] y"'
    assert after_fix(project, {"a.py": f"{code}  # {WAIVER}\n"}, "a.py")[0] == f"{code}\n"


@pytest.mark.parametrize(
    "page",
    [
        "````md\n```\nWAIVER\n```\n````\n",
        "~~~\n```\nWAIVER\n~~~\n",
        "Write:\n\n    WAIVER\n",
        "- Write:\n\n      WAIVER\n",
        "> ```\n> WAIVER\n> ```\n",
        "Write `` ` WAIVER ` `` there.\n",
        "Write `a\nb WAIVER` there.\n",
        "Write \\WAIVER there.\n",
        "<pre>\nWAIVER\n</pre>\n",
        "<details>\n```\nWAIVER\n```\n</details>\n",
        "---\nhint: WAIVER\n---\n",
    ],
)
def test_a_waiver_that_is_shown_is_no_waiver(project, page):
    page = page.replace("WAIVER", f"<!-- {WAIVER} -->")
    text, outcome = after_fix(project, {"a.md": page.encode()}, "a.md")
    assert (text, outcome.findings) == (page, [])


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("One.\nWAIVER\nTwo.\n", "One.\n\nTwo.\n"),
        ("One\ntwo. WAIVER\n", "One\ntwo.\n"),
        ("```\ncode\n```\n\nWAIVER\n", "```\ncode\n```\n\n"),
        ("- a\n\nWAIVER\n\n- b\n", None),
    ],
)
def test_removing_a_waiver_keeps_the_rendering(project, page, expected):
    page = page.replace("WAIVER", f"<!-- {WAIVER} -->")
    assert after_fix(project, {"a.md": page}, "a.md")[0] == (expected or page)


def test_removing_a_waiver_does_not_wake_a_package_header(project):
    config = f"# {WAIVER}\n# @package _global_\nsteps: 1\n"
    assert after_fix(project, {"a.yaml": config}, "a.yaml")[0] == config


@pytest.mark.parametrize(
    "readers",
    [
        {"b.py": "import pkg.mod\nprint(pkg.mod.sqrt)"},
        {"b.py": "from pkg import mod as m\nprint(m.sqrt(2))"},
        {"b.py": "def f():\n    from pkg.mod import sqrt\n    return sqrt"},
        {"pkg/b.py": "from . import mod\nprint(mod.sqrt)"},
        {"b.py": "from pkg.mod import *\nprint(sqrt)"},
        {"pkg/__init__.py": "from .mod import *", "b.py": "import pkg\nprint(pkg.sqrt)"},
        {"b.py": "from pkg import mod\nprint(getattr(mod, 'sqrt'))"},
        {"b.py": "import importlib\nm = importlib.import_module('pkg.mod')\nprint(m.sqrt)"},
        {"tests/test_b.py": "from unittest import mock\nmock.patch('pkg.mod.sqrt')"},
        {"tests/test_b.py": "from pkg import mod\ndef test_b(monkeypatch):\n    monkeypatch.setattr(mod, 'sqrt', 1)"},
        {"run.yaml": "_target_: pkg.mod.sqrt"},
        {"pyproject.toml": '[project.scripts]\nroot = "pkg.mod:sqrt"'},
    ],
)
def test_an_import_that_another_file_reads_is_kept(project, readers):
    files = UNUSED | {"pkg/__init__.py": "", "pkg/mod.py": "import os\nfrom math import sqrt\n"} | readers
    text, outcome = after_fix(project, files, "pkg/mod.py", "--unsafe-fixes")
    assert text == "from math import sqrt\n"
    assert "reads `sqrt` from this module" in outcome.err


def test_a_module_that_is_read_by_computed_names_keeps_them_all(project):
    files = {"lib.py": "from math import sqrt\n", "b.py": "import lib\nprint(getattr(lib, input()))\n"}
    assert after_fix(project, UNUSED | files, "lib.py")[0] == files["lib.py"]


def test_a_namesake_elsewhere_keeps_no_import(project):
    files = {"pkg/__init__.py": "", "pkg/mod.py": "import os\n", "other/__init__.py": "", "other/mod.py": "os = 1\n"}
    reader = "import os\nimport other.mod\nfrom pkg import mod\nprint(os, mod, other.mod.os)\n"
    assert after_fix(project, UNUSED | files | {"b.py": reader}, "pkg/mod.py")[0] == ""


@pytest.mark.parametrize(
    ("path", "code", "library"),
    [
        ("a.py", "import lib\n", "from hub import register\n@register('x')\nclass Model: ...\n"),
        ("a.py", "from lib import SIZE\n", "import torch\ntorch.load = None\nSIZE = 1\n"),
        ("conftest.py", "from lib import seed\n", "import pytest\n@pytest.fixture\ndef seed(): ...\n"),
        ("a.py", "import lib  # pylint: disable=unused-import\n", ""),
    ],
)
def test_an_import_that_is_there_for_its_effect_is_kept(project, path, code, library):
    assert after_fix(project, UNUSED | {path: code, "lib.py": library}, path)[0] == code


def test_fixes_that_break_a_file_only_together_are_not_all_made(project):
    text, outcome = after_fix(project, UNUSED | {"a.py": "if input():\n    import os\n    import re\n"}, "a.py")
    assert (text, outcome.findings) == ("if input():\n    pass\n", [])


RUFF_ACTION = "- uses: astral-sh/ruff-action@v3\n  with:\n    version: 0.5.1"


def hook(rev, **keys):
    return json.dumps({"repos": [{"repo": "ruff-pre-commit", "rev": rev, "hooks": [{"id": "ruff", **keys}]}]})


@pytest.mark.parametrize(
    ("pin", "is_safe"),
    [
        ({}, True),
        ({"requirements.txt": "ruff>=0.5\n# ruff==0.5.1\npytest-ruff==0.4.1"}, True),
        ({".pre-commit-config.yaml": hook(f"v{version_of('ruff')}")}, True),
        ({".pre-commit-config.yaml": hook("v0.5.1")}, False),
        ({".pre-commit-config.yaml": hook("0123abc")}, False),
        ({".pre-commit-config.yaml": hook(None, entry="ruff check", additional_dependencies=["ruff==0.5.1"])}, False),
        ({"requirements-dev.txt": "ruff>=0.4,<0.6"}, False),
        ({"pyproject.toml": '[tool.poetry.dev-dependencies]\nruff = "^0.5.1"'}, False),
        ({"packages/core/pyproject.toml": 'project.optional-dependencies.dev = ["ruff==0.5.1"]'}, False),
        ({"uv.lock": '[[package]]\nname = "ruff"\nversion = "0.5.1"'}, False),
        ({".github/workflows/lint.yml": "run: uvx ruff@0.5.1 check && uvx ruff@0.5.1 format --check"}, False),
        ({".github/workflows/lint.yml": f"{RUFF_ACTION}\n- run: ruff format --check"}, False),
    ],
)
def test_no_fix_is_safe_from_a_ruff_that_the_repository_does_not_run(project, pin, is_safe):
    files = {"ruff.toml": 'lint.select = ["F401"]\n[format]', "a.py": "import os\n", "b.py": "b=1\n"}
    findings = project.audit(files | pin, "--select", "ruff").findings
    assert [(one["rule"], one["fix"]["safe"]) for one in findings] == [("ruff:F401", is_safe), ("ruff:format", is_safe)]


def test_a_fix_that_mends_a_bug_is_not_safe(project):
    assert after_fix(project, {"a.py": "print(input() is 'y')\n"}, "a.py")[0] == "print(input() is 'y')\n"


def occurrence(rule, *edit):
    place = Location(*edit[:3])
    return Finding(rule, Severity.WARNING, place, "", fix=Fix("", (Edit(*edit),), safe=True))


@pytest.mark.parametrize(
    ("rule", "text", "edit", "flaw"),
    [
        ("ruff:format", IN_A_LOOP, ("a.py", 2, 3, '  for item in items:\n      text = """\n'), "syntax tree"),
        ("ruff:format", "for a in b:\n  c()\n  d()\n", ("a.py", 3, 3, "d()\n"), "syntax tree"),
        ("ruff:format", "a = 1\n", ("a.py", 1, 1, "a = 1.0\n"), "syntax tree"),
        ("ruff:format", "a=1  # noqa\n", ("a.py", 1, 1, "a = 1\n"), "the comment `# noqa`"),
        ("ruff:format", "a=u'x'  #why\n", ("a.py", 1, 1, 'a = "x"  # why\n'), None),
        ("mdformat", "[a]\n\n[a]: b.md\n", ("a.md", 3, 3, ""), "rendering"),
        ("mdformat", "```\na  b\n```\n", ("a.md", 2, 2, "a b\n"), "rendering"),
        ("mdformat", "* a\n", ("a.md", 1, 1, "- a\n"), None),
        ("duplicate-key", "a: 1\na: 2\n", ("a.yaml", 2, 2, ""), "composed value"),
        ("redundant-override", "defaults: base.yaml\na: 2\n", ("a.yaml", 2, 2, ""), "composed value"),
        ("redundant-override", "defaults: base.yaml\na: 1\n", ("a.yaml", 2, 2, ""), None),
        ("our-own", "Huggingface\n", ("a.md", 1, 1, "Hugging Face\n"), None),
        ("our-own", "a: 1\n", ("a.yaml", 1, 1, "a: [\n"), "break the file"),
    ],
)
def test_a_fix_is_suggested_only_if_it_passes_alone(analyser, rule, text, edit, flaw):
    tree, finding = tree_of({edit[0]: text, "base.yaml": "a: 1\n"}, analyser), occurrence(rule, *edit)
    found = flaw_in([finding], tree)
    assert flaw in found if flaw else found is None
    assert (suggestion_at(finding, [finding], {edit[0]: [range(1, 20)]}, tree) is None) == bool(flaw)


@pytest.mark.parametrize("comment", ["# noqa: F821", "# type: ignore[name-defined]"])
@pytest.mark.parametrize(("laid_out", "is_offered"), [("f(a, b)", True), ("f(\n    a, b\n)", False)])
def test_no_suggestion_moves_a_silencer_off_its_code(analyser, comment, laid_out, is_offered):
    tree = tree_of({"a.py": f"f(a,b)  {comment}\n"}, analyser)
    finding = occurrence("ruff:format", "a.py", 1, 1, f"{laid_out}  {comment}\n")
    assert bool(suggestion_at(finding, [finding], {"a.py": [range(1, 2)]}, tree)) == is_offered
