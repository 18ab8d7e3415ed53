"""Quotients that cut data into equal parts and leave the remainder out."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.callers import passed_for, trail_end
from reviewer.semantics.distributed.ranks import is_world_size, rank_of
from reviewer.semantics.divisions.cuts import Cuts, Place
from reviewer.semantics.divisions.remainders import CAREFUL_FUNCTIONS
from reviewer.semantics.libraries.sizes import KEEP_THE_NUMBER, MEASURE
from reviewer.semantics.program import Program
from reviewer.semantics.values.arithmetic import spelt_out, unknowns_in
from reviewer.semantics.values.kinds import Foreign, Written
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.semantics.words import Words

_CALLED_BY_NO_NAME = ("forward", "__call__")
_CALLERS_UP = 2
_MOST_CALLERS = 40
_MOST_STEPS = 200


class LossySplit(NamedTuple):
    """A division, and the bounds that are multiples of it.

    It is `certain` if a measured length is cut, each rank or caller takes one part, and no caller minds the rest.
    """

    division: Place
    bounds: Place
    certain: bool


def lossy_splits(cuts: Cuts, path: str, program: Program) -> Iterator[LossySplit]:
    """Those among a file's cuts, one for each division."""
    return _Splits(cuts, path, program).all()


class _Splits:
    def __init__(self, cuts: Cuts, path: str, program: Program) -> None:
        self._cuts = cuts
        self._path = path
        self._program = program
        self._summary = program.bodies.summary(path)
        self._quotients = {one.term for one in cuts.divisions}
        self._calls = program.tree.shared(Calls)
        self._operations = cache(self._operations_behind)

    def all(self) -> Iterator[LossySplit]:
        seen = set()
        for bounds in self._cuts.bounds:
            for quotient, index in self._multiples(bounds.term, set()):
                alike = [one for one in self._cuts.divisions if one.term == quotient]
                division = next((one for one in reversed(alike) if one.line <= bounds.line), alike[0])
                if division not in seen and self._divides_data(quotient) and not self._is_minded(division, bounds):
                    seen.add(division)
                    yield LossySplit(division, bounds, self._is_certain(division, index, bounds))
                    break

    def _multiples(self, term: Term, seen: set[Term]) -> Iterator[tuple[Term, Term]]:
        """Each quotient of which a term holds a multiple, with the factor. A running total's is unknown."""
        for operation in self._operations(term, True):
            if operation in seen or len(seen) > _MOST_STEPS or operation.text not in ("+", "-", "*"):
                continue
            seen.add(operation)
            for one, other in zip(operation.parts, operation.parts[::-1], strict=True):
                is_indexed = operation.text == "*" and self._picks_a_part(other)
                if is_indexed or (operation.text == "+" and operation in self._operations(other, False)):
                    quotients = (found for found in self._operations(one, False) if found in self._quotients)
                    yield from ((quotient, other if is_indexed else UNKNOWN) for quotient in quotients)
                yield from self._multiples(one, seen)

    def _operations_behind(self, term: Term, with_keys: bool) -> list[Term]:
        """This file's operations that give a number, past conversions, items, arguments and, if asked, tables."""
        found, pending = [], [term]
        for one in pending:
            for value in self._program.values(one, self._path) if len(pending) < _MOST_STEPS else ():
                origin = value.origin if isinstance(value, Foreign) else trail_end(value)
                if isinstance(value, Written) and value.path == self._path and value.term.kind == "operation":
                    found.append(value.term)
                elif origin and origin.path == self._path:
                    pending += [new for new in self._behind(origin.term, with_keys) if new not in pending]
        return found

    def _behind(self, term: Term, with_keys: bool) -> list[Term]:
        if term.kind == "call" and (callee := term.parts[0]).name in KEEP_THE_NUMBER:
            return list(callee.parts) if callee.kind == "attribute" else term.positional
        if term.kind in ("item", "subscript"):
            return list(term.parts if with_keys else term.parts[:1])
        return [one.term for one in passed_for(term, self._path, self._program)]

    def _picks_a_part(self, factor: Term) -> bool:
        """Whether a factor is a rank, a loop's variable or a parameter, as opposed to a width or other setting."""
        return any(
            one.kind in ("variable", "parameter") or rank_of(one, self._path, self._program)
            for one in self._unknowns(factor)
        )

    def _divides_data(self, quotient: Term) -> bool:
        """A rank is a position, and what is read from an object is a setting, such as a model's width."""
        dividend, divisor = quotient.parts
        is_fixed = all(isinstance(one, Written) and one.term.kind == "number" for one in self._values(divisor))
        amounts = (one for one in self._unknowns(dividend) if not is_world_size(one, self._path, self._program))
        is_a_setting = all(one.kind == "attribute" for one in amounts)
        return not (is_fixed or is_a_setting or rank_of(dividend, self._path, self._program))

    def _is_minded(self, division: Place, bounds: Place) -> bool:
        """By the function that it is handed to, or by a helper that is given both of its operands."""
        if bounds.symbol != division.symbol and bounds.symbol in self._careful(self._path):
            return True
        operands = [self._names_in(operand) for operand in division.term.parts]
        calls = (one.term for one in self._calls.sites(self._path) if one.symbol == division.symbol)
        given_both = (call for call in calls if all(names & self._names_in(call) for names in operands))
        return any(self._calls_a_careful_function(call, self._path) for call in given_both)

    def _names_in(self, term: Term) -> set[Term]:
        named = ("variable", "parameter", "attribute")
        return {one for one in spelt_out(term, self._summary).walk() if one.kind in named}

    def _is_certain(self, division: Place, index: Term, bounds: Place) -> bool:
        dividend, divisor = division.term.parts
        measured = (one.parts[0].name for one in self._unknowns(dividend) if one.kind in ("call", "subscript"))
        if not any(name in MEASURE for name in measured):
            return False
        indices, counts = self._unknowns(index), self._unknowns(divisor)
        is_among_ranks = any(is_world_size(one, self._path, self._program) for one in counts) or any(
            rank_of(one, self._path, self._program) for one in indices
        )
        is_one_part = set(self._unknowns(bounds.end)) <= set(self._unknowns(bounds.term))
        is_the_callers_part = all(one.kind == "parameter" for one in (*indices, *counts))
        is_dealt_out = is_one_part and (is_among_ranks or is_the_callers_part)
        return is_dealt_out and not self._a_caller_is_careful(division.symbol)

    def _a_caller_is_careful(self, function: str) -> bool:
        """Callers go by name, so that one whose receiver is not known counts too. Unseen ones leave a doubt."""
        owner = function.rpartition(".")[0]
        if owner and any(one.startswith(f"{owner}.") for one in self._careful(self._path)):
            return True
        called = {function}
        for _ in range(_CALLERS_UP):
            names = {one.removesuffix(".__init__").rpartition(".")[2] for one in called} - {""}
            paths = sorted({path for name in names for path in self._program.tree.shared(Words).files_with(name)})
            if len(paths) > _MOST_CALLERS or not names.isdisjoint(_CALLED_BY_NO_NAME):
                return True
            sites = [(path, site) for path in paths for site in self._calls.sites(path)]
            callers = {(path, site.symbol) for path, site in sites if site.term.parts[0].name in names}
            beside = ((site.term, path) for path, site in sites if (path, site.symbol) in callers)
            if any(symbol in self._careful(path) for path, symbol in callers) or any(
                self._calls_a_careful_function(*one) for one in beside
            ):
                return True
            called = {symbol for _, symbol in callers}
        return False

    def _calls_a_careful_function(self, call: Term, path: str) -> bool:
        return any(one.definition.name in self._careful(one.callee.path) for one in self._calls.reached(call, path))

    def _careful(self, path: str) -> set[str]:
        return self._program.tree.readable_facts(CAREFUL_FUNCTIONS, [path]).get(path, set())

    def _unknowns(self, term: Term) -> list[Term]:
        return unknowns_in(spelt_out(term, self._summary))

    def _values(self, term: Term) -> tuple[object, ...]:
        return self._program.values(term, self._path)
