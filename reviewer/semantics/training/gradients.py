"""Optimiser steps after which nothing clears the gradients."""

from collections.abc import Iterator

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.callers import trail_end, values_with_callers
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.distributed.ranks import conventional_name
from reviewer.semantics.libraries.training import GIVEN_AN_OPTIMISER, OPTIMISER_NAMES, OPTIMISERS, SCHEDULERS
from reviewer.semantics.program import Program
from reviewer.semantics.training.loops import Loop, names_called, sites_in
from reviewer.semantics.values.kinds import Foreign, Value, present
from reviewer.semantics.values.terms import Term


def uncleared_steps(loops: list[Loop], path: str, program: Program) -> Iterator[tuple[CallSite, CallSite]]:
    """Each such step in a loop, with the `backward` that adds to the gradients on every pass."""
    sites = program.tree.shared(Calls).sites(path)
    backwards = [site for site in sites if _method(site) == "backward"]
    for step in (site for site in sites if backwards and _method(site) == "step"):
        around = (loop for loop in reversed(loops) if loop.symbol == step.symbol and loop.holds(step.term.line))
        pairs = ((loop, one) for loop in around for one in backwards if loop.holds(one.term.line))
        if (pair := next(pairs, None)) and _stays_uncleared(step, pair[0], path, program):
            yield step, pair[1]


def _stays_uncleared(step: CallSite, loop: Loop, path: str, program: Program) -> bool:
    # A gradient scaler is handed the optimiser.
    optimiser = step.term.argument(0) or step.term.parts[0].parts[0]
    values = present(tuple(values_with_callers(optimiser, path, program)))
    if loop.touches_gradients or not values or not all(map(_is_an_optimiser, values)):
        return False
    sites = sites_in(loop, path, program)
    others = (site.term for site in sites if _method(site) not in GIVEN_AN_OPTIMISER)
    is_handed_on = any(_passes(call, optimiser) for call in others)
    return not is_handed_on and "zero_grad" not in names_called(sites, path, program)


def _is_an_optimiser(value: Value) -> bool:
    if isinstance(value, Foreign):
        return value.name.startswith(OPTIMISERS) and not value.name.startswith(SCHEDULERS)
    end = trail_end(value)
    return end is not None and end.term.kind == "parameter" and conventional_name(end.term) in OPTIMISER_NAMES


def _passes(call: Term, value: Term) -> bool:
    return any(value in (one, *(one.parts if one.kind == "keyword" else ())) for one in call.parts[1:])


def _method(site: CallSite) -> str:
    callee = site.term.parts[0]
    return callee.text if callee.kind == "attribute" else ""
