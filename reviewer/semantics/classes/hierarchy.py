"""A class's bases in the order in which Python searches them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.bodies import Bodies
from reviewer.semantics.values.kinds import Answer, Class, Foreign, Unknown
from reviewer.semantics.values.summary import Write
from reviewer.semantics.values.terms import Term

Ancestor = Symbol | Foreign | Unknown
"""A first-party class, a library's, or a base that could not be followed."""


class Member(NamedTuple):
    """A name that the class `owner` binds in its body, or that its methods set."""

    owner: Symbol
    name: str
    writes: list[Write]


class Hierarchy:
    """Get one as `Program.classes`."""

    def __init__(self, bodies: Bodies, evaluate: Callable[[Term, str], Answer]) -> None:
        self._bodies = bodies
        self._evaluate = evaluate
        self._orders: dict[Symbol, tuple[Ancestor, ...]] = {}

    def order(self, symbol: Symbol) -> tuple[Ancestor, ...]:
        """The class and its ancestors by C3, without `object`. A library's class stands for its own ancestors too."""
        if symbol not in self._orders:
            self._orders[symbol] = (symbol, Unknown("it derives from itself"))
            bases = self.bases(symbol)
            lines = [self.order(base) if isinstance(base, Symbol) else (base,) for base in bases]
            self._orders[symbol] = tuple(dict.fromkeys([symbol, *_merged([*lines, bases])]))
        return self._orders[symbol]

    def bases(self, symbol: Symbol) -> list[Ancestor]:
        """The direct bases, as they are written."""
        body = self._bodies.of_class(symbol)
        found = (self._base(term, symbol.path) for term in (body.bases if body else ()))
        return [base for base in found if base != Foreign("object")]

    def members(self, symbol: Symbol, name: str, after: Symbol | None = None) -> Iterator[Member]:
        """Each first-party class in the order that has a name. With `after`, those that its `super()` searches."""
        order = self.order(symbol)
        for owner in order[order.index(after) + 1 :] if after in order else order:
            if isinstance(owner, Symbol) and (body := self._bodies.of_class(owner)) and name in body.members:
                yield Member(owner, name, body.members[name])

    def methods(self, symbol: Symbol, name: str, after: Symbol | None = None) -> Iterator[Symbol]:
        """The functions and classes among those `members`, nearest first."""
        for member in self.members(symbol, name, after):
            written = (one.value for one in reversed(member.writes) if one.value.kind == "definition")
            yield from filter(None, (self._bodies.symbol(member.owner.path, one.text, one.line) for one in written))

    def _base(self, term: Term, path: str) -> Ancestor:
        match self._evaluate(term.parts[0] if term.kind == "subscript" else term, path):
            case (Class(symbol=symbol, exact=True),):
                return symbol
            case (Foreign(name=name),) if "(" not in name:
                return Foreign(canonical(name.removesuffix("[]")))
        return Unknown("one of its bases is chosen at run time")


def _merged(lines: Sequence[Sequence[Ancestor]]) -> Iterator[Ancestor]:
    """C3's merge. Where it finds no order, as when a library's own bases are needed, the leftmost goes first."""
    left = [list(line) for line in lines if line]
    while left:
        free = (line[0] for line in left if not any(line[0] in other[1:] for other in left))
        chosen = next(free, left[0][0])
        yield chosen
        left = [rest for line in left if (rest := [one for one in line if one != chosen])]
