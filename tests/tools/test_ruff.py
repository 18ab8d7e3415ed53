import json

import pytest

from reviewer.engine.jobs import Options, job_for, opened
from reviewer.engine.pipeline import run
from reviewer.repo.edits import compatible, fixed_files
from reviewer.repo.snapshot import Snapshot
from reviewer.tools.programs import version_of

RUFF = ("--select", "ruff")
UNUSED_IMPORT = 'lint.select = ["F401"]'


def hooks(*entries, rev=None, top=""):
    repository = {"repo": "ruff-pre-commit", "rev": rev or f"v{version_of('ruff')}", "hooks": entries}
    return {".pre-commit-config.yaml": f"{top}\nrepos: {json.dumps([repository])}"}


def fixed(files):
    snapshot = Snapshot.of(files)
    with opened(job_for(snapshot, None, snapshot, Options(select=["ruff"]))) as review:
        fixes = [one.fix for finding in run(review).findings for one in finding.occurrences if one.fix]
    return fixed_files(snapshot, compatible(fixes))


def test_without_a_config_only_sure_bugs_are_reported(project):
    outcome = project.audit({"a.py": "import os\ndef f( x ):\n    y = 1\n    return z\n"}, *RUFF)
    assert [(one["rule"], one["severity"], one["line"]) for one in outcome.findings] == [
        ("ruff:F821", "error", 4),
        ("ruff:F841", "warning", 3),
    ]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"ruff.toml": 'lint.select = ["I"]'}, ["ruff:F841"]),
        ({"ruff.toml": 'lint.ignore = ["F841"]'}, []),
        ({"pyproject.toml": '[tool.ruff]\nextend-ignore = ["F84"]'}, []),
        ({"ruff.toml": 'lint.per-file-ignores = {"a.py" = ["F841"]}'}, []),
        ({"ruff.toml": 'exclude = ["a.py"]'}, []),
        ({".flake8": "[flake8]\nextend_ignore =\n  E501,  # long\n  F841\n"}, []),
    ],
)
def test_a_sure_bug_is_silenced_only_by_name(project, config, expected):
    outcome = project.audit({"a.py": "def f():\n    y = 1\n", **config}, *RUFF)
    assert [one["rule"] for one in outcome.findings] == expected


def test_an_undefined_name_that_is_never_evaluated_does_not_block(project):
    code = 'from jaxtyping import Float\ndef f(a: "Model", b: Float[int, "batch"]): ...\n'
    [finding] = project.audit({"a.py": code}, *RUFF).findings
    assert (finding["severity"], finding["message"], finding["also"]) == ("warning", "Undefined name `Model`.", [])


def test_nested_configs_replace_their_parent_unless_they_extend_it(project):
    files = {f"{folder}a.py": "import os\n" for folder in ("", "own/", "child/", "plain/")}
    configs = {
        "pyproject.toml": f"[tool.ruff]\n{UNUSED_IMPORT}",
        "own/.ruff.toml": 'lint.select = ["W"]',
        "child/ruff.toml": 'extend = "../pyproject.toml"',
        "plain/pyproject.toml": '[project]\nname = "plain"',
    }
    assert [path for _, path, _ in project.audit(files | configs, *RUFF).places] == ["a.py", "child/a.py", "plain/a.py"]


@pytest.mark.parametrize("target", ["../outside.toml", "{outside}", "$OUTSIDE", "link.toml", "ruff.toml", "gone.toml"])
def test_a_config_cannot_extend_a_file_outside_the_tree(project, monkeypatch, target):
    outside = project.root.parent / "outside.toml"
    outside.write_text(UNUSED_IMPORT)
    monkeypatch.setenv("OUTSIDE", str(outside))
    (project.root / "link.toml").symlink_to(outside)
    config = f'extend = "{target.format(outside=outside)}"'
    outcome = project.audit({"ruff.toml": config, "a.py": "import os\nprint(x)\n"}, *RUFF)
    assert outcome.places == [("ruff:F821", "a.py", 2)]
    assert "only sure bugs" in outcome.report["skipped"][0]["reason"]


@pytest.mark.parametrize("config", ["no-such-key = 1", 'lint.select = ["ZZZ9"]', "lint = 3", "not toml ["])
def test_a_config_that_ruff_rejects_is_disclosed(project, config):
    outcome = project.audit({"ruff.toml": config, "a.py": "print(x)\n"}, *RUFF)
    assert outcome.places == [("ruff:F821", "a.py", 1)]
    assert not outcome.report["gate"]["complete"]


def test_neither_config_nor_environment_makes_ruff_write_or_run_anything(project, monkeypatch, tmp_path):
    written = tmp_path / "written"
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(written))
    files = {
        "ruff.toml": f"""
            fix = true
            fix-only = true
            cache-dir = "{written}"
            required-version = "==0.1.0"
            {UNUSED_IMPORT}
        """,
        "ruff.py": f"open({str(written)!r}, 'w')\n",
        "a.py": "import os\n",
        **hooks({"id": "ruff", "args": ["--fix", f"--output-file={written}", "--config", f"cache-dir='{written}'"]}),
    }
    assert project.audit(files, *RUFF).places == [("ruff:F401", "a.py", 1)]
    assert (project.root / "a.py").read_text() == "import os\n"
    assert not written.exists()


def test_each_hook_runs_with_its_arguments_on_its_files(project):
    files = dict.fromkeys(("a.py", "vendor/a.py", "tools/a.py"), "import sys\nimport os\n\nprint(sys)\n")
    lint = {"id": "ruff-check", "args": ["--config", "ci/lint.toml"]}
    imports = {"id": "ruff", "args": ["check", "--select", "I", "--fix"], "files": "^tools/"}
    outcome = project.audit(
        files | {"ci/lint.toml": UNUSED_IMPORT} | hooks(lint, imports, top="exclude: ^vendor/"), *RUFF
    )
    assert outcome.places == [("ruff:F401", "a.py", 2), ("ruff:F401", "tools/a.py", 2), ("ruff:I001", "tools/a.py", 1)]


@pytest.mark.parametrize(
    ("module", "is_first_party"),
    [
        ("engine/core.py", True),
        ("engine/core/__init__.py", True),
        ("engine/core/data.txt", True),
        ("src/engine/core.pyi", True),
        ("engine/other.py", False),
        ("vendor/engine/core.py", False),
    ],
)
def test_imports_are_sorted_by_modules_that_the_change_leaves_alone(project, module, is_first_party):
    before = hooks({"id": "ruff"}) | {"ruff.toml": 'lint.select = ["I"]', module: ""}
    outcome = project.review(before, {"jobs/a.py": "import torch\n\nimport engine.core\n"}, *RUFF)
    assert outcome.places == ([] if is_first_party else [("ruff:I001", "jobs/a.py", 1)])


def test_ruff_sees_the_package_around_a_changed_file(project):
    before = {
        "ruff.toml": 'lint.select = ["INP", "I"]',
        "lib/engine/__init__.py": "",
        "lib/engine/jobs/__init__.py": "",
    }
    after = {"lib/engine/jobs/a.py": "import torch\n\nimport engine\n", "lib/loose/a.py": "size = 1\n"}
    assert project.review(before, after, *RUFF).places == [("ruff:INP001", "lib/loose/a.py", 1)]


def test_a_local_hook_counts(project):
    config = "repos: [{repo: local, hooks: [{id: tidy, entry: uv run ruff format --line-length 20}]}]"
    outcome = project.audit({".pre-commit-config.yaml": config, "a.py": "print(1111111111, 2222222222)\n"}, *RUFF)
    assert outcome.places == [("ruff:format", "a.py", 1)]


@pytest.mark.parametrize("config", ["repos: [", "repos: 3", "exclude: '('\nrepos: [{hooks: [{id: ruff}]}]"])
def test_a_broken_pre_commit_config_is_disclosed(project, config):
    outcome = project.audit({".pre-commit-config.yaml": config, "a.py": "print(x)\n"}, *RUFF)
    assert outcome.places == [("ruff:F821", "a.py", 1)]
    assert outcome.report["skipped"][0]["path"] == ".pre-commit-config.yaml"


@pytest.mark.parametrize(("rev", "expected"), [(None, ["ruff:RUF059"]), ("v0.12.8", [])])
def test_a_rule_newer_than_the_pin_is_left_out(project, rev, expected):
    files = {"ruff.toml": 'lint.select = ["RUF"]', "a.py": "def f(p):\n    a, b = p\n    return a\n"}
    assert [one["rule"] for one in project.audit(files | hooks({"id": "ruff"}, rev=rev), *RUFF).findings] == expected


@pytest.mark.parametrize(("pin", "expected"), [(None, {"ruff:F401", "ruff:B006"}), ("0.9.0", {"ruff:F401"})])
def test_our_defaults_apply_only_at_our_version(project, pin, expected):
    files = {"ruff.toml": "", "requirements-dev.txt": f"ruff=={pin or version_of('ruff')}"}
    outcome = project.audit(files | {"a.py": "import os\n\n\ndef f(a=[]):\n    return a\n"}, *RUFF)
    assert {one["rule"] for one in outcome.findings} == expected


@pytest.mark.parametrize(("rev", "lines"), [(None, [1, 5]), ("v0.8.0", [1])])
def test_formatting_is_one_warning_with_only_what_the_pinned_version_does(project, rev, lines):
    code = 'a=1\nb = 2\nc = 3\nd = 4\ne = f"{a+b}"\n'
    outcome = project.audit({"a.py": code} | hooks({"id": "ruff-format"}, rev=rev), *RUFF)
    assert len(outcome.findings) == 1
    assert outcome.places == [("ruff:format", "a.py", line) for line in lines]


def test_trailing_space_is_reported_once(project):
    outcome = project.audit({"ruff.toml": 'lint.select = ["W"]\n[format]', "a.py": b"a = 1 \n"}, *RUFF)
    assert outcome.places == [("ruff:W291", "a.py", 1)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"import os\r\nimport sys\r\nsys.exit()\r\n", b"import sys\r\nsys.exit()\r\n"),
        ("\ufeffa = '😀é'; b = f'x'\n".encode(), "\ufeffa = '😀é'; b = 'x'\n".encode()),
        (b"# coding: latin-1\na = f'\xe9'", b"# coding: latin-1\na = '\xe9'"),
    ],
)
def test_fixes_keep_the_encoding_and_line_endings(before, after):
    assert fixed({"ruff.toml": b'lint.select = ["F"]', "a b.py": before}) == {"a b.py": after}


def test_a_formatting_fix_never_leaves_a_bracket_or_string_open():
    before = b"a = '''\none\ntwo\nthree\n'''\nif (a):\n    b=1\n"
    config = f'required-version = "{version_of("ruff")}"\n[format]'.encode()
    assert fixed({"ruff.toml": config, "a.py": before}) == {
        "a.py": b'a = """\none\ntwo\nthree\n"""\nif a:\n    b = 1\n'
    }


def test_lines_are_counted_as_git_counts_them(project):
    assert project.audit({"a.py": b"a = 1\rb = 2\r\nprint(c)\n"}, *RUFF).places == [("ruff:F821", "a.py", 2)]


def test_a_notebook_finding_is_on_its_line_of_the_json(project):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Title"]},
        code | {"source": ["%%bash\n", "ls"]},
        code | {"source": ["!pip list\n", "print(missing)"]},
    ]
    text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)
    [finding] = project.audit({"n.ipynb": text}, *RUFF).findings
    assert "print(missing)" in text.splitlines()[finding["line"] - 1]
    assert (finding["rule"], finding["severity"]) == ("ruff:F821", "warning")


@pytest.mark.parametrize(
    ("sound", "broken"), [('"nbformat": 4', '"nbformat": 3'), ('"raw"', '"heading"'), ('"outputs": [], ', "")]
)
def test_a_notebook_that_ruff_refuses_is_listed_as_skipped(project, sound, broken):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": "print(missing)"}
    cells = [code, {"cell_type": "raw", "metadata": {}, "source": ""}]
    text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    project.write({"ruff.toml": "[format]", "bad.ipynb": text.replace(sound, broken), "good.ipynb": text})
    for _cold_then_warm in range(2):
        outcome = project.audit(None, *RUFF)
        assert outcome.places == [("ruff:F821", "good.ipynb", 1)]
        assert [(item["path"], item["rule"]) for item in outcome.report["skipped"]] == [("bad.ipynb", "ruff")]


def test_a_change_cannot_loosen_its_own_config(project):
    outcome = project.review(
        {"ruff.toml": UNUSED_IMPORT}, {"ruff.toml": 'exclude = ["*"]', "a.py": "import os\n"}, *RUFF
    )
    assert outcome.places == [("ruff:F401", "a.py", 1)]


def test_old_lint_stays_old_when_its_lines_move(project):
    before = {"ruff.toml": UNUSED_IMPORT, "a.py": "import os\n"}
    assert project.review(before, {"a.py": "import re\nimport os\n"}, *RUFF).places == [("ruff:F401", "a.py", 1)]


def test_warm_equals_cold_after_changing_only_a_config_or_a_path(project, monkeypatch, tmp_path):
    code = "import os\n\nimport mine\nimport torch\n"
    steps = [
        {"base.toml": 'lint.select = ["W"]', "ruff.toml": 'extend = "base.toml"', "a.py": code},
        {"base.toml": 'lint.select = ["F401", "I"]\nlint.per-file-ignores = {"b.py" = ["F401"]}'},
        {"a.py": None, "b.py": code},
        {"mine/__init__.py": ""},
    ]
    seen = []
    for number, step in enumerate(steps):
        warm = project.audit(step, *RUFF).findings
        with monkeypatch.context() as cold:
            cold.setenv("REVIEWER_CACHE_DIR", str(tmp_path / f"cold-{number}"))
            assert project.audit({}, *RUFF).findings == warm
        seen.append([one["rule"] for one in warm])
    assert seen == [[], ["ruff:F401"], [], ["ruff:I001"]]


def test_a_file_that_crashes_ruff_costs_only_that_file(project):
    outcome = project.audit({"a.py": "print(x)\n", "deep.py": f"x = {'+'.join('1' * 60000)}\n"}, *RUFF)
    assert outcome.places == [("ruff:F821", "a.py", 1)]
    assert [item["path"] for item in outcome.report["skipped"]] == ["deep.py"]


@pytest.mark.parametrize(("rev", "expected"), [(None, ["ruff:I001", "ruff:RUF100"]), ("v0.12.8", [])])
def test_what_versions_judge_differently_needs_our_version(project, rev, expected):
    files = {
        "ruff.toml": 'lint.select = ["I", "RUF100"]',
        "src/acme/esm/__init__.py": "",
        "a.py": "import torch\n\nfrom acme.core import data\n\nx = 1  # noqa\n",
    }
    assert [rule for rule, _, _ in project.audit(files | hooks({"id": "ruff"}, rev=rev), *RUFF).places] == expected


@pytest.mark.parametrize(
    ("path", "code", "severity"),
    [
        ("a.py", "def f(x: Tensor): ...", "error"),
        ("a.py", "from __future__ import annotations\nx: int = Tensor()", "error"),
        ("a.py", "print(xrange, tags)", "error"),
        ("a.py", "from __future__ import annotations\ndef f(x: Tensor): ...", "warning"),
        ("a.py", "def f():\n    x: Tensor = 1\n    return x", "warning"),
        ("a.py", "import typing\nif typing.TYPE_CHECKING:\n    Batch = Tensor", "warning"),
        ("a.pyi", "def f(x: Tensor): ...", "warning"),
        ("a.py", "exec(open('options.py').read())\nprint(rate)", "warning"),
        ("a.py", "globals().update(rate=1)\nprint(rate)", "warning"),
        ("a.py", "import builtins\nbuiltins.rate = 1\nprint(rate)", "warning"),
        ("a.py", "import sys\nif sys.version_info < (3,):\n    str = unicode", "warning"),
        ("a.py", "print(rate)  # pylint: disable=undefined-variable", "warning"),
        ("a.py", "get_ipython()", "warning"),
        ("docs/conf.py", "tags.has('html')", "warning"),
        ("{{cookiecutter.name}}/a.py", "x = {{cookiecutter.size}}", "warning"),
    ],
)
def test_an_undefined_name_blocks_only_if_it_surely_raises(project, path, code, severity):
    findings = project.audit({path: f"{code}\n"}, *RUFF).findings
    assert {(finding["rule"], finding["severity"]) for finding in findings} == {("ruff:F821", severity)}
