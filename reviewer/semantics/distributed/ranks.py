"""Whether a value is a process's rank, or the number of ranks.

That follows from where it comes from. Only where the trail ends do the frameworks' conventional names speak.
"""

from collections.abc import Iterator
from typing import NamedTuple

from reviewer.semantics.calls.binding import name_of
from reviewer.semantics.calls.callers import passed_for, trail_end
from reviewer.semantics.libraries.collectives import WORLD
from reviewer.semantics.libraries.ranks import (
    CONVERSIONS,
    RANK_NAMES,
    RANK_ROUTES,
    RANK_VARIABLES,
    READ_THE_ENVIRONMENT,
    SIZE_NAMES,
    SIZE_VARIABLES,
    Scope,
)
from reviewer.semantics.program import Program
from reviewer.semantics.values.arithmetic import spelt_out
from reviewer.semantics.values.kinds import Foreign, Value, Written, is_none
from reviewer.semantics.values.terms import UNKNOWN, Term

_DEEPEST = 4
_LITERALS = ("number", "constant", "string")


class Rank(NamedTuple):
    """`origin` is what shows that it is one. A `weak` one rests on the bare name `rank`, which LoRA has too."""

    scope: Scope
    origin: Written
    weak: bool = False


class Source(NamedTuple):
    """Where a value comes from: a library's `route`, the environment's `variable`, or else just `origin`.

    `name` is its conventional spelling.
    """

    origin: Written
    name: str = ""
    route: str = ""
    variable: str = ""


def sources_of(term: Term, path: str, program: Program, depth: int = 0) -> Iterator[Source]:
    """Those of a value, past conversions such as `int`, and less the literals that stand in outside a job."""
    for value in program.values(term, path):
        if isinstance(value, Foreign) and value.name in CONVERSIONS and not value.declared and value.origin:
            inner = value.origin.term.argument(0) if depth < _DEEPEST else None
            yield from sources_of(inner or UNKNOWN, value.origin.path, program, depth + 1)
        elif not (isinstance(value, Written) and value.term.kind in _LITERALS):
            yield _source(value, Written(term, path), program)


def rank_of(term: Term, path: str, program: Program, depth: int = 0) -> Rank | None:
    """The kind of rank that a term gives. It is `unknown` if the term may be something else too."""
    ranks = [_rank(source, Written(term, path), program, depth) for source in sources_of(term, path, program)]
    first = min(filter(None, ranks), key=lambda rank: rank.weak, default=None)
    is_agreed = first and all(rank and rank.scope == first.scope for rank in ranks)
    return first if is_agreed or not first else first._replace(scope="unknown")


def is_world_size(term: Term, path: str, program: Program) -> bool:
    """Whether a term may give the number of ranks in the job or in a group."""
    sources = sources_of(term, path, program)
    return any(one.variable in SIZE_VARIABLES or one.name.removeprefix("get_") in SIZE_NAMES for one in sources)


def is_the_world(group: Term, path: str, program: Program) -> bool:
    """Whether what is passed as a process group stands for all ranks."""
    values = program.values(group, path)
    return all(is_none(one) or (isinstance(one, Foreign) and one.name.endswith(WORLD)) for one in values)


def conventional_name(term: Term) -> str:
    """The name of a parameter, attribute, key or accessor, as the tables spell it. A variable's says nothing."""
    name = name_of(term) or (term.parts[0].name if term.kind == "call" else "")
    return "" if term.kind in ("variable", "either") else name.strip("_").lower()


def _source(value: Value, use: Written, program: Program) -> Source:
    if isinstance(value, Foreign) and not value.declared:
        origin = value.origin or use
        if value.name in READ_THE_ENVIRONMENT:
            match program.values(origin.term.parts[1], origin.path) if origin.term.parts[1:] else ():
                case (Written(term=key),):
                    return Source(origin, variable=key.text)
        name = conventional_name(origin.term) if value.origin else ""
        return Source(origin, name or value.name.rpartition(".")[2].strip("_").lower(), value.name)
    if isinstance(value, Written):
        return Source(value)
    end = trail_end(value)
    # An annotation, such as a field's `int`, says no more than the name that it is given.
    is_named = end and end.term.kind in ("parameter", "attribute", "call", "subscript") and conventional_name(end.term)
    if end and is_named:
        return Source(end, conventional_name(end.term))
    written = spelt_out(use.term, program.bodies.summary(use.path)) if use.term.kind == "variable" else use.term
    return Source(use, conventional_name(written))


def _rank(source: Source, use: Written, program: Program, depth: int) -> Rank | None:
    term, path = source.origin.term, source.origin.path
    if scope := RANK_VARIABLES.get(source.variable) or RANK_ROUTES.get(source.route):
        return Rank(scope, source.origin)
    if term.kind == "operation" and term.text in ("%", "//") and depth < _DEEPEST:
        whole = rank_of(term.parts[0], path, program, depth + 1)
        return whole and whole._replace(scope="group")
    if term.kind == "parameter" and path == use.path and depth < _DEEPEST - 2:
        passed = [rank_of(one.term, path, program, depth + 1) for one in passed_for(term, path, program)]
        if known := [rank for rank in passed if rank and not rank.weak]:
            return min(known, key=lambda rank: rank.scope != "global")
    if (scope := RANK_NAMES.get(source.name) or RANK_NAMES.get(source.name.removeprefix("get_"))) is None:
        return None
    if term.kind != "call":
        return Rank(scope, source.origin, weak=scope == "unknown")
    # A process group's own accessor is `rank()`.
    is_in_a_group = scope == "unknown" or (scope == "global" and _is_given_a_group(source.origin, use, program))
    return Rank("group" if is_in_a_group else scope, source.origin, weak=scope == "unknown")


def _is_given_a_group(call: Written, use: Written, program: Program) -> bool:
    groups = [one.parts[0] if one.kind == "keyword" else one for one in call.term.parts[1:]]
    if all(is_the_world(group, call.path, program) for group in groups):
        return False
    # A helper that hands on its optional group, and is called without one.
    outer = spelt_out(use.term, program.bodies.summary(use.path))
    is_handed_on = all(any(one.kind == "parameter" for one in group.walk()) for group in groups)
    return not (is_handed_on and outer.kind == "call" and not outer.parts[1:])
