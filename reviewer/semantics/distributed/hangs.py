"""Collectives that some ranks make and the others miss."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.distributed.guards import RankGuard, guard_of_decorator
from reviewer.semantics.distributed.routes import Route, Routes
from reviewer.semantics.flow.circumstances import Departure, Test
from reviewer.semantics.program import Program


class Parting(NamedTuple):
    """A rank test and where it stands. A decorator has no `test`, and the `line` of its function."""

    guard: RankGuard
    line: int
    test: Test | None = None


class Hang(NamedTuple):
    """The ranks that pass `parting` make the call at `site` alone or, with a `departure`, are those that skip it."""

    site: CallSite
    route: Route
    parting: Parting
    sure: bool
    departure: Departure | None = None


class _Guarded(NamedTuple):
    site: CallSite
    route: Route
    partings: list[Parting]


def hangs_in(path: str, program: Program) -> Iterator[Hang]:
    """Those of a file. Where the other ranks make any collective call of their own, it is taken to match."""
    return _Hangs(path, program).all()


class _Hangs:
    def __init__(self, path: str, program: Program) -> None:
        self._path = path
        self._program = program
        self._routes = program.tree.shared(Routes)
        self._known = self._routes.circumstances(path)
        self._sites = self._routes.sites(path)
        self._departures: defaultdict[str, list[Departure]] = defaultdict(list)
        for departure in self._known.departures:
            self._departures[departure.symbol].append(departure)

    def all(self) -> Iterator[Hang]:
        units: defaultdict[str, list[_Guarded]] = defaultdict(list)
        for function in self._sites:
            guarded = list(self._guarded(function))
            # The two halves of a context manager answer each other.
            unit = function.removesuffix(".__enter__").removesuffix(".__exit__")
            units[unit] += [one for one in guarded if not self._is_met_later(one)]
            if not guarded:
                yield from self._left_early(function)
        for unit, found in units.items():
            if len({_side(one.partings) for one in found}) == 1:
                yield from self._unmatched(unit, found)

    def _guarded(self, function: str) -> Iterator[_Guarded]:
        bodies = self._program.bodies.summary(self._path).functions.get(function, ())
        decorated = [
            Parting(guard, body.line)
            for body in bodies
            for one in body.decorators
            if (guard := guard_of_decorator(one))
        ]
        for site in self._sites[function]:
            partings = self._partings(self._known.under.get(site.number, ())) + decorated
            route = self._routes.of(site, self._path) if partings else None
            if route and route.collective.waits != "in training":
                yield _Guarded(site, route, partings)

    def _partings(self, places: tuple[int, ...]) -> list[Parting]:
        tests = (self._known.tests[place] for place in places)
        return [Parting(guard, test.line, test) for test in tests for guard in self._routes.guards(test, self._path)]

    def _made_by_all(self, function: str, first: int, last: int) -> Iterator[tuple[CallSite, Route]]:
        for site in self._sites[function]:
            is_open = first <= site.term.line <= last and not self._partings(self._known.under.get(site.number, ()))
            if is_open and (route := self._routes.of(site, self._path)):
                yield site, route

    def _is_met_later(self, guarded: _Guarded) -> bool:
        """Whether ranks that leave just after this call meet the others at one further down."""
        site, under = guarded.site, self._known.under.get(guarded.site.number)
        leaving = (one for one in self._departures[site.symbol] if one.line >= site.term.line and one.under == under)
        return any(any(self._made_by_all(site.symbol, one.line + 1, one.last_skipped)) for one in leaving)

    def _unmatched(self, unit: str, found: list[_Guarded]) -> Iterator[Hang]:
        # The other ranks may make the call in a callback that this function defines.
        inner = (name for name in self._sites if name.startswith(f"{unit}.") and name != found[0].site.symbol)
        has_callback = any(self._routes.within(self._path, name, 2) for name in inner)
        by_line: dict[int, Hang] = {}
        for site, route, partings in sorted(found, key=lambda one: self._routes.doubts(one.route)):
            if site.number not in self._known.before_a_raise and (hang := self._judged(site, route, partings[0])):
                by_line.setdefault(site.term.line, hang._replace(sure=hang.sure and not has_callback))
        return iter(by_line.values())

    def _left_early(self, function: str) -> Iterator[Hang]:
        leaving = [(one, partings) for one in self._departures[function] if (partings := self._partings(one.under))]
        if len({_side(partings) for _, partings in leaving}) != 1:
            return
        for departure, (parting, *_) in leaving:
            # What was decided before the ranks part holds for all of them.
            decided = (self._known.tests[place] for place in departure.under)
            ruled_out = {(test.number, not test.holds) for test in decided if test.line < parting.line}
            missed = [
                (site, route)
                for site, route in self._made_by_all(function, departure.first_skipped, departure.last_skipped)
                if ruled_out.isdisjoint((test.number, test.holds) for test in self._routes.tests(site, self._path))
            ]
            surest = min(missed, key=lambda one: self._routes.doubts(one[1])[1::-1], default=None)
            if surest and (hang := self._judged(*surest, parting)):
                yield hang._replace(departure=departure)

    def _judged(self, site: CallSite, route: Route, parting: Parting) -> Hang | None:
        may_be_a_whole_group = parting.guard.scope == "group" or not parting.guard.sure
        if self._routes.is_grouped(route) and may_be_a_whole_group:
            return None
        if route.collective.waits == "if sharded" and route.conditional:
            return None
        return Hang(site, route, parting, not (may_be_a_whole_group or self._routes.doubts(route)[1]))


def _side(partings: list[Parting]) -> frozenset[object]:
    return frozenset(one.guard.side for one in partings)
