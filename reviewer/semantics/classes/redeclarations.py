"""Names that a class's body declares twice, so that the first declaration is lost."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import libcst as cst

from reviewer.semantics.flow.names import own_reads, spelling
from reviewer.semantics.libraries.decorators import KEEP_THE_SIGNATURE
from reviewer.semantics.libraries.typing import ENUMS, canonical
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements

_REFUSE_A_REPEAT = {*ENUMS, "enum.Flag", "enum.IntFlag"}
_PLAIN_VALUES = (cst.SimpleString, cst.Integer, cst.Float, cst.Tuple, cst.UnaryOperation, cst.BinaryOperation)


class Redeclaration(NamedTuple):
    """`first` and `again` are the two names. A `member` is an enum's, which refuses the second."""

    owner: cst.ClassDef
    kind: Literal["member", "method", "field"]
    first: cst.Name
    again: cst.Name
    is_identical: bool


class _Declaration(NamedTuple):
    name: cst.Name
    statement: cst.CSTNode
    value: cst.BaseExpression | None = None


def redeclarations_in(file: PythonFile) -> Iterator[Redeclaration]:
    """Those that stand directly in a class's body, where no test chooses between them."""
    for owner in file.find(cst.ClassDef):
        by_name: dict[str, list[_Declaration]] = {}
        for one in filter(None, map(_declaration, statements(owner.body))):
            by_name.setdefault(one.name.value, []).append(one)
        by_name.pop("_", None)
        for first, again in (pair for same in by_name.values() for pair in pairwise(same)):
            is_identical = spelling(first.statement, file) == spelling(again.statement, file)
            if _is_member(first, owner, file) and again.value and "_ignore_" not in by_name:
                yield Redeclaration(owner, "member", first.name, again.name, is_identical)
            elif _replaces(first, again, owner, file) and not _is_used_between(first, again, file):
                kind: Literal["method", "field"] = "method" if type(again.statement) is cst.FunctionDef else "field"
                yield Redeclaration(owner, kind, first.name, again.name, is_identical)


def _declaration(statement: cst.CSTNode) -> _Declaration | None:
    match statement:
        case cst.FunctionDef(name=name):
            return _Declaration(name, statement)
        case cst.AnnAssign(target=cst.Name() as name, value=value) | cst.Assign(
            [cst.AssignTarget(cst.Name() as name)], value
        ):
            return _Declaration(name, statement, value)
    return None


def _is_member(one: _Declaration, owner: cst.ClassDef, file: PythonFile) -> bool:
    """Any other call may give a descriptor, which an enum does not count among its members."""
    is_auto = type(one.value) is cst.Call and file.name_of(one.value.func) == "enum.auto"
    is_plain = (is_auto or isinstance(one.value, _PLAIN_VALUES)) and not one.name.value.startswith("_")
    return is_plain and any(file.name_of(base.value) in _REFUSE_A_REPEAT for base in owner.bases)


def _replaces(first: _Declaration, again: _Declaration, owner: cst.ClassDef, file: PythonFile) -> bool:
    """An annotation and then a value are one declaration, and so are a field and the property that serves it."""
    if isinstance(first.statement, cst.FunctionDef) and isinstance(again.statement, cst.FunctionDef):
        # An overload, a setter or a dispatcher keeps both, and so may a metaclass.
        decorators = [one.decorator for one in (*first.statement.decorators, *again.statement.decorators)]
        names = (file.name_of(one.func if isinstance(one, cst.Call) else one) or "" for one in decorators)
        return not owner.keywords and KEEP_THE_SIGNATURE.issuperset(map(canonical, names))
    return type(first.statement) is type(again.statement) or bool(first.value and again.value)


def _is_used_between(first: _Declaration, again: _Declaration, file: PythonFile) -> bool:
    between = range(file.numbers(first.statement).stop, file.numbers(again.statement).stop)
    return any(file.order(read) in between for read in own_reads(first.name.value, first.statement, file))
