"""Where a sentence goes on in the next literal, and two of its words meet with no space."""

import re

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.vocabulary import Vocabulary
from reviewer.syntax.python.file import PythonFile
from reviewer.tree import Tree

_LAST_WORD = re.compile(r"\w ([A-Za-z]*[a-z])$")
_FIRST_WORD = re.compile(r"([a-z]+) [\w{`]")


class Seam(Struct, frozen=True, array_like=True):
    """The words `before` and `after` it, and the `order` of the two literals."""

    before: str
    after: str
    left: int
    right: int


def seams_in(file: PythonFile) -> list[Seam]:
    """Extract those at the end of a line."""
    found = []
    for joined in file.find(cst.ConcatenatedString):
        left = joined.left
        right = joined.right.left if isinstance(joined.right, cst.ConcatenatedString) else joined.right
        before, after = _LAST_WORD.search(_text(left, file)), _FIRST_WORD.match(_text(right, file))
        if before and after and file.end_line(left) < file.line(right):
            found.append(Seam(before[1], after[1], file.order(left), file.order(right)))
    return found


def _text(literal: cst.SimpleString | cst.FormattedString, file: PythonFile) -> str:
    """Raw strings and bytes hold patterns and data."""
    quote = len(literal.quote)
    return file.code(literal)[len(literal.prefix) + quote : -quote] if literal.prefix in ("", "f") else ""


SEAMS: Fact[list[Seam]] = Fact(seams_in, list[Seam])


def makes_no_word(seam: Seam, tree: Tree) -> bool:
    """Whether the two halves are not one word that was cut to fit the line."""
    return not any(tree.shared(Vocabulary).places(seam.before + seam.after))
