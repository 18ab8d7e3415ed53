"""What becomes of a value: where it is handed on, and what is done with it there."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.claims import claims_about, compared_with_none
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.flow.names import is_target, last_name, own_reads
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.libraries.operands import EXPECT_NONE, REFUSE_NONE, REFUSE_NONE_SECOND
from reviewer.syntax.python.file import PythonFile

_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
_HANDING_ON = (cst.Await, cst.IfExp, cst.BooleanOperation, cst.Element, cst.Tuple, cst.List, cst.ListComp)


class Need(NamedTuple):
    """What code does with a result. It `is_used` unless it is only stored, tested for None or returned in turn.

    `error` is what a None raises, at `line`.
    """

    is_used: bool
    error: str = ""
    line: int = 0


def call_given(value: cst.CSTNode, file: PythonFile) -> cst.Call | None:
    """The call to which a value is an argument."""
    argument = file.parent(value)
    call = file.parent(argument) if type(argument) is cst.Arg else None
    return call if type(call) is cst.Call else None


def target_given(value: cst.CSTNode, file: PythonFile) -> cst.BaseExpression | None:
    """What a value is assigned to."""
    match statement := file.parent(value):
        case cst.Assign() if statement.value is value:
            return statement.targets[0].target
        case cst.AnnAssign() if statement.value is value:
            return statement.target
    return None


def reads_of(value: cst.CSTNode, file: PythonFile, only: bool = False) -> Iterator[cst.Name]:
    """For a value that is assigned to a variable: the reads that may see it or, with `only`, can see nothing else."""
    if type(target := target_given(value, file)) is cst.Name:
        for read in own_reads(target.value, target, file):
            sees_it = [binding.value is value for binding in reaching(read, file)]
            if all(sees_it) if only else any(sees_it):
                yield read


def error_if_none(use: cst.CSTNode, file: PythonFile) -> str:
    """The exception that the code around an expression raises if it is None. Empty if it can take a None."""
    parent = file.parent(use)
    if isinstance(parent, cst.Attribute):
        return "" if hasattr(None, parent.attr.value) else "AttributeError"
    return "TypeError" if _needs_a_value(use, parent, file) else ""


def _needs_a_value(use: cst.CSTNode, parent: cst.CSTNode | None, file: PythonFile) -> bool:
    match parent:
        case cst.AugAssign():
            return not isinstance(parent.operator, cst.ModuloAssign)
        case cst.Subscript() | cst.Call() | cst.Await() | cst.StarredDictElement():
            return True
        case cst.For() | cst.CompFor():
            return parent.iter is use
        case cst.WithItem():
            return parent.item is use
        case cst.StarredElement():
            return not is_target(use, file)
        case cst.Assign():
            return any(isinstance(one.target, cst.Tuple | cst.List) for one in parent.targets)
        case cst.UnaryOperation():
            return not isinstance(parent.operator, cst.Not)
        case cst.BinaryOperation():
            # Text can be formatted with None, and a type can be joined with it.
            return not isinstance(parent.operator, cst.Modulo | cst.BitOr)
        case cst.Comparison():
            return isinstance(parent.comparisons[0].operator, _ORDERINGS)
        case cst.ComparisonTarget():
            return isinstance(parent.operator, (*_ORDERINGS, cst.In, cst.NotIn))
        case cst.Arg(keyword=None) if call := call_given(use, file):
            refusing = zip(call.args, (REFUSE_NONE, REFUSE_NONE_SECOND), strict=False)
            return bool(parent.star) or any(
                parent is one and file.name_of(call.func) in names for one, names in refusing
            )
    return False


def results_taken(file: PythonFile) -> dict[int, bool]:
    """By number among the file's calls, those whose result is not dropped: False if it is only returned in turn."""
    takers = enumerate(type(file.parent(_outermost(call, file))) for call in file.find(cst.Call))
    return {number: taker is not cst.Return for number, taker in takers if taker not in (cst.Expr, cst.Lambda)}


RESULTS_TAKEN: Fact[dict[int, bool]] = Fact(results_taken, dict[int, bool])


def need_for(call: cst.Call, is_async: bool, file: PythonFile) -> Need | None:
    """What is done with the result of one of the `results_taken`. None where the code allows for a failure."""
    result = file.parent(call) if is_async else call
    if is_async and not isinstance(result, cst.Await):
        return Need(is_used=False) if target_given(call, file) else None
    assert result
    is_named = isinstance(target_given(result, file), cst.Name)
    uses = list(reads_of(result, file, only=True)) if is_named else [result]
    for use in uses:
        is_guarded = isinstance(use, cst.Name) and any(not one.holds or one.classes for one in claims_about(use, file))
        if (error := error_if_none(use, file)) and not is_guarded:
            return None if expects(use, [error], file) else Need(True, error, file.line(use))
    is_tested = any(compared_with_none(file.parent(use) or use) for use in uses)
    return Need(is_used=not is_tested and any(_is_put_to_use(use, file) for use in uses))


def _is_put_to_use(value: cst.CSTNode, file: PythonFile) -> bool:
    value = _outermost(value, file)
    call = call_given(value, file)
    is_passed_up = isinstance(file.parent(value), cst.Return | cst.Yield | cst.Expr)
    return not is_passed_up and not (call and last_name(call.func) in EXPECT_NONE)


def _outermost(value: cst.CSTNode, file: PythonFile) -> cst.CSTNode:
    """The expression whose fate a value shares."""
    while type(outer := file.parent(value)) in _HANDING_ON and outer and getattr(outer, "test", None) is not value:
        value = outer
    return value
