"""Where a Python file's statements start and end, so that what the model reads is cut between them.

Python's own parser is many times faster than libcst. A file that is too new for it is shown by lines.
"""

import ast
import copy
import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from reviewer.core.errors import UnreadableError
from reviewer.facts.fact import Fact
from reviewer.syntax.source import Source
from reviewer.tree import Tree

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Statement(Struct, frozen=True, array_like=True):
    """A simple statement, or the header of a compound one.

    `shape` is the same for equal syntax trees in equal blocks. `under` are the lines of the headers that lead to
    it, and `keys` the attributes and strings by which it may read a setting.
    """

    line: int
    end_line: int
    shape: str
    under: tuple[int, ...]
    keys: tuple[str, ...]


def _extract(source: Source) -> list[Statement]:
    # Python counts a lone CR as a line, and git does not.
    if re.search(r"\r(?!\n)", source.text):
        raise UnreadableError("its lines end in CR")
    try:
        return list(_flattened(ast.parse(source.text).body, "", (), source.lines))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UnreadableError("this Python cannot parse it") from None


STATEMENTS: Fact[list[Statement]] = Fact(_extract, list[Statement], python=False)


def statements_of(path: str | None, tree: Tree) -> list[Statement]:
    """A file's statements in order, or none if it is not Python that can be read."""
    is_python = path and path.endswith(".py") and path in tree.snapshot
    return tree.readable_facts(STATEMENTS, [path]).get(path, []) if path and is_python else []


def holding(lines: range, statements: Sequence[Statement]) -> list[Statement]:
    """The statements that have any of these lines."""
    return [one for one in statements if one.line < lines.stop and lines.start <= one.end_line]


def widened(lines: range, statements: Sequence[Statement], most: int) -> range:
    """Lines with the rest of the statements at their ends, where that adds at most so many on a side."""
    held = holding(lines, statements)
    start = min([lines.start, *(one.line for one in held if lines.start - one.line <= most)])
    return range(start, max([lines.stop, *(one.end_line + 1 for one in held if one.end_line - lines.stop < most)]))


def _flattened(block: Sequence[Any], route: str, under: tuple[int, ...], lines: Sequence[str]) -> Iterator[Statement]:
    for node in block:
        header = copy.copy(node)
        inner = {name: body for name in _BLOCKS if (body := getattr(node, name, None))}
        for name in inner:
            setattr(header, name, [])
        first = _first_line(node)
        last = max(first, _first_line(next(iter(inner.values()))[0]) - 1) if inner else node.end_lineno
        shape = hashlib.blake2b(f"{route} {ast.dump(header)}".encode(errors="replace"), digest_size=8).hexdigest()
        yield Statement(first, last, shape, under, tuple(dict.fromkeys(_keys(header))))
        own = (node.lineno,) if isinstance(node, _DEFINITIONS) else tuple(range(first, last + 1))
        end = last
        for name, body in inner.items():
            between = range(end + 1, _first_line(body[0]))
            labels = (line for line in between if lines[line - 1].lstrip().startswith(("else", "finally")))
            yield from _flattened(body, f"{route}.{name}", (*under, *own, *labels), lines)
            end = getattr(body[-1], "end_lineno", end)


def _first_line(node: Any) -> int:
    starts = [node.pattern] if isinstance(node, ast.match_case) else [node, *getattr(node, "decorator_list", ())]
    return min(int(start.lineno) for start in starts)


def _keys(header: ast.AST) -> Iterator[str]:
    if any(isinstance(node, ast.Name) and node.id == "__all__" for node in ast.walk(header)):
        return
    called = {node.func for node in ast.walk(header) if isinstance(node, ast.Call)}
    for node in ast.walk(header):
        if isinstance(node, ast.Attribute) and node not in called:
            yield node.attr
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
            yield node.value
