import json
import random

import pytest

from reviewer.core.errors import UnreadableError
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source
from tests.support.samples import ONLY_LOADS


def notebook(*cells, language="python", as_lines=True, indent=1):
    return json.dumps(
        {
            "cells": [
                {"cell_type": "markdown", "metadata": {}, "source": ["torch.load(prose)"]},
                *(
                    {
                        "cell_type": "code",
                        "metadata": {},
                        "outputs": [],
                        "source": cell.splitlines(True) if as_lines else cell,
                    }
                    for cell in cells
                ),
            ],
            "metadata": {"kernelspec": {"language": language}},
            "nbformat": 4,
            "nbformat_minor": 4,
        },
        indent=indent,
    )


def flagged_lines(project, text):
    outcome = project.audit({"n.ipynb": text}, *ONLY_LOADS)
    return [text.split("\n")[line - 1] for _, _, line in outcome.places], outcome.report["skipped"]


@pytest.mark.parametrize("shape", [{}, {"as_lines": False}, {"indent": None}])
def test_finding_stands_on_the_json_line_of_its_code(project, shape):
    (line,), skipped = flagged_lines(project, notebook("from torch import load", "x = 1\nload(path)\ny = 2", **shape))
    assert "load(path)" in line
    assert skipped == []


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n!pip install \\\n    torch",
        "if ready:\n    !echo it's (fine\nfiles = !ls\nhome = %env HOME",
        "%%bash\ntorch.load(x) && echo",
        "%%time\nx = 1",
        "torch.load?\npip install torch",
        "x = (1\n  %two)\ny = (1\n  != 2)\nz = '''\n%d'''",
        "await run()",
    ],
)
def test_magics_are_tolerated(project, cell):
    lines, skipped = flagged_lines(project, notebook(cell, "torch.load(path)"))
    assert (len(lines), skipped) == (1, [])


def test_broken_cell_is_named_and_the_others_are_read(project):
    lines, (skipped,) = flagged_lines(project, notebook("def f(:", "torch.load(path)"))
    assert len(lines) == 1
    assert "1 of its cells" in skipped["reason"]


def test_another_language_is_left_alone(project):
    assert flagged_lines(project, notebook("torch.load(path) <- 1", language="R")) == ([], [])


def test_notebook_findings_offer_no_fix(project):
    assert project.audit({"n.ipynb": notebook("torch.load(path)")}, *ONLY_LOADS).findings[0]["fix"] is None


@pytest.mark.parametrize("seed", range(5))
def test_mangled_notebook_is_read_or_refused(seed):
    rng = random.Random(seed)
    text = notebook("%time x = 1\nif x:\n    !ls", "y = '''\n'''")
    for _ in range(100):
        at = rng.randrange(len(text))
        mangled = (
            text[:at]
            + rng.choice(["", "null", "[", '"', "\\r", "{}", "1", "\\ud800", "\\u0000"])
            + text[at + rng.randrange(9) :]
        )
        try:
            file = parse_python(Source(mangled.encode(), "n.ipynb"))
        except UnreadableError as error:
            assert "\n" not in error.reason
        else:
            assert 1 <= file.line(file.module) <= mangled.count("\n") + 1


def test_the_language_may_stand_in_language_info_alone(project):
    text = (
        notebook("torch.load(path) <- 1", language="R")
        .replace("kernelspec", "language_info")
        .replace('"language"', '"name"')
    )
    assert flagged_lines(project, text) == ([], [])


@pytest.mark.parametrize("language", ["ipython", "ipython3", "Python"])
def test_other_spellings_of_python_are_checked(project, language):
    text = notebook("import torch\ntorch.load(path)", language=language).replace(
        '"language"', '"name": "k", "language"'
    )
    outcome = project.audit({"n.ipynb": text.replace('"outputs"', '"execution_count": 1, "outputs"')})
    assert [rule for rule, _, _ in outcome.places] == ["ruff:F821", "torch-load"]


@pytest.mark.parametrize(
    ("cell", "is_bound"),
    [
        ("%%time\nresult = 1", True),
        ("%%timeit -n 10 -r3 result = 1\nresult + 1", True),
        ("%%capture --no-stderr result\nprint(1)", True),
        ("%time first, result = 1, 2", True),
        ("%time import os as result", True),
        ("%%bash --out result\necho 1", True),
        ("%store -r other result", True),
        ("%run setup.ipynb", True),
        ("%timeit result = 1", False),
        ("%time print(1)  # result", False),
        ("%%capture other\nprint(1)", False),
    ],
)
def test_magics_bind_names(project, cell, is_bound):
    text = notebook(cell, "print(result)").replace('"outputs"', '"execution_count": 1, "outputs"')
    outcome = project.audit({"n.ipynb": text.replace('"language"', '"name": "k", "language"')}, "--select=ruff:F821")
    assert (len(outcome.places), outcome.report["skipped"]) == (0 if is_bound else 1, [])


def test_code_that_a_magic_times_is_checked(project):
    (line,), _ = flagged_lines(project, notebook("import torch", "%time state = torch.load(path)"))
    assert "%time" in line
