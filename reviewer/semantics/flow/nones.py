"""Uses that raise on None, and that nothing guards although their function shows that a None can get there."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from reviewer.semantics.flow.branches import conditions, exclusive
from reviewer.semantics.flow.claims import changes_of, claims_about, claims_of, compared_with_none
from reviewer.semantics.flow.exits import frame_of, own_exits
from reviewer.semantics.flow.expected import expects, is_type_ignored
from reviewer.semantics.flow.graph import Condition
from reviewer.semantics.flow.names import own_reads
from reviewer.semantics.flow.places import Place, uses_of
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.flow.sequence import JUMPS, follows
from reviewer.semantics.flow.uses import error_if_none
from reviewer.semantics.libraries.operands import GIVE_NONE_FOR_A_MISS
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name
from reviewer.syntax.python.scopes import Binding

_CATCH_ALL = ("Exception", "BaseException")
_IGNORE_CODES = "union|optional|attr|index|operator|arg|misc|call|iter|subscript"
# Each sign is held against each use of its place.
_MOST_SIGNS = 60


class Unguarded(NamedTuple):
    """A `use` that raises `error` on None. `sign` is the test that allows for None, or the None that is assigned."""

    use: cst.BaseExpression
    error: str
    sign: cst.CSTNode
    kind: Literal["test", "value"]


def unguarded_uses(function: cst.FunctionDef, file: PythonFile) -> Iterator[Unguarded]:
    """For each place, the first use that runs whenever such a sign has, with nothing between that may set it."""
    done: set[Place] = set()
    signs: list[tuple[Place, cst.CSTNode, Literal["test", "value"]]] = [
        *_tests(function, file),
        *_nones(function, file),
    ]
    for place, sign, kind in signs[:_MOST_SIGNS]:
        for use in () if place in done else uses_of(place, function.body, file):
            if frame_of(use, file) is not function or not (error := _unguarded_error(use, file)):
                continue
            if file.scopes.scope_of(sign) is not function or _is_a_loop_variable(place[0], use, file):
                continue
            # If an earlier use got by, the test is only needless.
            if kind == "test" and follows(sign, use, file, JUMPS) and not _may_change(place, use, sign, file):
                break
            if follows(use, sign, file) and not _may_change(place, sign, use, file):
                done.add(place)
                yield Unguarded(use, error, sign, kind)
                break


def needed_parameters(function: cst.FunctionDef, file: PythonFile) -> Iterator[tuple[cst.Param, cst.Name, str]]:
    """The parameters for which every call raises if it gives None, each with the use and its error."""
    if any(isinstance(one, cst.Yield) for one in own_exits(function, file)):
        return
    for param in (*function.params.posonly_params, *function.params.params, *function.params.kwonly_params):
        for use in own_reads(param.name.value, function.body, file):
            # The cheaper tests come first.
            if not error_if_none(use, file) or frame_of(use, file) is not function:
                continue
            if any(not one.early for one in conditions(use, file)):
                continue
            is_as_given = [one.node for one in reaching(use, file)] == [param]
            if is_as_given and follows(use, function.params, file, JUMPS) and (error := _unguarded_error(use, file)):
                yield param, use, error
                break


def none_test_after(use: cst.Name, function: cst.FunctionDef, file: PythonFile) -> cst.CSTNode | None:
    """A later test of the same value for None, which comes too late for this use."""
    for read in own_reads(use.value, use, file):
        test = file.parent(read)
        is_later = file.order(read) > file.order(use) and frame_of(read, file) is function
        if is_later and test and compared_with_none(test) and reaching(read, file) == reaching(use, file):
            return None if file.enclosing(read, cst.Assert) else test
    return None


def _unguarded_error(use: cst.BaseExpression, file: PythonFile) -> str:
    if not (error := error_if_none(use, file)) or claims_about(use, file) or expects(use, [error, *_CATCH_ALL], file):
        return ""
    return "" if is_type_ignored(file.line(use), file.line(use), _IGNORE_CODES, file) else error


def _is_a_loop_variable(name: str, use: cst.CSTNode, file: PythonFile) -> bool:
    return any(isinstance(one.node, cst.CompFor) for one in file.scopes.lookup(name, use))


def _may_change(place: Place, start: cst.CSTNode, end: cst.CSTNode, file: PythonFile) -> bool:
    """A change counts from the end of its node, so the assignment around a test follows that test."""
    after, before = file.numbers(start).stop, file.order(end)
    changes = (one for one in changes_of(place, end, file) if after <= file.numbers(one).stop <= before)
    own = start if dotted_name(start) != "None" else None
    return any(
        not exclusive(one, start, file) and (own is not None or not file.contains(one, start)) for one in changes
    )


def _tests(function: cst.FunctionDef, file: PythonFile) -> Iterator[tuple[Place, cst.CSTNode, Literal["test"]]]:
    """A test of truth counts only for a variable that is given None, since it also keeps out what is empty."""
    owners: list[cst.If | cst.IfExp] = file.find((cst.If, cst.IfExp), function.body)
    for owner in (one for one in owners if frame_of(one, file) is function):
        for claim in (one for holds in (True, False) for one in claims_of(Condition(owner.test, holds, owner), file)):
            test = claim.test
            bindings = reaching(test, file) if isinstance(test, cst.Name) else []
            is_about_none = compared_with_none(test) or any(_may_give_none(one, file) for one in bindings)
            if is_about_none and not claim.holds and file.contains(owner.test, test):
                yield claim.place, test, "test"


def _nones(function: cst.FunctionDef, file: PythonFile) -> Iterator[tuple[Place, cst.CSTNode, Literal["value"]]]:
    for name, bindings in file.scopes.bound_in(function).items():
        own = all(type(one.node) is cst.Param or frame_of(one.node, file) is function for one in bindings)
        for binding in bindings if own else ():
            value = binding.value if isinstance(binding.node, cst.Assign | cst.AnnAssign) else None
            arms = [value.body, value.orelse] if isinstance(value, cst.IfExp) else [value]
            yield from (((name,), arm, "value") for arm in arms if arm and dotted_name(arm) == "None")


def _may_give_none(binding: Binding, file: PythonFile) -> bool:
    value = binding.node.default if isinstance(binding.node, cst.Param) else binding.value
    if not isinstance(value, cst.Call):
        return dotted_name(value) == "None"
    name = value.func.attr.value if isinstance(value.func, cst.Attribute) else dotted_name(value.func)
    if (keys := GIVE_NONE_FOR_A_MISS.get(name or "")) is None:
        return False
    return [dotted_name(one.value) for one in value.args[keys:]] in ([], ["None"]) and len(value.args) >= keys
