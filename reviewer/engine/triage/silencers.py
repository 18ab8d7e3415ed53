"""Comments such as `# noqa` and `# type: ignore`, which waive the findings that we get from ruff and ty."""

import re
from typing import NamedTuple

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.syntax.python.file import PythonFile

SILENCER = re.compile(
    r"#\s*((?:(?:ruff|flake8):\s*)?noqa\b(?::(?:[ ,]*[A-Z]+\d+)+)?"
    r"|(?:ruff:\s*(?:disable|file-ignore)|(?:ruff|ty|type):\s*ignore)\b(?:\[[\w, :-]*\])?)",
    re.IGNORECASE,
)


class Silencer(NamedTuple):
    """`rules` is the directive with its codes, as in `noqa: F821`."""

    line: int
    rules: str


def _silencers(file: PythonFile) -> list[Silencer]:
    return [Silencer(file.line(node), text) for node in file.find(cst.Comment) for text in SILENCER.findall(node.value)]


SILENCERS: Fact[list[Silencer]] = Fact(_silencers, list[Silencer])
