"""A parsed Python file as rules see it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import libcst as cst

from reviewer.core.findings import Edit, Evidence, Location
from reviewer.syntax.python.nodes import dotted_name
from reviewer.syntax.python.scopes import Scopes
from reviewer.syntax.python.tree import SyntaxTree
from reviewer.syntax.source import Source, line_starts

Analysis = TypeVar("Analysis")

_LONGEST_ALIAS_CHAIN = 8
_DEFINITIONS = frozenset({cst.FunctionDef, cst.ClassDef})


class PythonFile(SyntaxTree):
    """A module or a notebook's code, with positions and resolved names.

    Results are cached by content, so a file rule's `path` is empty: the same bytes can stand at many paths.
    """

    def __init__(self, module: cst.Module, source: Source, file_lines: list[int], offsets: list[int] | None) -> None:
        super().__init__(module)
        self.path = ""
        self.source = source
        self.is_notebook = offsets is None
        self.unread = ""
        # For each line of code: its line in the file and, except in a notebook, its offset in the source.
        self._file_lines = file_lines
        self._source_offsets = offsets
        self._shared: dict[object, Any] = {}
        self._names: dict[cst.CSTNode, str | None] = {}

    @cached_property
    def scopes(self) -> Scopes:
        """Where each name is bound."""
        return Scopes(self)

    def shared(self, analyse: Callable[["PythonFile"], Analysis]) -> Analysis:
        """`analyse(self)`, computed once however many rules ask for it."""
        if analyse not in self._shared:
            self._shared[analyse] = analyse(self)
        result: Analysis = self._shared[analyse]
        return result

    def name_of(self, node: cst.CSTNode | None) -> str | None:
        """The full dotted name of an expression, followed through imports and plain aliases.

        A builtin, and a function or class of this file, keep the name as written. A variable has none.
        """
        if type(node) is not cst.Name and type(node) is not cst.Attribute:
            return None
        if node not in self._names:
            self._names[node] = self._name_of(node)
        return self._names[node]

    def _name_of(self, node: cst.CSTNode | None) -> str | None:
        rest = ""
        for _ in range(_LONGEST_ALIAS_CHAIN):
            if node is None or (written := dotted_name(node)) is None:
                return None
            first, dot, attributes = written.partition(".")
            rest = dot + attributes + rest
            bindings = self.scopes.lookup(first, node)
            # `torch = None` after a failed import does not change what the name means.
            for binding in bindings:
                if binding.imported:
                    return binding.imported + rest
            if _DEFINITIONS.issuperset([type(binding.node) for binding in bindings]):
                return first + rest
            node = bindings[0].value if len(bindings) == 1 else None
        return None

    def symbol(self, node: cst.CSTNode) -> str:
        """The dotted names of the definitions around a node, its own included."""
        return self._symbols[self.order(node)]

    def line(self, node: cst.CSTNode) -> int:
        """The line on which the node starts. A definition starts at `def` or `class`."""
        return self.line_at(self._token_offsets[self._layout.starts[self.order(node)]])

    def end_line(self, node: cst.CSTNode) -> int:
        """The line on which the node ends."""
        start, end = self.span(node)
        return self.line_at(max(start, end - 1))

    def line_at(self, offset: int) -> int:
        """The line of the file that holds a character of `text`."""
        return self._lines[bisect_right(self._line_starts, offset)]

    def locate(self, node: cst.CSTNode, through: cst.CSTNode | None = None) -> Location:
        """The node's place, extended to the end of `through`. Only `node` gives it its identity.

        So pass the smallest node that is wrong: an edit anywhere inside it makes the finding new.
        """
        subject = node.name.value if isinstance(node, cst.FunctionDef | cst.ClassDef) else "".join(self.tokens(node))
        return Location(
            self.path, self.line(node), self.end_line(through or node), self.symbol(node), normalise(subject)
        )

    def evidence(self, node: cst.CSTNode, text: str) -> Evidence:
        """A sentence about the line on which the node starts."""
        return Evidence(text, self.path, self.line(node))

    def replace(self, node: cst.CSTNode, code: str) -> Edit | None:
        """The edit that puts `code` in the node's place; see `edit`."""
        return self.edit(*self.span(node), code)

    def edit(self, start: int, end: int, code: str) -> Edit | None:
        """The edit that replaces `text[start:end]`.

        None in a notebook, and on the rare line that libcst does not reproduce exactly.
        """
        source_start, source_end = self._source_offset(start), self._source_offset(end)
        if source_start is None or source_end is None:
            return None
        edit = self.source.edit(source_start, source_end, code)
        return Edit(self.path, edit.line, edit.end_line, edit.text)

    @cached_property
    def _symbols(self) -> list[str]:
        symbols = [""] * len(self.nodes)
        definitions: list[cst.FunctionDef | cst.ClassDef] = self.find((cst.FunctionDef, cst.ClassDef))
        for definition in definitions:
            inside = self.numbers(definition)
            symbol = f"{symbols[inside.start]}.{definition.name.value}".removeprefix(".")
            symbols[inside.start : inside.stop] = [symbol] * len(inside)
        return symbols

    @cached_property
    def _lines(self) -> list[int]:
        """The file's line for each line of `text`, counted from 1."""
        return [0, *self._file_lines, *self._file_lines[-1:] * (len(self._line_starts) - len(self._file_lines))]

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.text)

    def _source_offset(self, offset: int) -> int | None:
        index = bisect_right(self._line_starts, offset) - 1
        if self._source_offsets is None or index >= len(self._source_offsets):
            return None
        before, start = self.text[self._line_starts[index] : offset], self._source_offsets[index]
        return start + len(before) if self.source.text.startswith(before, start) else None


def normalise(code: str) -> str:
    """Code without what a formatter may change: whitespace, parentheses, quote style and trailing commas."""
    return re.sub(r",(?=[)\]}])|[()]", "", "".join(code.split())).replace("'", '"')
