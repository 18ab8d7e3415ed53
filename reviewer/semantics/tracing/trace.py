"""What one program was seen to do with its settings."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from reviewer.semantics.tracing.formulas import Formula, Key, Lookup, Source, truth_of
from reviewer.semantics.tracing.uses import Scope, Use
from reviewer.semantics.values.kinds import Class, Function
from reviewer.semantics.values.terms import Term
from reviewer.syntax.yaml_nodes import Keys


@dataclass(eq=False)
class Activation:
    """A scope, run with particular arguments. With no `callers`, `starts` says whether it surely runs.

    `settled` keeps the formulas that a `Course` has found to be the same on every run.
    """

    path: str
    scope: Scope
    formula: Callable[[Term], Formula]
    callers: list["Place"] = field(default_factory=list)
    starts: bool = False
    settled: dict[Term, Formula] = field(default_factory=dict)


class Place(NamedTuple):
    """A use in one activation. `time` counts the uses that the walk had met before it."""

    activation: Activation
    use: Use
    time: int = 0


class Read(NamedTuple):
    """A lookup. One that is `required` raises if the key is absent."""

    key: Key
    required: bool
    by_attribute: bool
    place: Place

    @property
    def path(self) -> str:
        """The file in which it stands."""
        return self.place.activation.path

    @property
    def line(self) -> int:
        """The line on which it stands."""
        return self.place.use.line

    @property
    def symbol(self) -> str:
        """The outermost function around it."""
        return self.place.activation.scope.name


class Arguments(NamedTuple):
    """What a call passes. `spread` are those behind `**`, and a call that is not `whole` may pass others."""

    positional: tuple[Formula, ...] = ()
    keywords: tuple[tuple[str, Formula], ...] = ()
    spread: tuple[Formula, ...] = ()
    whole: bool = True

    def get(self, position: int | None, keyword: str = "") -> Formula | None:
        """What is passed at a position, or else under a keyword."""
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return dict(self.keywords).get(keyword)

    @property
    def values(self) -> tuple[Formula, ...]:
        """All of them."""
        if not (self.keywords or self.spread):
            return self.positional
        return (*self.positional, *[value for _, value in self.keywords], *self.spread)


class ParserCall(NamedTuple):
    """A call to a parser's method or, with no `method`, the one that makes it. `owner` is a first-party subclass."""

    method: str
    arguments: Arguments
    path: str
    line: int
    owner: Class | None = None


class Typing(NamedTuple):
    """A section is given to a class or function through a loader, or is only annotated with a class."""

    target: Class | Function
    loader: str
    path: str
    line: int


@dataclass(eq=False)
class Trace:
    """Each mapping goes by a key without its default.

    `written` has the values that code gives a key, `grown` the sections to which it may add any key, and `handed_on`
    what goes to code that was not followed. A `wrapped` source is read through an object that may convert values, and
    a `lenient` one gives something for any key. `stored` lists Hydra's ConfigStore by group and name, and
    `unread_typings` the sections that are fitted to a class which could not be followed. A section is
    `unpacked_elsewhere` if it goes behind `**` to such a call.

    `overridden` are the classes over which `key=value` words are laid, and `wrappers` those that wrap a section.

    `places` are all that were met, in order. `written_at` has those that set a key, and `grown_at` and `handed_on_at`
    the first `time` at which that befell a section.
    """

    sources: dict[Source, None] = field(default_factory=dict)
    reads: defaultdict[Key, list[Read]] = field(default_factory=lambda: defaultdict(list))
    written: defaultdict[Key, list[Formula]] = field(default_factory=lambda: defaultdict(list))
    typings: defaultdict[Key, list[Typing]] = field(default_factory=lambda: defaultdict(list))
    parsers: defaultdict[Key, list[ParserCall]] = field(default_factory=lambda: defaultdict(list))
    stored: dict[tuple[str, str], Typing] = field(default_factory=dict)
    overridden: list[Typing] = field(default_factory=list)
    grown: set[Key] = field(default_factory=set)
    unread_typings: set[Key] = field(default_factory=set)
    handed_on: dict[Key, tuple[str, int]] = field(default_factory=dict)
    unpacked_elsewhere: set[Key] = field(default_factory=set)
    converted: set[Key] = field(default_factory=set)
    wrapped: set[Source] = field(default_factory=set)
    wrappers: dict[Key, Class] = field(default_factory=dict)
    lenient: set[Source] = field(default_factory=set)
    places: list[Place] = field(default_factory=list)
    written_at: defaultdict[Key, list[Place | None]] = field(default_factory=lambda: defaultdict(list))
    grown_at: dict[Key, int] = field(default_factory=dict)
    handed_on_at: dict[Key, int] = field(default_factory=dict)

    def reads_of(self, source: Source) -> dict[Keys, list[Read]]:
        """A source's reads by their keys. Ask only once the walk is over."""
        return self._by_source.get(source, {})

    def reads_below(self, section: Key) -> list[tuple[Key, list[Read]]]:
        """The reads of a section's own keys. Ask only once the walk is over."""
        return self._by_section.get(section, [])

    @cached_property
    def _by_source(self) -> dict[Source, dict[Keys, list[Read]]]:
        found: dict[Source, dict[Keys, list[Read]]] = {}
        for key, reads in self.reads.items():
            found.setdefault(key.source, {})[key.keys] = reads
        return found

    @cached_property
    def _by_section(self) -> dict[Key, list[tuple[Key, list[Read]]]]:
        found: dict[Key, list[tuple[Key, list[Read]]]] = {}
        for key, reads in self.reads.items():
            found.setdefault(Key(key.source, key.keys[:-1]), []).append((key, reads))
        return found

    def may_set(self, key: Key) -> bool:
        """Whether code may give a key, or a section around it, a value."""
        return any(one in self.written or one in self.grown for one in around(key))

    def may_create(self, key: Key) -> bool:
        """Whether code may add a key that the config lacks. To add to a section, it must first find it."""
        return key in self.written or self.may_set(Key(key.source, key.keys[:-1]))

    def is_handed_on(self, key: Key) -> bool:
        """Whether a key, or a section around it, goes to code that was not followed."""
        return any(one in self.handed_on for one in around(key))


def around(key: Key) -> Iterator[Key]:
    """The sections around a key, outermost first, and then the key itself."""
    return (Key(key.source, key.keys[:length]) for length in range(len(key.keys) + 1))


class Reachability:
    """Which places a run with particular settings comes to."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._entered: dict[Activation, bool | None] = {}

    def reaches(self, place: Place) -> bool | None:
        """Whether the run comes to a place. None: that depends on something besides the settings."""
        activation, use, _ = place
        if (own := self._all(activation, use.guards)) is False:
            return False
        left = [self._all(activation, guards) for guards in self._exits_before(place)]
        if True in left or (entered := self._enters(activation)) is False:
            return False
        return None if None in (own, entered, *left) else True

    def _exits_before(self, place: Place) -> list[tuple[int, ...]]:
        return place.activation.scope.exits[: place.use.exits]

    def _enters(self, activation: Activation) -> bool | None:
        if activation not in self._entered:
            self._entered[activation] = False
            ways = [False if place.use.forgives else self.reaches(place) for place in activation.callers]
            ways = ways or [activation.starts or None]
            self._entered[activation] = True if True in ways else None if None in ways else False
        return self._entered[activation]

    def _all(self, activation: Activation, guards: tuple[int, ...]) -> bool | None:
        outcome: bool | None = True
        for guard in (activation.scope.guards[index] for index in guards):
            truth = truth_of(activation.formula(guard.test), self._lookup)
            if truth is None:
                outcome = outcome if guard.usual else None
            elif truth != guard.holds:
                return False
        return outcome
