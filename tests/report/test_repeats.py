"""A report shows each place and each diff once."""

import pytest

RUFF = ("--select", "ruff")


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_formatter_s_diff_is_shown_once(project, form):
    project.write({"ruff.toml": "[format]", "a.py": "steps=1\n"})
    assert project.run("audit", "--format", form, *RUFF).out.count("steps = 1") == 1


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_line_with_several_faults_is_named_once(project, form):
    project.write({"ruff.toml": 'lint.select = ["F401"]', "a.py": "import os, re\nimport io, abc\n"})
    before_the_fix = project.run("audit", "--format", form, *RUFF).out.partition("Remove unused import")[0]
    assert (before_the_fix.count("a.py:1"), before_the_fix.count("a.py:2")) == (1, 1)
