"""One pass over a libcst tree that records each node's parent, order and extent.

libcst's visitors and position provider cost several times the parse itself. Its code generator is
far cheaper, and emits every token in source order, so we listen to that.
"""

from collections import defaultdict

import libcst as cst
from libcst._nodes.internal import CodegenState

# Over half of all nodes, and no rule looks for them.
_TRIVIA = frozenset(
    {cst.SimpleWhitespace, cst.ParenthesizedWhitespace, cst.TrailingWhitespace, cst.Newline, cst.EmptyLine}
)


class Layout(CodegenState):
    """Parallel lists, indexed by a node's number in source order. Extents are indexes into `tokens`."""

    def __init__(self, module: cst.Module) -> None:
        super().__init__(default_indent=module.default_indent, default_newline=module.default_newline)
        self.nodes: list[cst.CSTNode] = []
        self.number_of: dict[int, int] = {}
        self.numbers_by_type: defaultdict[type, list[int]] = defaultdict(list)
        self.parents: list[int] = []
        self.subtree_ends: list[int] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self._open = [-1]
        self._measuring: list[tuple[int, cst.CSTNode | None, cst.CSTNode | None]] = []
        self.add_token = self.tokens.append  # type: ignore[method-assign,assignment]
        module._codegen(self)
        del self.add_token

    def before_codegen(self, node: cst.CSTNode) -> None:
        kind = type(node)
        if kind in _TRIVIA:
            return
        number = len(self.nodes)
        self.nodes.append(node)
        self.number_of[id(node)] = number
        self.numbers_by_type[kind].append(number)
        self.parents.append(self._open[-1])
        self.starts.append(len(self.tokens))
        self.ends.append(-1)
        self.subtree_ends.append(-1)
        self._open.append(number)

    def after_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in _TRIVIA:
            return
        number = self._open.pop()
        self.subtree_ends[number] = len(self.nodes)
        if self.ends[number] < 0:
            self.ends[number] = len(self.tokens)

    def record_syntactic_position(  # type: ignore[override]
        self, node: cst.CSTNode, *, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> "Layout":
        """Narrow a node's extent to leave out the whitespace and parentheses that it owns."""
        number = self.number_of.get(id(node), -1)
        if number >= 0:
            self.starts[number] = len(self.tokens)
        self._measuring.append((number, start_node, end_node))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, *_: object) -> None:
        number, start_node, end_node = self._measuring.pop()
        if number < 0 or error_type is not None:
            return
        if start_node is not None:
            self.starts[number] = self.starts[self.number_of[id(start_node)]]
        self.ends[number] = len(self.tokens) if end_node is None else self.ends[self.number_of[id(end_node)]]
