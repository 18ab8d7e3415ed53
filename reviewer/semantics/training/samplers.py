"""Loops that go through the same shuffled order in every epoch."""

from collections.abc import Iterator

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.callers import values_with_callers
from reviewer.semantics.libraries.training import LOADERS, SAMPLERS
from reviewer.semantics.program import Program
from reviewer.semantics.training.loops import Loop, names_called, repeating, sites_in
from reviewer.semantics.values.kinds import Foreign, Written
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words

_TRUE = Term("constant", "True")
_RESEEDS = "set_epoch"


def unshuffled_epochs(loops: list[Loop], path: str, program: Program) -> Iterator[tuple[Loop, Written]]:
    """Each repeated loop over a loader whose distributed sampler is never told the epoch, with that sampler."""
    if not program.tree.shared(Words).files_with("DistributedSampler"):
        return
    for loop in loops:
        sampler = next(_samplers_behind(loop.walks, path, program), None)
        epochs = repeating(loop.symbol, loop.line, loops, path, program) if sampler else None
        if sampler and epochs and _is_meant_to_vary(sampler, loop, path, program):
            # An object's loader is within the reach of hooks and subclasses in any file.
            is_shared = loop.walks.kind == "attribute"
            places = program.tree.shared(Words).files_with(_RESEEDS) if is_shared else {path, sampler.path}
            called = names_called(sites_in(epochs, path, program), path, program)
            if _RESEEDS not in called and not any(_reseeds(one, program) for one in sorted(places)):
                yield loop, sampler


def _samplers_behind(loader: Term, path: str, program: Program) -> Iterator[Written]:
    for made in _built(loader, path, LOADERS, program):
        if sampler := made.term.argument(None, "sampler"):
            yield from _built(sampler, made.path, SAMPLERS, program)


def _built(term: Term, path: str, routes: frozenset[str], program: Program) -> Iterator[Written]:
    for value in values_with_callers(term, path, program):
        if isinstance(value, Foreign) and value.name in routes and value.origin and not value.declared:
            yield value.origin


def _is_meant_to_vary(sampler: Written, loop: Loop, path: str, program: Program) -> bool:
    """An evaluation often shuffles only because that is the default. A computed seed may change by itself."""
    call = sampler.term
    shuffle, seed = call.argument(3, "shuffle"), call.argument(4, "seed")
    if any(one.kind == "star" for one in call.parts) or (seed and seed.kind not in ("number", "attribute")):
        return False
    if shuffle:
        return program.values(shuffle, sampler.path) == (Written(_TRUE, sampler.path),)
    return "backward" in names_called(sites_in(loop, path, program), path, program)


def _reseeds(path: str, program: Program) -> bool:
    parts = (part for site in program.tree.shared(Calls).sites(path) for part in site.term.parts[0].walk())
    return any(part.text == _RESEEDS for part in parts)
