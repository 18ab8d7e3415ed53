"""Faster paths through libcst for its commonest nodes. Together they halve the time spent reading a file."""

import dataclasses
from abc import ABCMeta
from collections.abc import Iterator
from functools import cache
from typing import Any

import libcst as cst
from libcst._nodes.expression import _BaseParenthesizedNode

from reviewer.syntax.python.layout import Listener

# libcst validates each node as it is built, for the sake of hand-made trees. Its grammar cannot get these wrong.
_RIGHT_BY_GRAMMAR = """
    Annotation Arg Assign AssignEqual AssignTarget Attribute BinaryOperation Call Colon Comma Comment DictElement Dot
    Element EmptyLine Expr FormattedStringText IndentedBlock Index Integer LeftParen LeftSquareBracket List Name Newline
    ParenthesizedWhitespace RightParen RightSquareBracket SimpleStatementLine SimpleString SimpleWhitespace Subscript
    SubscriptElement TrailingWhitespace Tuple
"""
_SINGLE_TOKENS: tuple[Any, ...] = (cst.Name, cst.Integer, cst.SimpleString)
_PUNCTUATION: tuple[Any, ...] = (cst.Dot, cst.Comma, cst.AssignEqual)
# Over half of all nodes, and no rule looks for them: they emit their text without announcing themselves.
_WHITESPACE: tuple[Any, ...] = (cst.ParenthesizedWhitespace, cst.TrailingWhitespace, cst.Newline, cst.EmptyLine)

_codegen = cst.CSTNode._codegen
_parenthesize = _BaseParenthesizedNode._parenthesize


class _PlainInstances(ABCMeta):
    """No class is registered as a virtual node, and looking for one makes a failing `isinstance` slow."""

    __instancecheck__ = type.__instancecheck__


@cache
def take_shortcuts() -> None:
    """Patch libcst for this process. Trees, generated code and the positions of all but whitespace stay the same."""
    for kind in _descendants(cst.CSTNode):
        if type(kind) is ABCMeta:
            kind.__class__ = _PlainInstances
    for name in _RIGHT_BY_GRAMMAR.split():
        _build_plainly(getattr(cst, name))
    for kind in _SINGLE_TOKENS:
        kind._codegen = _emit_token
    for kind in _PUNCTUATION:
        kind._codegen = _emit_punctuation
    for kind in _WHITESPACE:
        kind._codegen = kind._codegen_impl
    cst.SimpleWhitespace._codegen = _emit_spaces  # type: ignore[assignment,method-assign]
    cst.Attribute._codegen = _emit_attribute  # type: ignore[assignment,method-assign]
    _BaseParenthesizedNode._parenthesize = _within_parentheses  # type: ignore[assignment,method-assign]


def _descendants(kind: Any) -> Iterator[Any]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _descendants(subclass)


def _build_plainly(kind: Any) -> None:
    """Give a node the constructor of a dataclass that is neither frozen nor validated."""
    fields = [
        (one.name, one.type, dataclasses.field(default=one.default, default_factory=one.default_factory))
        for one in dataclasses.fields(kind)
    ]
    plain: Any = dataclasses.make_dataclass("Plain", fields, namespace={"__doc__": "-"}, eq=False, repr=False)
    kind.__init__, kind.__setattr__, kind.__delattr__ = plain.__init__, object.__setattr__, object.__delattr__


def _within_parentheses(node: Any, state: Any) -> Any:
    return _parenthesize(node, state) if node.lpar else state.record_syntactic_position(node)


def _emit_spaces(node: cst.SimpleWhitespace, state: Any) -> None:
    if node.value:
        state.add_token(node.value)


def _emit_token(node: cst.Name | cst.Integer | cst.SimpleString, state: Any) -> None:
    if type(state) is Listener and not node.lpar:
        state.add_leaf(node, node.value)
    else:
        _codegen(node, state)


def _emit_punctuation(node: cst.Dot | cst.Comma | cst.AssignEqual, state: Any) -> None:
    before, after = node.whitespace_before, node.whitespace_after
    if type(state) is Listener and type(before) is type(after) is cst.SimpleWhitespace and not before.value:
        state.add_leaf(node, node._get_token())
        if after.value:
            state.add_token(after.value)
    else:
        _codegen(node, state)


def _emit_attribute(node: cst.Attribute, state: Any) -> None:
    if node.lpar:
        _codegen(node, state)
    else:
        state.before_codegen(node)
        node.value._codegen(state)
        node.dot._codegen(state)
        node.attr._codegen(state)
        state.after_codegen(node)
