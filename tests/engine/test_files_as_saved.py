"""However a file was saved, all the rules together say the same of it."""

import json

import pytest

from tests.support.samples import ONLY_LOADS, UNSAFE, load_at

CODE = """\
import torch


def restore(path, strict):
    \'\'\'Load the café's model.

    Args:
        file: Where.
        strict: How.
    \'\'\'
    print("naïve {path}", missing)
    return torch.load(
        path,
    )
"""
PAGE = """\
# Café

See [the guide](docs/gone.md).

```sh
python pkg/gone.py
```

```python
row = table[0](nothing.md)
from pkg.io import nothing
```
"""
CELL = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": ["torch.load(é)"]}
NOTEBOOK = json.dumps(
    {"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1, ensure_ascii=False
)
TREE = {
    "train.py": CODE,
    "README.md": PAGE,
    "explore.ipynb": NOTEBOOK,
    "conf/base.yml": "# Café\nlr: 0.1\n",
    "conf/run.yml": "defaults: base.yml\nlr: 0.1\nsteps: 3\nsteps: 4\n",
    "docs/index.md": "# Guide\n",
    "pkg/__init__.py": "",
    "pkg/io.py": "STEPS = 1\n",
}
RULES = {"docstring-signature", "missing-f-prefix", "ruff:F821", "torch-load", "stale-reference", "redundant-override"}
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no-final-newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_every_kind_of_file_gives_the_findings_of_the_clean_one(project, saved):
    clean = project.audit(TREE).places
    assert {rule for rule, _, _ in clean} == RULES | {"duplicate-key"}
    outcome = project.audit({path: SAVED_AS[saved](text) for path, text in TREE.items()})
    expected = [(rule, path, 1 if saved == "cr" else line) for rule, path, line in clean]
    assert (outcome.places, outcome.report["skipped"]) == (expected, [])


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("UTF8", "utf-8"),
        ("utf-8-sig", "utf-8"),
        ("UTF_8-with-signature-dos", "utf-8"),
        ("iso-latin-1-unix", "latin-1"),
        ("mac_roman", "mac-roman"),
        ("gb18030", "gb18030"),
    ],
)
def test_any_declaration_that_python_accepts_is_read_and_fixed(project, declared, encoding):
    data = f"# -*- coding: {declared} -*-\nNAME = 'café'\n{UNSAFE}".encode(encoding)
    compile(data, "a.py", "exec")
    assert project.audit({"a.py": data}, *ONLY_LOADS).places == [load_at("a.py", 7)]
    project.audit({}, *ONLY_LOADS, "--fix", "--unsafe-fixes")
    assert (project.root / "a.py").read_bytes() == data.replace(b"load(path", b"load(path, weights_only=True")


@pytest.mark.parametrize("data", ["\r\n".encode("utf-16"), "A = 1\n".encode("utf-32"), b"# coding: cp1252-dos\n"])
def test_an_encoding_that_python_refuses_is_a_syntax_error(project, data):
    with pytest.raises((SyntaxError, ValueError)):
        compile(data, "a.py", "exec")
    assert project.audit({"a.py": data}, "--select", "syntax-error").places == [("syntax-error", "a.py", 1)]


def test_syntax_newer_than_the_interpreter_passes_through_every_rule(project):
    newer = "type Pair[T = int] = list[T]\ntry:\n    print(t'{Pair}')\nexcept OSError, KeyError:\n    print(nothing)\n"
    outcome = project.review({}, {"a.py": UNSAFE + newer})
    assert (outcome.places, outcome.report["skipped"]) == ([("ruff:F821", "a.py", 10), load_at("a.py")], [])


@pytest.mark.parametrize(
    "name", ["-x.py", "a:b/c d.py", "{a,b}[1]*.py", "a\\b.py", "ünï.py/码.py", "a" * 252 + ".py"], ids=range(6)
)
def test_the_outside_tools_take_an_awkward_name(project, name):
    code = "def step(size):\n    return nothing\n\n\nstep()\n"
    outcome = project.review({}, {name: code}, "--select", "ruff,call-signature")
    assert (outcome.places, outcome.report["skipped"]) == ([("call-signature", name, 5), ("ruff:F821", name, 2)], [])


def test_a_name_that_is_not_utf_8_costs_only_its_own_file(project):
    files = {"\udcff.py": "A = 1\n", "b.py": "def step(size): ...\n\n\nstep()\n"}
    outcome = project.audit(files, "--select", "call-signature")
    assert outcome.places == [("call-signature", "b.py", 4)]
    assert [item["path"] for item in outcome.report["skipped"]] == ["\udcff.py"]


@pytest.mark.parametrize("saved", SAVED_AS)
def test_an_importer_is_reached_however_it_was_saved(project, saved):
    caller = SAVED_AS[saved]("# Train.\nimport os\nfrom lab.io import read\n\nread(os.sep)\n")
    before = {"lab/__init__.py": "", "lab/io.py": "def read(path): ...\n", "train.py": caller}
    outcome = project.review(before, {"lab/io.py": "def read(path, mode): ...\n"}, "--select", "call-signature")
    assert outcome.places == [("call-signature", "train.py", 1 if saved == "cr" else 5)]
