"""A trace's assertions and raising guards, and whether given settings run into them."""

from collections.abc import Iterator
from functools import cache

from reviewer.semantics.libraries.launchers import WORLD_SIZE_CALL, WORLD_SIZE_VARIABLE
from reviewer.semantics.program import Program
from reviewer.semantics.tracing.formulas import (
    CALLS,
    OPAQUE,
    Formula,
    Key,
    Lookup,
    Source,
    operation,
    parts_of,
    truth_of,
)
from reviewer.semantics.tracing.trace import Activation, Place, Reachability, Trace
from reviewer.semantics.values.terms import UNKNOWN, Term

WORLD_SIZE = Key(Source("arguments", "a launcher", "", 0), ("world size",))
"""The number of processes, which only a command can give."""

_DEEPEST = 30


def checks_in(trace: Trace) -> list[Place]:
    """The places at which a run fails, and whose own tests involve a setting."""

    @cache
    def has_a_setting(activation: Activation, guard: int) -> bool:
        formulas = map(activation.formula, activation.scope.guards[guard].test.walk())
        return any(isinstance(part, Key) for formula in formulas for part in parts_of(formula))

    failing = [place for place in trace.places if place.use.fails and not place.use.is_tried]
    return [place for place in failing if any(has_a_setting(place.activation, one) for one in place.use.guards)]


def latest_time(place: Place) -> int:
    """A function is walked only when it is first called, so a later call counts in its place."""
    seen, pending, latest = set(), [place], 0
    while pending:
        activation, _, time = pending.pop()
        latest = max(latest, time)
        if activation not in seen:
            seen.add(activation)
            pending += activation.callers
    return latest


class Course(Reachability):
    """The way of one run, taken strictly: no loop is sure to run, and a variable has the value that the run gave it.

    A failure that may come first is passed over, since the run fails either way.
    """

    def __init__(self, lookup: Lookup, program: Program) -> None:
        super().__init__(lookup)
        self._program = program
        self._resolved: dict[tuple[Activation, Term], Formula] = {}
        self._depth = 0
        # Counts the steps whose outcome holds only for this run.
        self._turns = 0

    def reaches(self, place: Place) -> bool | None:
        """Whether the run comes to a place, with nothing around it that would catch a failure."""
        return None if place.use.is_tried else super().reaches(place)

    def meets(self, place: Place) -> bool | None:
        """Whether the tests around a place, in its own function, let it run."""
        return self._all(place.activation, place.use.guards)

    def may_meet(self, place: Place) -> bool:
        """False if a test around a place keeps it from running for these settings, and for any that are less known."""
        activation = place.activation
        for guard in (activation.scope.guards[index] for index in place.use.guards):
            # Only a formula that no run's tests decide is the same whatever is known.
            formula = None if guard.usual else activation.settled.get(guard.test)
            if formula is not None and truth_of(formula, self._lookup) is not guard.holds:
                return False
        return True

    def truth(self, activation: Activation, test: Term) -> bool | None:
        """Whether a test is true on this run."""
        return truth_of(self._formula(activation, test), self._lookup)

    def _exits_before(self, place: Place) -> list[tuple[int, ...]]:
        exits = super()._exits_before(place)
        failures = {use.guards for use in place.activation.scope.uses if use.fails} if exits else set()
        return [guards for guards in exits if guards not in failures]

    def _all(self, activation: Activation, guards: tuple[int, ...]) -> bool | None:
        outcome: bool | None = True
        for guard in (activation.scope.guards[index] for index in guards):
            truth = None if guard.loops else self.truth(activation, guard.test)
            if truth is None:
                outcome = outcome if guard.usual and not guard.loops else None
            elif truth != guard.holds:
                return False
        return outcome

    def _formula(self, activation: Activation, term: Term) -> Formula:
        if (settled := activation.settled.get(term)) is not None:
            return settled
        if (activation, term) not in self._resolved and self._depth < _DEEPEST:
            self._resolved[activation, term], turns = OPAQUE, self._turns
            self._depth += 1
            self._resolved[activation, term] = found = self._resolve(activation, term)
            self._depth -= 1
            if self._turns == turns:
                return activation.settled.setdefault(term, found)
        self._turns += 1
        return self._resolved.get((activation, term), OPAQUE)

    def _resolve(self, activation: Activation, term: Term) -> Formula:
        if term.kind == "variable":
            bound = self._program.bodies.bound_to(term, activation.path)
            return self._formula(activation, bound.parts[1] if bound.kind == "declared" else bound)
        if term.kind == "either" and all(one.kind in ("variable", "parameter") for one in term.parts):
            return self._formula(activation, self._last_assigned(activation, term.parts))
        if _is_the_world_size(term):
            return WORLD_SIZE
        if term.kind == "call" and (name := _route(term.parts[0])) in CALLS:
            return operation(name, (self._formula(activation, one) for one in term.parts[1:]))
        if term.kind == "operation":
            return operation(term.text, (self._formula(activation, one) for one in term.parts))
        return activation.formula(term)

    def _last_assigned(self, activation: Activation, variables: tuple[Term, ...]) -> Term:
        self._turns += 1
        for one in sorted(variables, key=lambda one: -int(one.text.partition(":")[0])):
            guards = activation.scope.assignments.get(one.text)
            if guards is None:
                return one if one.kind == "parameter" else UNKNOWN
            if (is_run := self._all(activation, guards)) is not False:
                return one if is_run else UNKNOWN
        return UNKNOWN


def _is_the_world_size(term: Term) -> bool:
    """The variable is text, so it counts only once it is made a number."""
    if term.kind != "call":
        return False
    callee, *arguments = term.parts
    if _route(callee) == "int" and len(arguments) == 1 and arguments[0].kind in ("call", "subscript"):
        holder, *given = arguments[0].parts
        return given[:1] == [Term("string", WORLD_SIZE_VARIABLE)] and _route(holder).startswith("os.")
    return not arguments and _route(callee) == WORLD_SIZE_CALL


def _route(term: Term) -> str:
    return ".".join(_steps(term))


def _steps(term: Term) -> Iterator[str]:
    if term.kind == "attribute":
        yield from _steps(term.parts[0])
    yield term.text if term.kind in ("attribute", "import", "builtin") else ""
