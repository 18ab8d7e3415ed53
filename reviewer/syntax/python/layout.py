"""One pass over a libcst tree that records each node's parent, order and extent.

libcst's visitors and position provider cost several times the parse itself. Its code generator is
far cheaper, and emits every token in source order, so we listen to that.
"""

from collections import defaultdict
from itertools import count
from operator import itemgetter
from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

_NODE, _PARENT, _START, _END, _SUBTREE_END, _NUMBER = range(6)

WHITESPACE: tuple[Any, ...] = (cst.ParenthesizedWhitespace, cst.TrailingWhitespace, cst.Newline, cst.EmptyLine)
"""With SimpleWhitespace these are over half of all nodes, and no rule looks for them. They get no row."""


class Layout:
    """Parallel lists, indexed by a node's number in source order. Extents are indexes into `tokens`."""

    def __init__(self, module: cst.Module) -> None:
        has_shortcuts = "_codegen" in vars(cst.SimpleWhitespace)
        listener = Listener(module) if has_shortcuts else _SiftingListener(module)
        module._codegen(listener)
        self.tokens, rows = listener.tokens, listener.rows
        self.nodes: list[cst.CSTNode] = list(map(itemgetter(_NODE), rows))
        self.parents: list[int] = list(map(itemgetter(_PARENT), rows))
        self.starts: list[int] = list(map(itemgetter(_START), rows))
        self.ends: list[int] = list(map(itemgetter(_END), rows))
        self.subtree_ends: list[int] = list(map(itemgetter(_SUBTREE_END), rows))
        self.number_of = dict(zip(self.nodes, count()))
        self.numbers_by_type: defaultdict[type, list[int]] = defaultdict(list)
        for number, kind in enumerate(map(type, self.nodes)):
            self.numbers_by_type[kind].append(number)


class Listener(CodegenState):
    """Writes a row for each node that announces itself. These methods run for every node, so they do little."""

    def __init__(self, module: cst.Module) -> None:
        super().__init__(default_indent=module.default_indent, default_newline=module.default_newline)
        self.rows: list[list[Any]] = []
        self._open: list[list[Any]] = [[None, -1, 0, 0, 0, -1]]
        self._measuring: list[tuple[list[Any], cst.CSTNode | None, cst.CSTNode | None]] = []
        self.add_token = self.tokens.append  # type: ignore[method-assign,assignment]

    def add_leaf(self, node: cst.CSTNode, token: str) -> None:
        """A node that is one token."""
        start, number = len(self.tokens), len(self.rows)
        self.tokens.append(token)
        self.rows.append([node, self._open[-1][_NUMBER], start, start + 1, number + 1, number])

    def before_codegen(self, node: cst.CSTNode) -> None:
        row = [node, self._open[-1][_NUMBER], len(self.tokens), -1, -1, len(self.rows)]
        self.rows.append(row)
        self._open.append(row)

    def after_codegen(self, node: cst.CSTNode) -> None:
        row = self._open.pop()
        row[_SUBTREE_END] = len(self.rows)
        if row[_END] < 0:
            row[_END] = len(self.tokens)

    def record_syntactic_position(  # type: ignore[override]
        self, node: cst.CSTNode, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> "Listener":
        """Narrow the open node's extent to leave out the whitespace and parentheses that it owns."""
        row = self._open[-1]
        row[_START] = len(self.tokens)
        self._measuring.append((row, start_node, end_node))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        row, start_node, end_node = self._measuring.pop()
        if error_type is None:
            if start_node is not None:
                row[_START] = self._row_of(start_node, row)[_START]
            row[_END] = len(self.tokens) if end_node is None else self._row_of(end_node, row)[_END]

    def _row_of(self, child: cst.CSTNode, parent: list[Any]) -> list[Any]:
        row = self.rows[parent[_NUMBER] + 1]
        while row[_NODE] is not child:
            row = self.rows[row[_SUBTREE_END]]
        return row


class _SiftingListener(Listener):
    """For libcst as it is shipped, in which whitespace announces itself too."""

    _UNLISTED = frozenset((cst.SimpleWhitespace, *WHITESPACE))

    def before_codegen(self, node: cst.CSTNode) -> None:
        if type(node) not in self._UNLISTED:
            super().before_codegen(node)

    def after_codegen(self, node: cst.CSTNode) -> None:
        if type(node) not in self._UNLISTED:
            super().after_codegen(node)
