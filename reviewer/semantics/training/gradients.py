"""Optimiser steps after which nothing clears the gradients."""

from collections.abc import Iterator

from reviewer.semantics.calls.binding import name_of
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.callers import values_with_callers
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.libraries.training import GIVEN_AN_OPTIMISER, OPTIMISER_NAMES, OPTIMISERS, SCHEDULERS
from reviewer.semantics.program import Program
from reviewer.semantics.training.loops import Loop, names_called, repeating, sites_in
from reviewer.semantics.values.kinds import Foreign, Unknown, present
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words


def uncleared_steps(loops: list[Loop], path: str, program: Program) -> Iterator[tuple[CallSite, CallSite]]:
    """Each such step in a loop, with the `backward` that adds to the gradients on every pass."""
    sites = program.tree.shared(Calls).sites(path)
    backwards = [site for site in sites if _method(site) == "backward"]
    for step in (site for site in sites if backwards and _method(site) == "step"):
        if (found := _pass_of(step, backwards, loops, path, program)) and _stays_uncleared(
            step, found[0], path, program
        ):
            yield step, found[1]


def _pass_of(
    step: CallSite, backwards: list[CallSite], loops: list[Loop], path: str, program: Program
) -> tuple[list[CallSite], CallSite] | None:
    """The calls of the loop that repeats a step with a `backward`, and that one. None if it handles `.grad` itself."""
    beside = [one for one in backwards if one.symbol == step.symbol]
    for loop in (one for one in reversed(loops) if one.symbol == step.symbol and one.holds(step.term.line)):
        if backward := next((one for one in beside if loop.holds(one.term.line)), None):
            return None if loop.touches_gradients else (sites_in(loop, path, program), backward)
    outer = repeating(step.symbol, 0, loops, path, program)
    if not (outer and beside) or "grad" in program.tree.shared(Words).of(path):
        return None
    own = (site for site in program.tree.shared(Calls).sites(path) if site.symbol == step.symbol)
    return [*own, *sites_in(outer, path, program)], beside[0]


def _stays_uncleared(step: CallSite, sites: list[CallSite], path: str, program: Program) -> bool:
    # A gradient scaler is handed the optimiser.
    optimiser = step.term.argument(0) or step.term.parts[0].parts[0]
    if not _is_an_optimiser(optimiser, path, program):
        return False
    others = (site.term for site in sites if _method(site) not in GIVEN_AN_OPTIMISER)
    calls = program.tree.shared(Calls)
    goes_out_of_sight = any(_passes(call, optimiser) and not calls.reached(call, path) for call in others)
    homes = {one.callee.path for site in sites for one in calls.reached(site.term, path)}
    is_cleared_by_hand = any("grad" in program.bodies.summary(home).set_on_others for home in homes)
    return not (goes_out_of_sight or is_cleared_by_hand) and "zero_grad" not in names_called(sites, path, program)


def _is_an_optimiser(term: Term, path: str, program: Program) -> bool:
    """One of PyTorch's or, where a factory or a framework's `prepare` hides its class, one that is called so."""
    values = present(tuple(values_with_callers(term, path, program)))
    routes = [one.name for one in values if isinstance(one, Foreign)]
    is_torch_s = any(one.startswith(OPTIMISERS) and not one.startswith(SCHEDULERS) for one in routes)
    return all(isinstance(one, Foreign | Unknown) for one in values) and (
        is_torch_s or name_of(term) in OPTIMISER_NAMES
    )


def _passes(call: Term, value: Term) -> bool:
    return any(value in (one, *(one.parts if one.kind == "keyword" else ())) for one in call.parts[1:])


def _method(site: CallSite) -> str:
    callee = site.term.parts[0]
    return callee.text if callee.kind == "attribute" else ""
