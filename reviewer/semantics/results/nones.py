"""A result, or one value of it, that an implementation always gives as None, and the use that cannot take it."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.calls.callees import BoundCall
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.classes.overrides import is_picked_by_name, overrides_reached
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.claims import claims_about
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.flow.names import own_reads, variables_in
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.flow.uses import error_if_none, reads_of, target_given
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import Fate, result_of
from reviewer.semantics.results.mismatches import calls_waited_for
from reviewer.semantics.results.runs import is_certain, is_replaced, run_by
from reviewer.semantics.results.shapes import Shape, is_plain, shapes_of
from reviewer.semantics.values.terms import NONE, UNKNOWN
from reviewer.syntax.python.file import PythonFile

_DEEPEST = 2


class NoneGiven(NamedTuple):
    """`shape` is None or, with a `position`, has None there. It `is_certain` if the call can run nothing else."""

    shape: Shape
    position: int | None
    is_certain: bool


def nones_given(site: CallSite, fate: Fate, path: str, program: Program) -> Iterator[NoneGiven]:
    """For a result that is taken apart. A callee that is not overridden and gives only None is another rule's."""
    demands = [one for one in fate.demands if not one.each]
    calls = calls_waited_for(site, fate, path, program) if demands else []
    if len(calls) == 1:
        size = demands[0].size if fate.way == "other" and demands[0].kind == "unpack" else 0
        found = (_given(calls[0], position, program, 0) for position in (None, *range(size)))
        yield from (one for one in found if one and not is_replaced(calls[0], program))


def use_that_raises(call: cst.Call, position: int | None, file: PythonFile) -> tuple[cst.CSTNode, str] | None:
    """The first use of that value which no test protects, and what it raises."""
    result, _ = result_of(call, file)
    target = target_given(result, file)
    uses: list[cst.CSTNode] = [result]
    if position is not None:
        name = target.elements[position].value if isinstance(target, cst.Tuple | cst.List) else None
        reads = own_reads(name.value, name, file) if isinstance(name, cst.Name) else []
        uses = [one for one in reads if [binding.node for binding in reaching(one, file)] == [file.parent(result)]]
    elif isinstance(target, cst.Name):
        uses = list(reads_of(result, file, only=True))
    # A test of the receiver, or of another value of the result, may tell the implementations apart.
    related = variables_in(call.func, file) | {one.value for one in file.find(cst.Name, target or call.func)}
    for use in uses:
        tested = {name for one in conditions(use, file) for name in variables_in(one.test, file)}
        is_guarded = tested & related or (isinstance(use, cst.Name) and claims_about(use, file))
        if (error := error_if_none(use, file)) and not is_guarded:
            return None if expects(use, [error], file) else (use, error)
    return None


def _given(call: BoundCall, position: int | None, program: Program, depth: int) -> NoneGiven | None:
    function = call.reached.callee
    if call.reached.doubt or not is_plain(function, program):
        return None
    own, overrides = shapes_of(function, program, call.reached), list(overrides_reached(call, program))
    if _are_none(own, position):
        is_alone = position is not None and not overrides
        return NoneGiven(own[0], position, is_certain(call, program)) if is_alone else None
    for one in () if is_picked_by_name(call, program) else overrides:
        if _are_none(shapes := shapes_of(one.symbol, program), position) and is_plain(one.symbol, program):
            return NoneGiven(shapes[0], position, False)
    if position is None or len(own) != 1 or own[0].kind != "tuple" or depth >= _DEEPEST:
        return None
    handed_on = _handed_on(own[0], position, program, depth)
    return handed_on and handed_on._replace(position=position, is_certain=False)


def _handed_on(shape: Shape, position: int, program: Program, depth: int) -> NoneGiven | None:
    """A value of the tuple was itself unpacked from a call."""
    parts, path = shape.value.term.parts, shape.value.path
    if position >= len(parts) or parts[position].kind != "variable":
        return None
    if any(parts[position] in test.walk() for test, _ in shape.exit.tests):
        return None
    taken = program.bodies.summary(path).bindings.get(parts[position].text, UNKNOWN)
    if taken.kind != "subscript" or taken.parts[0].kind != "call" or not taken.parts[-1].text.isdecimal():
        return None
    caller = shape.function.definition.name if shape.function.definition else ""
    match run_by(CallSite(taken.parts[0], -1, caller, taken.parts[0].line), path, program, by_name=False):
        case [call]:
            return _given(call, int(taken.parts[-1].text), program, depth + 1)
    return None


def _are_none(shapes: list[Shape], position: int | None) -> bool:
    if position is None:
        return bool(shapes) and all(one.kind == "none" for one in shapes)
    values = (one.value.term.parts[position : position + 1] if one.kind == "tuple" else () for one in shapes)
    return bool(shapes) and all(one == (NONE,) for one in values)
