"""Losses that take logits and are given probabilities."""

from collections.abc import Iterator

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.callers import values_with_callers
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.libraries.training import ACTIVATION_MODULES, TAKE_LOGITS
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Unknown, Value, Written, present

_LOSS_NAMES = [route.rpartition(".")[2].removesuffix("()") for route in TAKE_LOGITS]


def activated_twice(path: str, program: Program) -> Iterator[tuple[CallSite, str, Written]]:
    """Each call to such a loss, with the activation that it repeats and the call that has applied it already."""
    for site in program.tree.shared(Calls).sites(path) if program.tree.mentioning(_LOSS_NAMES, [path]) else ():
        if (given := site.term.argument(0, "input")) is None:
            continue
        losses = present(tuple(values_with_callers(site.term.parts[0], path, program)))
        own = {TAKE_LOGITS.get(one.name) if isinstance(one, Foreign) else None for one in losses}
        if len(own) == 1 and (activation := own.pop()):
            applied = [_applied(activation, one) for one in values_with_callers(given, path, program)]
            if all(applied) and (first := next(iter(applied), None)):
                yield site, activation, first


def _applied(activation: str, value: Value) -> Written | None:
    call = value.origin if isinstance(value, Foreign | Unknown) else None
    if call is None or call.term.kind != "call":
        return None
    by_a_module = isinstance(value, Foreign) and ACTIVATION_MODULES.get(value.name) == activation
    return call if by_a_module or call.term.parts[0].name == activation else None
