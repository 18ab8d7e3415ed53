"""Style is said where the repository's own CI would object."""

import json

import pytest

from reviewer.tools.programs import version_of

RUFF = ("--select", "ruff")
CODE = dict.fromkeys(("src/a.py", "src/extra/a.py", "tools/a.py"), "print(f'done')\n")
CONFIG = {"ruff.toml": 'lint.select = ["F"]'}
ALL = sorted(CODE)


def workflow(*steps):
    return {".github/workflows/ci.yml": json.dumps({"jobs": {"check": {"steps": steps}}})}


def hooks(rev=None, top=None, **keys):
    repository = {"repo": "ruff-pre-commit", "rev": rev or f"v{version_of('ruff')}", "hooks": [{"id": "ruff", **keys}]}
    return {".pre-commit-config.yaml": json.dumps({"repos": [repository], **(top or {})})}


TESTS_ONLY = workflow(
    {"run": "pip install ruff pre-commit\npre-commit install\n# ruff check .\npytest"},
    {"uses": "trufflesecurity/trufflehog@v3"},
)


@pytest.mark.parametrize(
    ("setup", "checked"),
    [
        ({}, ALL),
        ({"ruff.toml": 'include = ["src/*.py"]\nlint.select = ["F"]'}, ALL[:2]),
        (TESTS_ONLY | hooks(), []),
        (TESTS_ONLY | hooks(top={"ci": {"autofix_prs": True}}), ALL),
        (TESTS_ONLY | {"reviewer.toml": '[rules]\nruff = "warning"'}, ALL),
        (workflow({"uses": "pre-commit/action@v3"}) | hooks(files="^tools/"), ALL[2:]),
        (workflow({"run": "ruff --version\nuvx ruff check --config ruff.toml src/extra"}), ALL[1:2]),
        (workflow({"run": "ruff check", "working-directory": "tools"}) | hooks(top={"ci": {}}), ALL[2:]),
        (workflow({"run": "ruff check ${{ steps.changed.outputs.files }}"}), ALL),
        (workflow({"uses": "astral-sh/ruff-action@v3", "with": {"src": "./tools"}}), ALL[2:]),
        (workflow({"run": "make lint"}) | {"Makefile": "dirs := src\nlint:\n\t@ruff check $(dirs)\n"}, ALL[:2]),
        (workflow({"run": "bash ci/static.sh"}) | {"ci/static.sh": "pre-commit run -a\n"} | hooks(), ALL),
        (workflow({"run": "ruff check ."}) | {".gitignore": "extra/\n"}, [ALL[0], ALL[2]]),
        (workflow({"run": "tox -e lint"}) | {"tox.ini": "[testenv:lint]\ncommands = ruff check ."}, ALL),
        (workflow({"run": "ruff check src"}) | {"ruff.toml": 'include = ["**/extra/*"]\nselect = ["F"]'}, ALL[1:2]),
    ],
)
def test_style_is_reported_in_the_files_that_ci_checks(project, setup, checked):
    project.commit(CODE)
    outcome = project.audit(CONFIG | setup, *RUFF)
    assert outcome.places == [("ruff:F541", path, 1) for path in checked]
    assert all(finding["severity"] == "warning" for finding in outcome.findings)


def test_outside_ci_a_sure_bug_keeps_its_level_and_the_rest_are_notes(project):
    files = {
        "a.py": "import os\nprint(f'done')\ndef f(model: 'Model'):\n    y = 1\n    return z\n",
        "b.py": "import re\n",
        "taken.py": "# From https://github.com/acme/graders/blob/main/math.py\nimport re\n",
        "test_a.py": "def test_f():\n    y = 1\n",
    }
    findings = project.audit(files | CONFIG | TESTS_ONLY, *RUFF).findings
    assert [(one["severity"], one["rule"], one["path"], len(one["also"])) for one in findings] == [
        ("error", "ruff:F821", "a.py", 0),
        ("note", "ruff:F401", "a.py", 1),
        ("note", "ruff:F821", "a.py", 0),
        ("note", "ruff:F841", "a.py", 1),
    ]
    assert ("ruff:F541", "a.py", 2) in project.audit(None, *RUFF, "--profile", "assertive").places


@pytest.mark.parametrize(("before", "level"), [("    y = 1\n    print(y)\n", "warning"), ("", "note")])
def test_outside_ci_an_unused_variable_is_a_warning_only_if_a_change_took_its_use(project, before, level):
    old, new = (f"def f():\n{body}    return 2\n" for body in (before, "    y = 1\n"))
    (finding,) = project.review({"a.py": old} | TESTS_ONLY, {"a.py": new}, *RUFF).findings
    assert (finding["rule"], finding["severity"]) == ("ruff:F841", level)


def test_a_change_cannot_switch_its_own_lint_off(project):
    outcome = project.review(CONFIG | workflow({"run": "ruff check ."}), TESTS_ONLY | {"a.py": "print(f'')\n"}, *RUFF)
    assert outcome.places == [("ruff:F541", "a.py", 1)]


@pytest.mark.parametrize(("rev", "codes"), [(None, ["ruff:B006", "ruff:F541"]), ("v0.9.0", ["ruff:F541"])])
def test_a_rule_that_ruff_widens_needs_our_version(project, rev, codes):
    files = {"ruff.toml": 'lint.select = ["B", "F"]', "a.py": "def f(a=[]):\n    return f'done'\n"}
    assert [one["rule"] for one in project.audit(files | hooks(rev), *RUFF).findings] == codes


@pytest.mark.parametrize(("steps", "count"), [("pytest", 0), ("mdformat --check .\npydocstyle", 2)])
def test_the_other_tools_follow_ci_too(project, steps, count):
    files = {".mdformat.toml": "extensions = []", "README.md": "# Runs\n* one\n", "a.py": '"""Train"""\n'}
    files |= {".pydocstyle": "[pydocstyle]\nselect = D400"} | workflow({"run": steps})
    assert len(project.audit(files, "--select", "mdformat,pydocstyle").findings) == count
