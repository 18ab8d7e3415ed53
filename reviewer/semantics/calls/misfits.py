"""Whether a call fails to fit what it calls, and how that is known: by resolution, history or vocabulary."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reviewer.semantics.calls import rivals
from reviewer.semantics.calls.binding import Misfit, arguments_of, bind
from reviewer.semantics.calls.callees import BoundCall, Calls
from reviewer.semantics.calls.decorators import relays_of
from reviewer.semantics.calls.functions import as_method, call_function
from reviewer.semantics.calls.namesakes import BY_NAME, Guesses
from reviewer.semantics.calls.reached import Reached, Target
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Written
from reviewer.semantics.values.terms import Term
from reviewer.semantics.vocabulary import Vocabulary, near_spelling
from reviewer.semantics.words import Words

Proof = Literal["certain", "likely", "possible", "history", "typo", "swallowed", "passed on"]
"""The first three are by resolution. A `swallowed` keyword is a typo that `**kwargs` takes, so nothing raises."""


class Hint(NamedTuple):
    """A function that a type checker says a call does not fit, perhaps as one of several that it may be."""

    function: Symbol
    is_one_of_several: bool


class Fault(NamedTuple):
    """`call.reached` is what the call does not fit. `through` took the arguments in `**kwargs` and passed them on."""

    call: BoundCall
    proof: Proof
    through: Reached | None = None

    @property
    def problems(self) -> Misfit:
        """What is wrong with the arguments."""
        return self.call.reached.binding.misfit


def fault_at(site: CallSite, path: str, hint: Hint | None, program: Program) -> Fault | None:
    """What is wrong with a call, by the best evidence that there is."""
    targets = program.tree.shared(Guesses).targets(site.term, path)
    calls = [BoundCall(path, site, one) for one in targets if isinstance(one, Reached)]
    fault = _by_resolution(calls, targets, program)
    if hint and (not fault or fault.proof == "possible"):
        fault = _by_hint(hint, site, path, calls, program) or fault
    if fault and fault.proof == "certain" and not hint and rivals.rests_on_an_annotation(fault.call):
        fault = fault if _by_history(calls, program) else fault._replace(proof="likely")
    if not fault or fault.proof == "possible":
        fault = _by_typo(calls, program) or _by_history(calls, program) or fault
    if not fault and len(targets) == len(calls) == 1:
        fault = _further_on(calls[0], program)
    return fault if fault and not rivals.is_patched(fault.call, program) else None


def _by_resolution(calls: list[BoundCall], targets: tuple[Target, ...], program: Program) -> Fault | None:
    failing = [one for one in calls if one.reached.binding.misfit]
    if not failing or len(calls) < len(targets) or any(one.reached.doubt for one in calls):
        return None
    if rivals.is_imported_by_a_guess(failing[0], program):
        return None
    if len(failing) == len(calls):
        return _against_rivals(calls, program)
    # A call may be meant for just some entries of a table, but hardly for just one version of a function.
    names = {(one.reached.callee.path, one.reached.name) for one in calls}
    is_redefined = len(names) == 1 < len({one.reached.callee for one in calls})
    return Fault(failing[0], "possible") if is_redefined else None


def _against_rivals(calls: list[BoundCall], program: Program) -> Fault:
    first = calls[0]
    doubts = (
        rivals.is_of_a_protocol,
        rivals.fits_in_a_subclass,
        rivals.is_built_by_an_override,
        rivals.is_a_swapped_part,
        rivals.may_be_a_namesake,
    )
    if any(holds(one, program) for one in calls for holds in doubts):
        return Fault(first, "possible")
    return Fault(first, "likely" if first.reached.doubt or rivals.is_reassigned(first, program) else "certain")


def _by_hint(hint: Hint, site: CallSite, path: str, calls: list[BoundCall], program: Program) -> Fault | None:
    """The type checker narrows types, and follows generics. What becomes of the arguments we know better."""
    own = [one for one in calls if one.reached.callee == hint.function and one.reached.doubt != BY_NAME]
    if not own and not any(isinstance(one, Class) for one in program.values(site.term.parts[0], path)):
        function, arguments = as_method(hint.function, program.evaluator), arguments_of(Written(site.term, path))
        own = [BoundCall(path, site, one) for one in call_function(function, arguments, program.evaluator)]
    if not own or not all(one.reached.binding.misfit for one in own) or rivals.is_imported_by_a_guess(own[0], program):
        return None
    return Fault(own[0], "possible") if hint.is_one_of_several else _against_rivals(own, program)


def _by_typo(calls: list[BoundCall], program: Program) -> Fault | None:
    """A keyword that occurs nowhere else cannot be right for whatever is called."""
    is_known = program.tree.shared(Vocabulary).occurs_elsewhere
    for call in calls:
        lines = range(call.site.term.line, call.site.end_line + 1)
        if not (
            typos := {one: to for one, to in typos_in(call.reached).items() if not is_known(one, call.path, lines)}
        ):
            continue
        mended = [one._replace(keyword=typos.get(one.keyword, one.keyword)) for one in call.reached.arguments]
        if not (call.reached.doubt and bind(call.reached.declared, mended).misfit):
            if call.reached.binding.misfit.unknown:
                return Fault(call, "typo")
            return Fault(_with_problems(call, Misfit(unknown=tuple(typos))), "swallowed")
    return None


def typos_in(reached: Reached) -> dict[str, str]:
    """For each stray keyword that is a typo away from a parameter that gets nothing: that parameter."""
    free = [one.name for one in reached.parameters if one.name not in reached.passed and "*" not in one.kind]
    strays = (one.keyword for one in reached.binding.rest if one.keyword and one.place is not None)
    return {one: near for one in strays if (near := near_spelling(one, free))}


def _by_history(calls: list[BoundCall], program: Program) -> Fault | None:
    """The call fitted a function that the change has altered, and now fits nothing that it may be."""
    change = program.tree.change
    if change is None or program.tree is not change.head or not all(one.reached.binding.misfit for one in calls):
        return None
    for call in calls:
        diff, definition = change.by_path.get(call.reached.callee.path), call.reached.definition
        outline = change.base.outline(diff.old_path) if diff and diff.old_path else None
        before = outline.get(definition.name) if outline else None
        is_comparable = before and before.kind == "function" and before.decorators == definition.decorators
        if before and is_comparable and not bind(before.parameters, call.reached.arguments).misfit:
            return None if rivals.fits_in_a_subclass(call, program) else Fault(call, "history")
    return None


def _further_on(call: BoundCall, program: Program) -> Fault | None:
    """The callee takes keywords in `**kwargs` and hands them to one function, which has no place for them."""
    reached = call.reached
    keywords = {one.keyword for one in reached.binding.rest if one.place is not None} - {""}
    if not keywords or reached.doubt or reached.binding.misfit:
        return None
    match list(_relayed(reached, program)):
        case [(site, (Reached(doubt="") as onward,))] if unknown := keywords.intersection(
            onward.binding.misfit.unknown
        ):
            if not rivals.fits_in_a_subclass(BoundCall(reached.callee.path, site, onward), program):
                further = _with_problems(call._replace(reached=onward), Misfit(unknown=tuple(sorted(unknown))))
                return None if rivals.is_overridden(reached, program) else Fault(further, "passed on", reached)
    return None


def _is_from_a_registry(callee: Term, path: str, program: Program) -> bool:
    """Whether a callee is looked up in a table that another file names, and so may add to."""
    table = callee.parts[0].name if callee.kind == "subscript" else ""
    return bool(table and program.tree.shared(Words).files_with(table) - {path})


def _relayed(reached: Reached, program: Program) -> Iterator[tuple[CallSite, tuple[Target, ...]]]:
    body, path = program.bodies.of_function(reached.callee), reached.callee.path
    for relay in relays_of(reached.callee, program.evaluator) if body else ():
        if body and relay.unpacks_kwargs and not _is_from_a_registry(relay.call.parts[0], path, program):
            arguments = relay.passes(reached.binding, body.parameters, path)
            site = CallSite(relay.call, -1, reached.definition.name, relay.call.line)
            yield site, program.tree.shared(Calls).given(relay.call.parts[0], path, arguments)


def _with_problems(call: BoundCall, problems: Misfit) -> BoundCall:
    return call._replace(reached=replace(call.reached, binding=call.reached.binding._replace(misfit=problems)))
