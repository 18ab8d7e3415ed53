"""Lines that were meant to continue a command, and do not."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from reviewer.syntax.shell.parsing import Parsed
from reviewer.syntax.shell.words import Break

_ARGUMENT = re.compile(r"""["']?(--[a-zA-Z]|-[a-zA-Z]+(?![\w-])|[+~]{1,2}[a-zA-Z_][\w./@]*=|[a-zA-Z_]\w*(\.\w+)+=)""")
_PLAIN_OVERRIDE = re.compile(r"[a-z_][a-z\d_]*=")


def is_an_argument(text: str) -> bool:
    """Whether a word is a flag or an override, and so can be no command's name."""
    return _ARGUMENT.match(text) is not None


def continues_overrides(last: Node, first: Node, parsed: Parsed) -> bool:
    """Whether what the shell takes for an assignment is lined up under a continued command's last `key=value`."""
    indents = {parsed.before_on_line(node.start_byte) for node in (last, first)}
    is_lined_up = len(indents) == 1 and indents.pop().isspace()
    is_deeper = last.parent is not None and last.parent.start_point.column < first.start_point.column
    is_next = parsed.between(last.end_byte, first.start_byte).count("\n") == 1
    is_alike = "=" in parsed.text(last) and _PLAIN_OVERRIDE.match(parsed.text(first)) is not None
    return is_lined_up and is_deeper and is_next and is_alike


def stands_apart(last: Node, lost: Node, parsed: Parsed) -> bool:
    """Whether lines come between a command that has no backslash at its end and an argument."""
    gap = parsed.between(last.end_byte, lost.start_byte)
    return gap.count("\n") > 1 and "\\" not in gap.partition("\n")[0]


def break_between(last: Node, lost: Node, parsed: Parsed) -> Break:
    """Why a command ends with one word, and does not go on to another."""
    gap = parsed.between(last.end_byte, lost.start_byte)
    line, lost_line, text = parsed.line(last.end_byte - 1), parsed.line(lost.start_byte), parsed.text(lost)
    rest, *between = gap.split("\n")[:-1] or [""]
    if not rest and parsed.text(last).endswith("\\\\"):
        return Break("doubled", line, lost_line, text)
    if not rest.endswith("\\") or "#" in rest:
        is_spoilt = rest.lstrip().startswith("\\") or parsed.text(last).startswith("\\ ")
        return Break("space" if is_spoilt else "missing", line, lost_line, text)
    return Break("comment" if any("#" in one for one in between) else "blank", line, lost_line, text)


def glued_words(nodes: Sequence[Node], parsed: Parsed) -> Iterator[Break]:
    """An argument at the very start of a line joins a word that touches the backslash above it."""
    for one, other in pairwise(nodes):
        if parsed.between(one.end_byte, other.start_byte) == "\\\n" and is_an_argument(parsed.text(other)):
            yield Break("glued", parsed.line(one.end_byte - 1), parsed.line(other.start_byte), parsed.text(other))
