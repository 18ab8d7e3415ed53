"""Moving about in a parsed module: by type, upwards, and back to its text."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, TypeVar

import libcst as cst

from reviewer.syntax.python.layout import Layout

Node = TypeVar("Node", bound=cst.CSTNode)
Other = TypeVar("Other", bound=cst.CSTNode)


class SyntaxTree:
    """A libcst module with an index of its nodes. Whitespace nodes are not indexed.

    `order(node)` is a number that grows through the source, for telling which of two nodes comes first.
    `parent(node)` is the node that holds it, and None for the module.
    """

    def __init__(self, module: cst.Module) -> None:
        self.module = module
        self._layout = Layout(module)
        self._found: dict[object, tuple[list[int], list[Any]]] = {}
        # By a node's number: the node, and its parent's number.
        self.nodes, self.parents = self._layout.nodes, self._layout.parents
        # These two are called more often than all else together, so they are plain look-ups.
        holders = map([*self.nodes, None].__getitem__, self.parents)
        parent_of = dict(zip(self.nodes, holders, strict=True))
        self.order: Callable[[cst.CSTNode], int] = self._layout.number_of.__getitem__
        self.parent: Callable[[cst.CSTNode], cst.CSTNode | None] = parent_of.__getitem__

    def find(self, kind: type[Node] | tuple[type[Node], ...], within: cst.CSTNode | None = None) -> list[Node]:
        """Nodes of exactly these types in source order: all of them, or `within` and those below it."""
        layout = self._layout
        if (found := self._found.get(kind)) is None:
            kinds = kind if isinstance(kind, tuple) else (kind,)
            numbers = sorted(chain.from_iterable(layout.numbers_by_type.get(one, ()) for one in kinds))
            found = self._found[kind] = numbers, list(map(layout.nodes.__getitem__, numbers))
        numbers, nodes = found
        first = layout.number_of[within] if within else 0
        return nodes[bisect_left(numbers, first) : bisect_left(numbers, layout.subtree_ends[first])]

    def walk(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """`node` and everything below it, in source order."""
        first = self.order(node)
        return self._layout.nodes[first : self._layout.subtree_ends[first]]

    def holds(self, node: cst.CSTNode) -> bool:
        """Whether a node is part of this tree."""
        return node in self._layout.number_of

    def numbers(self, node: cst.CSTNode) -> range:
        """The `order` of `node` and of everything below it."""
        first = self._layout.number_of[node]
        return range(first, self._layout.subtree_ends[first])

    def contains(self, outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
        """Whether `inner` is `outer` or lies below it."""
        first = self.order(outer)
        return first <= self.order(inner) < self._layout.subtree_ends[first]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """The nodes around this one, nearest first."""
        parent = self.parent
        outer = parent(node)
        while outer is not None:
            yield outer
            outer = parent(outer)

    def enclosing(self, node: cst.CSTNode, kind: type[Other] | tuple[type[Other], ...]) -> Other | None:
        """The nearest node of these types around this one."""
        outer = self.parent(node)
        while outer is not None and not isinstance(outer, kind):
            outer = self.parent(outer)
        return outer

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
