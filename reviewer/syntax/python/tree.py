"""Moving about in a parsed module: by type, upwards, and back to its text."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import TypeVar, cast

import libcst as cst

from reviewer.syntax.python.layout import Layout

Node = TypeVar("Node", bound=cst.CSTNode)
Other = TypeVar("Other", bound=cst.CSTNode)


class SyntaxTree:
    """A libcst module with an index of its nodes. Whitespace nodes are not indexed."""

    def __init__(self, module: cst.Module) -> None:
        self.module = module
        self._layout = Layout(module)
        # By a node's number: the node, and its parent's number.
        self.nodes, self.parents = self._layout.nodes, self._layout.parents

    def find(self, kind: type[Node] | tuple[type[Node], ...], within: cst.CSTNode | None = None) -> list[Node]:
        """Nodes of exactly these types in source order: all of them, or `within` and those below it."""
        layout = self._layout
        first = layout.number_of[id(within)] if within else 0
        end = layout.subtree_ends[first]
        numbers: list[int] = []
        for one_kind in kind if isinstance(kind, tuple) else (kind,):
            if of_kind := layout.numbers_by_type.get(one_kind):
                numbers += of_kind[bisect_left(of_kind, first) : bisect_left(of_kind, end)]
        numbers.sort()
        return cast("list[Node]", list(map(layout.nodes.__getitem__, numbers)))

    def walk(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """`node` and everything below it, in source order."""
        first = self.order(node)
        return self._layout.nodes[first : self._layout.subtree_ends[first]]

    def holds(self, node: cst.CSTNode) -> bool:
        """Whether a node is part of this tree."""
        return id(node) in self._layout.number_of

    def order(self, node: cst.CSTNode) -> int:
        """A number that grows through the source, for telling which of two nodes comes first."""
        return self._layout.number_of[id(node)]

    def numbers(self, node: cst.CSTNode) -> range:
        """The `order` of `node` and of everything below it."""
        first = self._layout.number_of[id(node)]
        return range(first, self._layout.subtree_ends[first])

    def contains(self, outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
        """Whether `inner` is `outer` or lies below it."""
        first = self.order(outer)
        return first <= self.order(inner) < self._layout.subtree_ends[first]

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        """The node that holds this one; None for the module."""
        layout = self._layout
        number = layout.parents[layout.number_of[id(node)]]
        return layout.nodes[number] if number >= 0 else None

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """The nodes around this one, nearest first."""
        nodes, parents = self.nodes, self.parents
        number = parents[self._layout.number_of[id(node)]]
        while number >= 0:
            yield nodes[number]
            number = parents[number]

    def enclosing(self, node: cst.CSTNode, kind: type[Other] | tuple[type[Other], ...]) -> Other | None:
        """The nearest node of these types around this one."""
        for outer in self.ancestors(node):
            if isinstance(outer, kind):
                return outer
        return None

    def mentions(self, *words: str) -> bool:
        """Whether the code holds any of these strings: a far cheaper test than a regular expression."""
        return any(map(self.text.__contains__, words))

    def code(self, node: cst.CSTNode) -> str:
        """The node as it is written, without its own parentheses or the comments around it."""
        return "".join(self._raw_tokens(node))

    def tokens(self, node: cst.CSTNode) -> list[str]:
        """The node's tokens, without whitespace or comments."""
        return [token for token in self._raw_tokens(node) if token and token[0] not in "#\\" and not token.isspace()]

    def _raw_tokens(self, node: cst.CSTNode) -> list[str]:
        layout, number = self._layout, self.order(node)
        return layout.tokens[layout.starts[number] : layout.ends[number]]

    @cached_property
    def _token_offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self._layout.tokens))]

    @cached_property
    def text(self) -> str:
        """The module's code with LF line endings, which `span` indexes."""
        return "".join(self._layout.tokens)

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        """Where the node starts and ends in `text`."""
        number, offsets = self.order(node), self._token_offsets
        return offsets[self._layout.starts[number]], offsets[min(self._layout.ends[number], len(offsets) - 1)]
