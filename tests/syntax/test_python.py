import json
import random
import subprocess
import sys
from pathlib import Path

import libcst as cst
import pytest

import reviewer
from reviewer.core.errors import UnreadableError
from reviewer.syntax.python.outline import outline_of
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source
from tests.support.samples import MODERN, ONLY_LOADS, UNSAFE, load_at

LIBCST_POSITIONS = """
import json, sys
import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

kinds = cst.BaseExpression | cst.BaseStatement | cst.BaseSmallStatement | cst.Arg | cst.Comment
places = MetadataWrapper(cst.parse_module(sys.stdin.read())).resolve(PositionProvider).items()
rows = [(node, at.start.line, at.end.line, at.start.column, at.end.column) for node, at in places]
print(json.dumps([[type(node).__name__, *numbers] for node, *numbers in rows if isinstance(node, kinds)]))
"""


def parse(text):
    return parse_python(Source(text.encode(), "a.py"))


@pytest.mark.parametrize(
    "text", [MODERN, (Path(reviewer.__file__).parent / "syntax/python/scopes.py").read_text()], ids=["modern", "own"]
)
def test_positions_equal_libcsts_own(text):
    file = parse(text)
    ours = [
        [type(node).__name__, file.line(node), file.end_line(node)]
        + [offset - file.text.rfind("\n", 0, offset) - 1 for offset in file.span(node)]
        for node in file.walk(file.module)
        if isinstance(node, cst.BaseExpression | cst.BaseStatement | cst.BaseSmallStatement | cst.Arg | cst.Comment)
    ]
    # In a process of its own, where our shortcuts are not in force.
    done = subprocess.run(
        [sys.executable, "-c", LIBCST_POSITIONS], input=text, capture_output=True, text=True, check=True
    )
    assert sorted(ours) == sorted(json.loads(done.stdout))


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import torch as t\nt.load()", "torch.load"),
        ("import torch.distributed\ntorch.distributed.barrier()", "torch.distributed.barrier"),
        ("from torch import load as read\nread()", "torch.load"),
        ("from .. import io\nio.read()", "..io.read"),
        ("from .io import read\nread()", ".io.read"),
        ("import torch\nread = torch.load\nread()", "torch.load"),
        ("try:\n    import torch\nexcept ImportError:\n    torch = None\ntorch.load()", "torch.load"),
        ("import torch\ndef f(torch):\n    torch.load()", None),
        ("import torch\n[torch.load() for torch in things]", None),
        ("import torch\nclass A:\n    torch = 1\n    def f(self):\n        torch.load()", "torch.load"),
        ("def setup():\n    global t\n    import torch as t\ndef f():\n    t.load()", "torch.load"),
        ("a = b\nb = a\na()", None),
        ("def helper(): ...\nhelper()", "helper"),
        ("len()", "len"),
    ],
)
def test_names_resolve_through_imports_aliases_and_scopes(code, name):
    file = parse(code)
    assert file.name_of(file.find(cst.Call)[-1].func) == name


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (UNSAFE.replace("\n", "\r\n").encode(), 5),
        (UNSAFE.replace("\n", "\r").encode(), 1),
        (UNSAFE.replace("\n", "\r", 1).replace("\n", "\r\n").encode(), 4),
        (UNSAFE.encode("utf-8-sig"), 5),
        (UNSAFE.rstrip().encode(), 5),
        (f"#!/usr/bin/env python\n# -*- coding: shift_jis -*-\n# 表\n{UNSAFE}".encode("shift_jis"), 8),
        (f"# coding=cp1252\n# \u20ac\n{UNSAFE}".encode("cp1252"), 7),
        (f"# \u2028\x0b\x85\n\f\n{UNSAFE}".encode(), 7),
        (f"{UNSAFE}{MODERN}".encode(), 5),
    ],
    ids=["crlf", "cr", "cr-then-crlf", "bom", "no-newline", "shift-jis", "cp1252", "separators", "newer-syntax"],
)
def test_files_as_people_save_them_give_the_same_finding_on_gits_line(project, data, line):
    clean = project.audit({"a.py": UNSAFE}, *ONLY_LOADS).findings[0]
    outcome = project.audit({"a.py": data}, *ONLY_LOADS)
    assert outcome.places == [load_at("a.py", line)]
    assert outcome.findings[0]["fingerprint"] == clean["fingerprint"]


@pytest.mark.parametrize("seed", range(5))
def test_mangled_source_is_read_or_refused(seed):
    rng = random.Random(seed)
    pieces = [b"\r", b"\n", b"\f", b"\\\n", b"(", b")", b"'", b"\t", b" ", b"#", b"\xef\xbb\xbf", b"\xff", b""]
    for _ in range(60):
        data = bytearray(MODERN.encode())
        at = rng.randrange(len(data))
        data[at : at + rng.randrange(3)] = rng.choice(pieces)
        try:
            file = parse_python(Source(bytes(data), "a.py"))
        except UnreadableError as error:
            assert "\n" not in error.reason
            continue
        for definition in outline_of(file).definitions:
            assert 1 <= definition.line <= definition.end_line <= data.count(b"\n") + 1
