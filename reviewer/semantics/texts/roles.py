"""The short strings in a file that act as names: what each is for, and whether code makes it or asks for it."""

from collections.abc import Iterator
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import is_target, last_name
from reviewer.semantics.libraries.lookups import LOOK_UP_A_KEY, STORE_A_KEY, TEST_TEXT
from reviewer.syntax.python.file import PythonFile

Role = Literal["compared", "looked up", "stored", "given", "declared"]
"""A key is `looked up` or `stored`. A value is `compared`, `given` to something, or `declared` as a choice."""

_LENGTHS = range(3, 61)
_SEQUENCES = (cst.List, cst.Tuple, cst.Set)


class Spelling(Struct, frozen=True, array_like=True, gc=False):
    """`about` is what the container of a key, or the holder of a value, is called. `order` finds the node again.

    `kept_as` is the variable that is given the entry which a key looks up.
    """

    text: str
    role: Role
    about: str
    line: int
    order: int
    kept_as: str = ""

    @property
    def is_key(self) -> bool:
        """Whether it names an entry, rather than being one."""
        return self.role in ("looked up", "stored")

    @property
    def is_asked_for(self) -> bool:
        """Whether it is of use only if something else has the same text."""
        return self.role in ("looked up", "compared")


def spellings_in(file: PythonFile) -> list[Spelling]:
    """Extract them."""
    return [
        Spelling(text, role, _plain(about), file.line(node), file.order(node), _kept_as(node, role, file))
        for node in file.find(cst.SimpleString)
        if len(text := node.raw_value) in _LENGTHS and node.prefix == "" and " " not in text and "\\" not in text
        for role, about in _roles(node, file)
    ]


def _plain(name: str) -> str:
    return name.strip("_-").replace("-", "_").lower()


def _kept_as(key: cst.SimpleString, role: Role, file: PythonFile) -> str:
    statement = file.enclosing(key, (cst.Assign, cst.IndentedBlock)) if role == "looked up" else None
    if isinstance(statement, cst.Assign) and last_name(statement.value) == key.raw_value:
        return last_name(statement.targets[0].target)
    return ""


def _roles(node: cst.CSTNode, file: PythonFile) -> Iterator[tuple[Role, str]]:
    parent = file.parent(node)
    outer = file.parent(parent) if parent else None
    match parent:
        case cst.Element() if isinstance(outer, _SEQUENCES):
            yield from (("compared" if role == "looked up" else role, about) for role, about in _roles(outer, file))
        case cst.IfExp() | cst.BooleanOperation():
            yield from _roles(parent, file)
        case cst.ComparisonTarget() if isinstance(outer, cst.Comparison):
            yield "compared", _called(outer.left)
        case cst.Comparison(comparisons=[cst.ComparisonTarget(operator, other), *_]):
            yield "looked up" if isinstance(operator, cst.In | cst.NotIn) else "compared", _called(other)
        case cst.MatchValue() if match := file.enclosing(node, cst.Match):
            yield "compared", _called(match.subject)
        case cst.Index() if subscript := file.enclosing(node, cst.Subscript):
            yield from _as_index(subscript, file)
        case cst.DictElement():
            yield ("stored", _holder(parent, file)) if parent.key is node else ("given", _text(parent.key))
        case cst.Arg() if isinstance(outer, cst.Call):
            yield _as_argument(parent, outer)
        case cst.Assign() | cst.AnnAssign() | cst.Param():
            yield "given", _holder(node, file)
        case cst.For() | cst.CompFor():
            yield "given", last_name(parent.target)
        case cst.Return() if function := file.enclosing(node, cst.FunctionDef):
            yield "given", function.name.value


def _as_index(subscript: cst.Subscript, file: PythonFile) -> Iterator[tuple[Role, str]]:
    if last_name(subscript.value) == "Literal":
        yield "declared", _holder(subscript, file)
    elif not file.enclosing(subscript, cst.Annotation):
        yield "stored" if is_target(subscript, file) else "looked up", _called(subscript.value)


def _as_argument(argument: cst.Arg, call: cst.Call) -> tuple[Role, str]:
    callee, keyword, position = last_name(call.func), last_name(argument.keyword), call.args.index(argument)
    if keyword in ("choices", "default") and (flags := [_text(one.value) for one in call.args if not one.keyword]):
        return "declared" if keyword == "choices" else "given", max(flags, key=len)
    if keyword:
        return "given", keyword
    owner = call.func.value if isinstance(call.func, cst.Attribute) else call.args[0].value
    if LOOK_UP_A_KEY.get(callee) == position:
        return "looked up", _called(owner)
    if STORE_A_KEY.get(callee) == position:
        return "stored", _called(owner)
    if LOOK_UP_A_KEY.get(callee) == position - 1:
        return "given", _text(call.args[position - 1].value)
    return ("compared", _called(owner)) if callee in TEST_TEXT else ("given", f"{callee}({position})")


def _called(node: cst.BaseExpression) -> str:
    """As `last_name`, but `mode.lower()` and `batch.keys()` go by their owners."""
    if isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute) and not node.args:
        return _called(node.func.value)
    return last_name(node)


def _text(node: cst.CSTNode) -> str:
    return node.raw_value if isinstance(node, cst.SimpleString) else ""


def _holder(node: cst.CSTNode, file: PythonFile) -> str:
    match file.enclosing(node, (cst.Param, cst.AnnAssign, cst.Assign, cst.Arg, cst.IndentedBlock)):
        case cst.Param(name=name) | cst.AnnAssign(target=name) | cst.Arg(keyword=name):
            return last_name(name)
        case cst.Assign(targets=targets):
            return last_name(targets[0].target)
    return ""


SPELLINGS: Fact[list[Spelling]] = Fact(spellings_in, list[Spelling])
