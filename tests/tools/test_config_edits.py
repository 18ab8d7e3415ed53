import pytest

BEFORE = {"ruff.toml": 'lint.select = ["F401", "F821"]\n'}
AFTER = {"ruff.toml": 'lint.ignore = ["F401", "F821"]\n', "a.py": "import os\n\nprint(missing)\n"}


@pytest.mark.parametrize(("fail_on", "unused_import"), [("error", "note"), ("warning", "warning")])
def test_a_changes_own_ruff_config_softens_only_what_cannot_block(project, fail_on, unused_import):
    findings = project.review(BEFORE, AFTER, "--select", "ruff", "--fail-on", fail_on).findings
    assert {one["rule"]: one["severity"] for one in findings} == {"ruff:F821": "error", "ruff:F401": unused_import}


@pytest.mark.parametrize(
    ("declared", "errors"),
    [
        ({}, 1),
        ({"setup.py": 'setup(name="lab", install_requires=["torch[a]", "webdataset>=2"])'}, 0),
        ({"setup.cfg": "[options]\ninstall_requires =\n    torch\n    webdataset\n"}, 0),
    ],
)
def test_a_dependency_in_setuptools_files_is_not_taken_for_a_local_package(project, declared, errors):
    files = {"src/webdataset/__init__.py": "", "train.py": "from webdataset import WebLoader\n"}
    assert len(project.audit(files | declared, "--select", "unresolved-import").findings) == errors
