"""Configs from other versions, prek's hooks, and what a config cannot hide."""

import json

import pytest

from reviewer.tools.programs import version_of

RUFF = ("--select", "ruff")
CODE = {"a.py": "import os\n"}


def hook(**keys):
    repository = {"repo": "ruff-pre-commit", "rev": "v0.5.1", "hooks": [{"id": "ruff", **keys}]}
    return {".pre-commit-config.yaml": json.dumps({"repos": [repository]})}


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"ruff.toml": 'lint.select = ["E999", "F401", "UP038"]'}, ["E999", "UP038"]),
        ({"pyproject.toml": '[tool.ruff]\nshow-source = true\nselect = ["F"]'}, ["show-source"]),
        ({"ruff.toml": 'target-version = "py399"\nlint = {select = ["F"], isort = {gone = 1}}'}, ["py399", "gone"]),
        ({"ruff.toml": 'extend = "base.toml"', "base.toml": 'lint.extend-select = ["ZZ1", "F401"]'}, ["ZZ1"]),
        ({"ruff.toml": 'lint = {select = ["F"], ignore = ["ZZ1"], per-file-ignores = {"b.py" = ["ZZ2"]}}'}, []),
        (hook(args=["--select", "E999,F401"]), ["E999"]),
        (hook(args=["--extend-select=E999", "--config", "show-source=true"]), ["E999", "show-source"]),
    ],
)
def test_an_entry_from_another_version_is_dropped_alone(project, config, named):
    for _cold_then_warm in range(2):
        outcome = project.audit(CODE | config, *RUFF)
        assert outcome.places == [("ruff:F401", "a.py", 1)]
        assert all(word in item["reason"] for word, item in zip(named, outcome.report["skipped"], strict=True))


def test_the_ignores_beside_an_unknown_one_hold(project):
    config = 'lint = {select = ["F"], per-file-ignores = {"a.py" = ["ZZ2", "F401"]}}'
    assert project.audit(CODE | {"ruff.toml": config}, *RUFF).places == []


@pytest.mark.parametrize("config", [{}, {"ruff.toml": ""}, hook()])
def test_a_tracked_folder_is_checked_whatever_its_name(project, config):
    files = {f"pkg/{name}/a.py": "def f():\n    y = 1\n    return z\n" for name in ("_build", "dist", "venv")}
    expected = [(rule, path, line) for rule, line in (("ruff:F821", 3), ("ruff:F841", 2)) for path in files]
    assert project.audit(files | config, *RUFF).places == expected


@pytest.mark.parametrize(
    "config",
    [
        {".flake8": "[flake8]\nignore = E501,F821"},
        {"ruff.toml": 'lint.ignore = ["F"]'},
        {"ruff.toml": 'lint.extend-per-file-ignores = {"*.py" = ["F821"]}'},
        {"ruff.toml": 'exclude = ["a.py"]'},
        hook(args=["--ignore=F821"]),
        hook(exclude="a.py"),
    ],
)
def test_a_name_that_must_raise_is_an_error_though_the_linter_ignores_it(project, config):
    code = 'def f(model: "Model"):\n    display(waived)  # noqa: F821\n    display(model)\n    return log\n'
    findings = project.audit({"a.py": code} | config, *RUFF).findings
    assert [(one["rule"], one["severity"], one["line"]) for one in findings] == [("ruff:F821", "error", 4)]


@pytest.mark.parametrize("config", [{"ruff.toml": 'builtins = ["log"]'}, {".flake8": "[flake8]\nbuiltins = log"}])
def test_a_declared_builtin_is_no_error(project, config):
    assert project.audit({"a.py": "print(log)\n"} | config, *RUFF).status == 0


@pytest.mark.parametrize(
    ("annotation", "lines"),
    [
        ('Float[int, "batch vocab"], b: Float[int, ""], c: Float[int, "*b c"]', []),
        ('list[Float[\n    int,\n    "batch",\n]]', []),
        ('Literal["fast", "slow"]', []),
        ('dict[str, "Model"]', [3]),
    ],
)
@pytest.mark.parametrize("config", [{}, {"ruff.toml": 'lint.select = ["F821"]'}])
def test_a_string_in_an_annotation_may_be_no_type(project, config, annotation, lines):
    code = f"from jaxtyping import Float\nfrom compat import Literal\ndef f(a: {annotation}): ...\n"
    assert [line for _, _, line in project.audit({"a.py": code} | config, *RUFF).places] == lines


@pytest.mark.parametrize(
    ("rev", "exclude"), [(version_of("ruff"), '"^vendor/"'), ("0.5.1", '{ glob = ["**/{vendor,extern}/**"] }')]
)
def test_prek_s_hooks_give_the_pin_the_arguments_and_the_files(project, rev, exclude):
    config = f"""
        exclude = {exclude}
        [[repos]]
        repo = "builtin"
        hooks = [{{ id = "check-toml" }}]
        [[repos]]
        repo = "https://github.com/astral-sh/ruff-pre-commit"
        rev = "v{rev}"
        hooks = [{{ id = "ruff-check", args = ["--select", "E401"] }}]
    """
    files = dict.fromkeys(("a.py", "vendor/a.py"), "import os, re\n")
    outcome = project.audit(files | {"prek.toml": config}, *RUFF)
    assert outcome.places == [("ruff:E401", "a.py", 1)]
    assert outcome.findings[0]["fix"]["safe"] == (rev != "0.5.1")


def test_a_prek_config_does_not_hide_pre_commit_s(project):
    assert project.audit(CODE | hook() | {"prek.toml": "repos = []"}, *RUFF).places == [("ruff:F401", "a.py", 1)]
