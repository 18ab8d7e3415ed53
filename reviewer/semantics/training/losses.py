"""Losses that take logits and are given probabilities."""

from collections.abc import Iterator

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.callers import values_with_callers
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.libraries.training import ACTIVATION_MODULES, KEEP_THE_VALUES, TAKE_LOGITS
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Unknown, Written, present
from reviewer.semantics.values.terms import UNKNOWN

_DEEPEST = 4
_LOSS_NAMES = [route.rpartition(".")[2].removesuffix("()") for route in TAKE_LOGITS]


def activated_twice(path: str, program: Program) -> Iterator[tuple[CallSite, str, Written]]:
    """Each call to such a loss, with the activation that it repeats and the call that has applied it already."""
    for site in program.tree.shared(Calls).sites(path) if program.tree.mentioning(_LOSS_NAMES, [path]) else ():
        if (given := site.term.argument(0, "input")) is None:
            continue
        losses = present(tuple(values_with_callers(site.term.parts[0], path, program)))
        own = {TAKE_LOGITS.get(one.name) if isinstance(one, Foreign) else None for one in losses}
        if len(own) == 1 and (activation := own.pop()):
            applied = list(_applied(activation, Written(given, path), program))
            if all(applied) and (first := next(iter(applied), None)):
                yield site, activation, first


def _applied(activation: str, tensor: Written, program: Program, depth: int = 0) -> Iterator[Written | None]:
    """For each thing that a tensor may be, the call that applied an activation to it, if one did."""
    for value in values_with_callers(tensor.term, tensor.path, program):
        call = value.origin if isinstance(value, Foreign | Unknown) else None
        callee = call.term.parts[0] if call and call.term.kind == "call" else UNKNOWN
        if call and callee.kind == "attribute" and callee.name in KEEP_THE_VALUES and depth < _DEEPEST:
            yield from _applied(activation, Written(callee.parts[0], call.path), program, depth + 1)
        else:
            by_a_module = isinstance(value, Foreign) and ACTIVATION_MODULES.get(value.name) == activation
            yield call if by_a_module or callee.name == activation else None
