"""The way from a call to a collective, through first-party functions and context managers."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.distributed.collectives import Collective, collective_of
from reviewer.semantics.distributed.guards import RankGuard, asks_if_distributed, guards_in
from reviewer.semantics.distributed.ranks import is_the_world
from reviewer.semantics.flow.circumstances import CIRCUMSTANCES, Circumstances, Test
from reviewer.semantics.program import Program
from reviewer.semantics.values.arithmetic import computed, unknowns_in
from reviewer.semantics.values.kinds import Written
from reviewer.semantics.values.terms import UNKNOWN, Term, attribute
from reviewer.tree import Tree

LONGEST_ROUTE = 4

_NONE = Circumstances([], {}, set(), set(), [])


class Route(NamedTuple):
    """`calls` end with the collective. `group` is its process group, as near to the first call as that is known.

    It is `conditional` when a callee may not make the call in a job of several ranks. `hook` is the
    `__enter__` or `__exit__` by which it starts, if any. Seen from inside a function, it `depends_on` tests there.
    """

    calls: tuple[Written, ...]
    collective: Collective
    group: Written | None = None
    conditional: bool = False
    hook: str = ""
    depends_on: tuple[Test, ...] = ()


class Routes:
    """Get one with `tree.shared(Routes)`. A rule that does lists `CALLS`, `CIRCUMSTANCES` and `SUMMARY` as facts."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._calls = tree.shared(Calls)
        self.circumstances = cache(self._circumstances)
        self.sites = cache(self._sites_by_function)
        self.guards = cache(self._guards)
        self.within = cache(self._within)

    def of(self, site: CallSite, path: str, depth: int = 1) -> Route | None:
        """The surest route from a call."""
        call = site.term
        if collective := collective_of(call, path, self._program):
            group = Written(collective.group, path) if collective.group else None
            return Route((Written(call, path),), collective, group)
        if depth >= LONGEST_ROUTE or call.parts[0].name == "remote":
            return None
        hooks = ("__enter__", "__exit__") if site.number in self.circumstances(path).entered else ()
        made = {"": call, **{hook: Term("call", parts=(attribute(call, hook),)) for hook in hooks}}
        found = (
            route._replace(hook=hook)
            for hook, one in made.items()
            for route in self._through(one, Written(call, path), depth)
        )
        return min(found, key=self.doubts, default=None)

    def tests(self, site: CallSite, path: str) -> list[Test]:
        """The tests under which a call is made, nearest first."""
        known = self.circumstances(path)
        return [known.tests[place] for place in known.under.get(site.number, ())]

    def is_grouped(self, route: Route) -> bool:
        """Whether a collective has a group other than the world, or than a parameter that is the world by default."""
        if route.group is None:
            return False
        term, path = route.group.term, route.group.path
        default = self._program.bodies.declaration(term, path)[1] if term.kind == "parameter" else UNKNOWN
        return not is_the_world(term if default == UNKNOWN else default, path, self._program)

    def doubts(self, route: Route) -> tuple[bool, bool, int]:
        """A key by which the surest route is the least. Its second part says whether there is any doubt."""
        waits = route.collective.waits
        is_doubtful = route.conditional or bool(route.depends_on) or waits == "if sharded" or self.is_grouped(route)
        return waits == "in training", is_doubtful, len(route.calls)

    def _through(self, call: Term, written: Written, depth: int) -> Iterator[Route]:
        # What a thread or an executor runs keeps no rank waiting here.
        reached = [one for one in self._calls.reached(call, written.path) if not one.through]
        routes = [self.within(one.callee.path, one.definition.name, depth + 1) for one in reached]
        for callee, route in zip(reached, routes, strict=True):
            outcomes = [self._is_passed(test, callee) for test in route.depends_on] if route else [False]
            if route and False not in outcomes:
                is_conditional = route.conditional or None in outcomes or not all(routes)
                yield Route(
                    (written, *route.calls), route.collective, self._passed(route.group, callee), is_conditional
                )

    def _is_passed(self, test: Test, callee: Reached) -> bool | None:
        """Whether a callee's test goes the way of the route, if literal arguments and defaults settle that."""
        given = {}
        for parameter in (one for one in unknowns_in(test.term) if one.kind == "parameter"):
            argument = callee.passed.get(parameter.name)
            default = (
                UNKNOWN
                if callee.binding.unpacks
                else self._program.bodies.declaration(parameter, callee.callee.path)[1]
            )
            if (value := argument.value if argument else default).kind in ("constant", "number"):
                given[parameter] = computed(value, {})
        outcome = computed(Term("operation", "not", (test.term,)), given) if given else None
        return None if outcome is None else outcome != test.holds

    def _passed(self, group: Written | None, callee: Reached) -> Written | None:
        body = self._program.bodies.of_function(callee.callee)
        if group and body and group.path == callee.callee.path and group.term in body.parameters.values():
            argument = callee.passed.get(group.term.name)
            return Written(argument.value, argument.path) if argument and argument.path else group
        return group

    def _within(self, path: str, function: str, depth: int) -> Route | None:
        found = (
            route._replace(depends_on=self._open_tests(site, path))
            for site in self.sites(path).get(function, ())
            if (route := self.of(site, path, depth))
        )
        return min(found, key=self.doubts, default=None)

    def _open_tests(self, site: CallSite, path: str) -> tuple[Test, ...]:
        """Those that a job of several ranks may fail on every one of them."""
        tests = (one for one in self.tests(site, path) if not self.guards(one, path))
        return tuple(one for one in tests if not asks_if_distributed(one.term, path, self._program))

    def _guards(self, test: Test, path: str) -> list[RankGuard]:
        return guards_in(test.term, test.holds, path, self._program)

    def _circumstances(self, path: str) -> Circumstances:
        return (
            self._tree.readable_facts(CIRCUMSTANCES, [path]).get(path, _NONE) if path in self._tree.snapshot else _NONE
        )

    def _sites_by_function(self, path: str) -> dict[str, list[CallSite]]:
        found = defaultdict(list)
        for site in self._calls.sites(path):
            found[site.symbol].append(site)
        return found
