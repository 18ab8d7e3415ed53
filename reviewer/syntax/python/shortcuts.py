"""Faster paths through libcst for its commonest nodes. Together they halve the time spent reading a file.

They lean on libcst's internals, so they are tried on a sample first, and undone if they change how it is read.
"""

import dataclasses
from abc import ABCMeta
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

import libcst as cst

from reviewer.syntax.python.layout import WHITESPACE, Layout, Listener

# libcst validates each node as it is built, for the sake of hand-made trees. Its grammar cannot get these wrong.
_RIGHT_BY_GRAMMAR = """
    Annotation Arg Assign AssignEqual AssignTarget Attribute BinaryOperation Call Colon Comma Comment DictElement Dot
    Element EmptyLine Expr FormattedStringText IndentedBlock Index Integer LeftParen LeftSquareBracket List Name Newline
    ParenthesizedWhitespace RightParen RightSquareBracket SimpleStatementLine SimpleString SimpleWhitespace Subscript
    SubscriptElement TrailingWhitespace Tuple
"""
_SINGLE_TOKENS: tuple[Any, ...] = (cst.Name, cst.Integer, cst.SimpleString)
_PUNCTUATION: tuple[Any, ...] = (cst.Dot, cst.Comma, cst.AssignEqual)

# It holds every kind of node that is patched, with and without parentheses and spaces.
_SAMPLE = """\
if (a) . b[0, (1)]:  # comment

    c: (d.e) = [f"g{h}", ('i'), {j: k + 1}, (
        l ,)]
    m = n.o(p=2, q = 'r')
"""
_ABSENT = object()

_Patch = tuple[Any, str, Any]


class _PlainInstances(ABCMeta):
    """No class is registered as a virtual node, and looking for one makes a failing `isinstance` slow."""

    __instancecheck__ = type.__instancecheck__


@cache
def take_shortcuts() -> bool:
    """Patch libcst for this process, and say whether that worked.

    Trees, generated code and the positions of all but whitespace stay the same.
    """
    expected = _reading_of_sample()
    with ExitStack() as undo, suppress(Exception):
        for owner, name, value in list(_patches()):
            earlier = type(owner) if name == "__class__" else vars(owner).get(name, _ABSENT)
            setattr(owner, name, value)
            undo.callback(_restore, owner, name, earlier)
        if _reading_of_sample() == expected:
            undo.pop_all()
            return True
    return False


def _reading_of_sample() -> object:
    layout = Layout(cst.parse_module(_SAMPLE))
    before = ["".join(layout.tokens[:index]) for index in (*layout.starts, *layout.ends, len(layout.tokens))]
    return list(map(type, layout.nodes)), layout.parents, layout.subtree_ends, before


def _restore(owner: Any, name: str, earlier: object) -> None:
    if earlier is _ABSENT:
        delattr(owner, name)
    else:
        setattr(owner, name, earlier)


def _patches() -> Iterator[_Patch]:
    from libcst._nodes.expression import _BaseParenthesizedNode

    kinds = set(_descendants(cst.CSTNode))
    yield from ((kind, "__class__", _PlainInstances) for kind in kinds if type(kind) is ABCMeta)
    # libcst's nodes compare by identity too, but through methods that are written in Python.
    yield from ((kind, name, getattr(object, name)) for kind in kinds for name in ("__eq__", "__hash__"))
    for name in _RIGHT_BY_GRAMMAR.split():
        yield from _plain_construction(getattr(cst, name))
    yield from ((kind, "_codegen", _emit_token) for kind in _SINGLE_TOKENS)
    yield from ((kind, "_codegen", _emit_punctuation) for kind in _PUNCTUATION)
    yield from ((kind, "_codegen", kind._codegen_impl) for kind in WHITESPACE)
    yield cst.SimpleWhitespace, "_codegen", _emit_spaces
    yield cst.Attribute, "_codegen", _emit_attribute
    parenthesize = _BaseParenthesizedNode._parenthesize

    def within_parentheses(node: Any, state: Any) -> Any:
        return parenthesize(node, state) if node.lpar else state.record_syntactic_position(node)

    yield _BaseParenthesizedNode, "_parenthesize", within_parentheses


def _descendants(kind: Any) -> Iterator[Any]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _descendants(subclass)


def _plain_construction(kind: Any) -> Iterator[_Patch]:
    """Give a node the constructor of a dataclass that is neither frozen nor validated."""
    fields = [
        (one.name, one.type, dataclasses.field(default=one.default, default_factory=one.default_factory))
        for one in dataclasses.fields(kind)
    ]
    plain: Any = dataclasses.make_dataclass("Plain", fields, namespace={"__doc__": "-"}, eq=False, repr=False)
    yield kind, "__init__", plain.__init__
    yield kind, "__setattr__", object.__setattr__
    yield kind, "__delattr__", object.__delattr__


def _emit_spaces(node: cst.SimpleWhitespace, state: Any) -> None:
    if node.value:
        state.add_token(node.value)


def _emit_token(node: cst.Name | cst.Integer | cst.SimpleString, state: Any) -> None:
    if type(state) is Listener and not node.lpar:
        state.add_leaf(node, node.value)
    else:
        cst.CSTNode._codegen(node, state)


def _emit_punctuation(node: cst.Dot | cst.Comma | cst.AssignEqual, state: Any) -> None:
    before, after = node.whitespace_before, node.whitespace_after
    if type(state) is Listener and type(before) is type(after) is cst.SimpleWhitespace and not before.value:
        state.add_leaf(node, node._get_token())
        if after.value:
            state.add_token(after.value)
    else:
        cst.CSTNode._codegen(node, state)


def _emit_attribute(node: cst.Attribute, state: Any) -> None:
    if node.lpar:
        cst.CSTNode._codegen(node, state)
    else:
        state.before_codegen(node)
        node.value._codegen(state)
        node.dot._codegen(state)
        node.attr._codegen(state)
        state.after_codegen(node)
