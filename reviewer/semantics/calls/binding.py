"""Arguments matched with parameters, as Python does it."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.core.wording import listed
from reviewer.semantics.values.kinds import Written
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.outline import Parameter


class Argument(NamedTuple):
    """A value that is passed: by position, under a `keyword`, or unpacked with a `star`.

    `place` is its position in the call as it is written. It has none if a receiver, wrapper or partial supplies it.
    """

    value: Term
    path: str
    keyword: str = ""
    star: str = ""
    place: int | None = None

    @property
    def name(self) -> str:
        """What the value is called."""
        return name_of(self.value)


Arguments = tuple[Argument, ...]

RECEIVER = Argument(Term("self"), "")
SUPPLIED = Argument(UNKNOWN, "")
ANY_KEYWORDS = Argument(UNKNOWN, "", star="**")
ANY_OTHERS = (Argument(UNKNOWN, "", star="*"), ANY_KEYWORDS)


class Misfit(NamedTuple):
    """Why a call raises `TypeError`, whatever it unpacks. It is false if the call may fit."""

    missing: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    positional_only: tuple[str, ...] = ()
    repeated: tuple[str, ...] = ()
    too_many: bool = False

    def __bool__(self) -> bool:
        return any(self)

    @property
    def described(self) -> str:
        """Completes "it is called"."""
        problems = (
            self.too_many and "with too many positional arguments",
            self.missing and f"without {listed(self.missing)}",
            self.unknown and f"with the unknown {listed(self.unknown)}",
            self.positional_only and f"with the positional-only {listed(self.positional_only)} by name",
            self.repeated and f"with two values for {listed(self.repeated)}",
        )
        return " and ".join(str(one) for one in problems if one)

    def without(self, other: "Misfit") -> "Misfit":
        """The problems that another does not have."""
        missing, unknown, positional_only, repeated = (
            tuple(name for name in ours if name not in theirs) for ours, theirs in zip(self[:4], other[:4], strict=True)
        )
        return Misfit(missing, unknown, positional_only, repeated, self.too_many and not other.too_many)


class Binding(NamedTuple):
    """`passed` goes by parameter. `rest` is what no named parameter surely gets, all that is unpacked included."""

    passed: dict[str, Argument]
    rest: Arguments
    misfit: Misfit

    @property
    def unpacks(self) -> bool:
        """Whether a parameter may get a value that `passed` does not show."""
        return any(one.star for one in self.rest)


def arguments_of(call: Written) -> Arguments:
    """What a call passes."""
    return tuple(_argument(part, call.path, place) for place, part in enumerate(call.term.parts[1:]))


def by_position(parameters: Sequence[Parameter]) -> list[Parameter]:
    """The parameters that positional arguments fill, in order."""
    return [one for one in parameters if one.kind in ("positional-only", "ordinary")]


def bind(parameters: Sequence[Parameter], arguments: Sequence[Argument]) -> Binding:
    """Give each parameter its argument."""
    kinds, slots = {one.kind for one in parameters}, by_position(parameters)
    positional = [one for one in arguments if not one.keyword and one.star != "**"]
    placed = next((position for position, one in enumerate(positional) if one.star), len(positional))
    passed = {slot.name: one for slot, one in zip(slots, positional[:placed], strict=False)}
    rest = positional[len(passed) :]
    # Whatever is unpacked between them, the other arguments fill at least this many slots.
    fewest = sum(not one.star for one in positional)
    filled = {slot.name for slot in slots[:fewest]}
    by_name = {one.name for one in parameters if one.kind in ("ordinary", "keyword-only")}
    stray, repeated = [], []
    for one in arguments:
        if one.keyword in by_name:
            repeated += [one.keyword] * (one.keyword in filled or one.keyword in passed)
            passed.setdefault(one.keyword, one)
        elif one.keyword or one.star == "**":
            stray += [one.keyword] * bool(one.keyword and "**" not in kinds)
            rest.append(one)
    stars = {one.star for one in arguments}
    missing = (
        one.name
        for one in parameters
        if one.default is None and one.name not in passed and one.name not in stray and _needs_its_own(one, stars)
    )
    unnamed = {slot.name for slot in slots}
    misfit = Misfit(
        tuple(missing),
        tuple(name for name in stray if name not in unnamed),
        tuple(name for name in stray if name in unnamed),
        tuple(repeated),
        fewest > len(slots) and "*" not in kinds,
    )
    return Binding(passed, tuple(rest), misfit)


def name_of(value: Term) -> str:
    """What a value is called: `x` for `x`, `a.x`, `a["x"]` and `a.get("x")`. Empty for anything else."""
    if value.kind == "either":
        names = set(map(name_of, value.parts))
        return names.pop() if len(names) == 1 else ""
    is_lookup = value.kind == "subscript" or (value.kind == "call" and value.parts[0].name == "get")
    return value.parts[1].text if is_lookup and value.parts[1:] and value.parts[1].kind == "string" else value.name


def _needs_its_own(parameter: Parameter, stars: set[str]) -> bool:
    """Whether nothing that is unpacked can fill a parameter."""
    fillers = {"positional-only": {"*"}, "ordinary": {"*", "**"}, "keyword-only": {"**"}}
    return parameter.kind in fillers and stars.isdisjoint(fillers[parameter.kind])


def _argument(part: Term, path: str, place: int) -> Argument:
    if part.kind == "keyword":
        return Argument(part.parts[0], path, keyword=part.text, place=place)
    if part.kind == "star":
        return Argument(part.parts[0], path, star=part.text, place=place)
    return Argument(part, path, place=place)
