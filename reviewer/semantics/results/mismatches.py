"""Whether a result fails its caller, and how that is known: by resolution, by its namesakes or by history."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from reviewer.semantics.calls.callees import BoundCall
from reviewer.semantics.calls.namesakes import BY_NAME
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.classes.overrides import is_picked_by_name, overrides_reached
from reviewer.semantics.history import at_base, change_behind, is_untouched
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import Demand, Fate
from reviewer.semantics.results.runs import is_certain, is_replaced, run_by
from reviewer.semantics.results.shapes import Shape, gives, is_plain, shapes_of
from reviewer.semantics.values.terms import UNKNOWN

Proof = Literal["certain", "likely", "history", "override", "one path"]


class Mismatch(NamedTuple):
    """`shape` is what `callee` gives. There is no `demand` where a caller takes a new tuple for the value in it."""

    callee: Symbol
    shape: Shape
    demand: Demand | None
    proof: Proof
    doubt: str = ""


class _Giver(NamedTuple):
    function: Symbol
    shapes: list[Shape]

    def fails(self, demand: Demand) -> Shape | None:
        """A shape that shows it, if all that the function gives fails. Giving only None is another rule's."""
        failing = [one for one in self.shapes if one.error(demand)]
        shown = next((one for one in failing if one.kind != "none"), None)
        return shown if len(failing) == len(self.shapes) else None


def mismatch_at(site: CallSite, fate: Fate, path: str, program: Program) -> Mismatch | None:
    """The first thing that is wrong with the use of a call's result, by the best evidence that there is."""
    if not fate.demands and not (fate.way in ("named", "passed") and change_behind(program.tree)):
        return None
    calls = calls_waited_for(site, fate, path, program)
    if not calls:
        return None
    each = gives(calls[0].reached.callee, program)[1]
    found = (_against(one, calls, program) for one in fate.demands if one.each == each)
    mismatch = next(filter(None, found), None) or (None if each else _grown(calls, program))
    return mismatch if mismatch and not is_replaced(calls[0], program) else None


def calls_waited_for(site: CallSite, fate: Fate, path: str, program: Program) -> list[BoundCall]:
    """What a call runs, if the caller waits for its result just as it has to."""
    calls = run_by(site, path, program)
    ways = {gives(one.reached.callee, program) for one in calls}
    if site.term.parts[0].name == "remote":
        return calls if fate.wait and {each for _, each in ways} == {""} else []
    is_right = len(ways) == 1 and fate.wait == ("await" if ways.pop()[0] else "")
    return calls if is_right else []


def _against(demand: Demand, calls: list[BoundCall], program: Program) -> Mismatch | None:
    givers = [_Giver(one.reached.callee, shapes_of(one.reached.callee, program, one.reached)) for one in calls]
    givers = [one for one in givers if one.shapes]
    failing = [(one.function, shape) for one in givers if (shape := one.fails(demand))]
    doubt = next((one.reached.doubt for one in calls if one.reached.doubt), "")
    # Overrides are costly to find, so they are only sought where a shape is taken apart or already fails.
    is_sought = (failing or demand.kind == "unpack") and doubt != BY_NAME
    overrides = list(_overrides(calls, program)) if is_sought else []
    is_trusted = doubt in ("", BY_NAME) and all(is_plain(one.function, program) for one in givers)
    if is_trusted and failing and len(failing) == len(givers) and all(one.fails(demand) for one in overrides):
        is_declared = any(shape.declared for one in givers for shape in one.shapes)
        # An array on the right of an operator takes a tuple.
        is_sure = not is_declared and demand.kind != "arithmetic" and all(is_certain(one, program) for one in calls)
        # Libraries' objects have attributes and keys of every name, so a name alone proves only a count.
        if not doubt or demand.kind in ("unpack", "unpack some"):
            return Mismatch(*failing[0], demand, "certain" if is_sure else "likely", doubt)
    if doubt != BY_NAME or len(calls) == 1 or len(failing) == len(givers):
        for call in calls:
            if shape := _by_history(demand, call, program):
                return Mismatch(call.reached.callee, shape, demand, "history", doubt)
    if doubt or failing:
        return None
    for one in () if is_picked_by_name(calls[0], program) else overrides:
        if (shape := one.fails(demand)) and is_plain(one.function, program) and not shape.declared:
            return Mismatch(one.function, shape, demand, "override")
    return _on_one_path(demand, givers[0], program) if len(givers) == 1 and is_trusted else None


def _overrides(calls: list[BoundCall], program: Program) -> Iterator[_Giver]:
    for call in calls:
        for one in overrides_reached(call, program):
            if shapes := shapes_of(one.symbol, program):
                yield _Giver(one.symbol, shapes)


def _sides(call: BoundCall, line: int, program: Program) -> tuple[list[Shape], list[Shape]] | None:
    """A callee's shapes before and after a change that left the call, and the lines up to `line`, alone."""
    change, function = change_behind(program.tree), call.reached.callee
    first, last = min(line, call.site.term.line), max(line, call.site.end_line)
    if change is None or not is_untouched(call.path, first, last, change):
        return None
    before = at_base(function, change)
    if (
        before is None
        or before.definition is None
        or before.definition.decorators != call.reached.definition.decorators
    ):
        return None
    return shapes_of(before, change.base.shared(Program)), shapes_of(function, program)


def _by_history(demand: Demand, call: BoundCall, program: Program) -> Shape | None:
    """A shape that met the demand has given way to one that does not, or to one of its own values."""
    change, function = change_behind(program.tree), call.reached.callee
    possible = shapes_of(function, program, call.reached)
    is_worth_asking = any(one.error(demand) for one in possible) or (change and function.path in change.by_path)
    if not is_worth_asking or not (sides := _sides(call, demand.line, program)):
        return None
    if any(one.kind != "unknown" and not one.error(demand) for one in possible):
        return None
    before, after = ([one for one in side if not one.error(demand)] for side in sides)
    old = {one.outline for one in sides[0]}
    new = (one for one in possible if one.error(demand) and one.kind != "none" and one.outline not in old)
    if len(after) < len(before):
        return next(new, None)
    parts = {part.name for one in before if one.kind == "tuple" for part in one.value.term.parts} - {""}
    is_shrunk = demand.kind == "unpack" and all(one.kind == "tuple" for one in before)
    return next((one for one in possible if is_shrunk and one.kind == "unknown" and one.exit.value.name in parts), None)


def _grown(calls: list[BoundCall], program: Program) -> Mismatch | None:
    """The value that was returned is now one of a tuple, and the calling function is as it was."""
    call, change = calls[0], change_behind(program.tree)
    if change is None or len(calls) > 1 or call.reached.callee.path not in change.by_path:
        return None
    outline = program.tree.outline(call.path)
    around = outline.around(call.site.term.line)[-1:] if outline else []
    if not all(is_untouched(call.path, one.line, one.end_line, change) for one in around):
        return None
    sides, after = _sides(call, call.site.term.line, program), shapes_of(call.reached.callee, program, call.reached)
    if not sides or not after or any(one.kind in ("tuple", "named tuple") for one in sides[0]):
        return None
    old = {one.exit.value.name for one in sides[0]} - {""}
    if all(one.kind == "tuple" and old & {part.name for part in one.value.term.parts} for one in after):
        return Mismatch(call.reached.callee, after[0], None, "history", call.reached.doubt)
    return None


def _on_one_path(demand: Demand, giver: _Giver, program: Program) -> Mismatch | None:
    """Some tuples fit and one does not, and it is the data that chooses between them, not an option."""
    tuples = [one for one in giver.shapes if one.kind == "tuple"]
    odd = [one for one in tuples if one.error(demand)]
    if demand.kind != "unpack" or not 0 < len(odd) < len(tuples) or any(one.function != giver.function for one in odd):
        return None
    sizes = {(one.exit, one.size) for one in tuples}
    if len(sizes) > len({one.exit for one in tuples}):
        return None
    shape = next((one for one in odd if one.exit.tests and not _rests_on_an_option(one, program)), None)
    return Mismatch(giver.function, shape, demand, "one path") if shape else None


def _rests_on_an_option(shape: Shape, program: Program) -> bool:
    path = shape.function.path
    bindings = program.bodies.summary(path).bindings
    for test, _ in shape.exit.tests:
        for term in bindings.get(test.text, UNKNOWN).walk() if test.kind == "variable" else test.walk():
            annotation, default = (
                program.bodies.declaration(term, path) if term.kind == "parameter" else (UNKNOWN, UNKNOWN)
            )
            is_setting = term.kind in ("self", "cls", "string") or term.name == "isinstance"
            if is_setting or default != UNKNOWN or annotation.name == "bool":
                return True
        if test.kind == "attribute" or (test.kind == "parameter" and dict(shape.exit.tests)[test]):
            return True
    return False
