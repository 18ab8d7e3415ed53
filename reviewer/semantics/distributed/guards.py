"""Tests that only some ranks pass."""

from collections.abc import Hashable
from typing import NamedTuple

from reviewer.semantics.distributed.ranks import Rank, Source, conventional_name, is_world_size, rank_of, sources_of
from reviewer.semantics.libraries.ranks import LEADER_DECORATORS, LEADER_FLAGS, SAY_IF_DISTRIBUTED, SIZE_NAMES, Scope
from reviewer.semantics.program import Program
from reviewer.semantics.values.arithmetic import COMPARISONS, computed, spelt_out, unknowns_in
from reviewer.semantics.values.kinds import Written
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words

_DEEPEST = 6
_RANKS_TRIED = range(4)
_EQUALITIES = ("==", "!=", "in", "not in")
_LEADER = tuple(rank == 0 for rank in _RANKS_TRIED)
_ZERO = Term("number", "0")
_BESIDE_A_PROCESS_RANK = frozenset({*SIZE_NAMES, "local_rank", "init_process_group", "get_rank"})


class RankGuard(NamedTuple):
    """`side` is equal for tests that let the same ranks through.

    It is not `sure` when another condition can let the rest in, or when what it tests may be no process's rank.
    """

    side: Hashable
    scope: Scope
    sure: bool = True


def guards_in(test: Term, holds: bool, path: str, program: Program, depth: int = 0) -> list[RankGuard]:
    """The rank tests that follow from a test's outcome, through flags, attributes and helpers."""
    if depth > _DEEPEST:
        return []
    if test.kind != "operation":
        return _of_a_value(test, holds, path, program, depth)
    if test.text == "not":
        return guards_in(test.parts[0], not holds, path, program, depth)
    if test.text == ("and" if holds else "or"):
        return [guard for part in test.parts for guard in guards_in(part, holds, path, program, depth)]
    if test.text in ("and", "or"):
        return _one_of([Written(part, path) for part in test.parts], holds, program, depth)
    guard = _compared(test, holds, path, program) if test.text in COMPARISONS else _truthy(test, holds, path, program)
    return [guard] if guard else []


def guard_of_decorator(decorator: Term) -> RankGuard | None:
    """That of a decorator such as `rank_zero_only`."""
    return RankGuard(_LEADER, "global") if conventional_name(decorator) in LEADER_DECORATORS else None


def asks_if_distributed(test: Term, path: str, program: Program, depth: int = 0) -> bool:
    """Whether a test only tells a job of several processes from a job of one."""
    if conventional_name(test) in SAY_IF_DISTRIBUTED:
        return True
    if depth > _DEEPEST:
        return False
    if test.kind == "operation":
        operands = test.parts if test.text in ("and", "or", "not") else unknowns_in(test)
        # A rank of -1 means that there is no job.
        is_unset = test.text in _EQUALITIES[:2] and Term("number", "-1") in test.parts
        return bool(operands) and all(
            rank_of(one, path, program)
            if is_unset
            else one != test and asks_if_distributed(one, path, program, depth + 1)
            for one in operands
        )
    sources = list(sources_of(test, path, program))
    return is_world_size(test, path, program) or (bool(sources) and all(_asks(one, program, depth) for one in sources))


def _asks(source: Source, program: Program, depth: int) -> bool:
    if source.origin.term.kind == "operation":
        return asks_if_distributed(source.origin.term, source.origin.path, program, depth + 1)
    return source.name in SAY_IF_DISTRIBUTED


def _of_a_value(test: Term, holds: bool, path: str, program: Program, depth: int) -> list[RankGuard]:
    if test.kind == "variable":
        # Its values would not tell `a or b` from a choice between the two.
        value = program.bodies.summary(path).bindings.get(test.text)
        if value and value.kind == "operation":
            return guards_in(value, holds, path, program, depth + 1)
    sources = list(sources_of(test, path, program))
    if any(one.origin.term.kind == "operation" for one in sources):
        return _one_of([one.origin for one in sources], holds, program, depth + 1)
    if scope := next((LEADER_FLAGS[one.name] for one in sources if one.name in LEADER_FLAGS), None):
        return [RankGuard(tuple(passes == holds for passes in _LEADER), scope)]
    guard = _truthy(test, holds, path, program)
    return [guard] if guard else []


def _one_of(tests: list[Written], holds: bool, program: Program, depth: int) -> list[RankGuard]:
    """`rank == 0 or other` is a rank test for as long as `other` is false."""
    found = [guards_in(one.term, holds, one.path, program, depth) for one in tests]
    if len({tuple(guard.side for guard in guards) for guards in found if guards}) != 1:
        return []
    others = (one for one, guards in zip(tests, found, strict=True) if not guards)
    is_sure = all(asks_if_distributed(one.term, one.path, program) for one in others)
    return [guard._replace(sure=guard.sure and is_sure) for guard in next(filter(None, found))]


def _truthy(value: Term, holds: bool, path: str, program: Program) -> RankGuard | None:
    rank = rank_of(value, path, program)
    return RankGuard(tuple(one != holds for one in _LEADER), rank.scope) if rank and not rank.weak else None


def _compared(test: Term, holds: bool, path: str, program: Program) -> RankGuard | None:
    if test.text in ("is", "is not") or any(one.kind == "constant" for one in test.parts):
        return None
    ranks = ((one, rank) for one in test.parts if (rank := rank_of(one, path, program)))
    if (found := next(ranks, None)) is None:
        return None
    (subject, rank), is_equality = found, test.text in _EQUALITIES
    other = test.parts[test.parts[0] == subject]
    if rank.weak and not (is_equality and (other == _ZERO or _ZERO in other.parts)):
        return None
    is_sure = not rank.weak or _is_a_process_s(rank, program)
    outcomes = [computed(test, {subject: number}) for number in _RANKS_TRIED]
    if other.kind == "string":
        outcomes = [computed(test, {subject: number, other: int(other.text != "0")}) for number in _RANKS_TRIED]
    if None not in outcomes:
        side = tuple(outcome == holds for outcome in outcomes)
        is_sure = is_sure and (is_equality or side[0] != side[1])
        return RankGuard(side, rank.scope, is_sure) if len(set(side)) > 1 else None
    if is_world_size(other, path, program):
        return None
    chosen = (test.text in ("==", "in", "<", "<=")) == holds
    is_one_rank = test.text in _EQUALITIES[:2] and not rank_of(other, path, program)
    return RankGuard((spelt_out(other, program.bodies.summary(path)), chosen), rank.scope, is_sure and is_one_rank)


def _is_a_process_s(rank: Rank, program: Program) -> bool:
    """A bare `rank` is, as a parameter or directly on an object in a file that deals with processes."""
    term, path = rank.origin.term, rank.origin.path
    if term.kind == "parameter":
        return True
    is_direct = bool(term.parts) and term.parts[0].kind not in ("attribute", "subscript")
    return is_direct and not _BESIDE_A_PROCESS_RANK.isdisjoint(program.tree.shared(Words).of(path))
