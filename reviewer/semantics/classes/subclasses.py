"""The first-party classes that derive from a class."""

from collections.abc import Iterator
from functools import cache

from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign, Unknown
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words
from reviewer.tree import Tree


def subclasses(symbol: Symbol, program: Program) -> list[Symbol]:
    """Those that derive from it however indirectly, nearest first, and those whose base may be it. Tests' count."""
    children = program.tree.shared(_Children).of
    family, seen = [symbol], {symbol}
    for parent in family:
        new = [one for one in children(parent) if one not in seen]
        family += new
        seen.update(new)
    return family[1:]


class _Children:
    """Only the files that hold a class's name, or another name that it is given, are read."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._words = tree.shared(Words)
        self.of = cache(self._find)

    def _find(self, parent: Symbol) -> list[Symbol]:
        names = [parent.definition.name.rpartition(".")[2]] if parent.definition else []
        found: dict[Symbol, None] = {}
        for name in names:
            paths = sorted(self._words.files_with(name))
            self._tree.readable_facts(SUMMARY, paths)
            for path in paths:
                names += [alias for alias in self._aliases(name, path) if alias not in names]
                found |= dict.fromkeys(self._deriving(parent, name, path))
        return list(found)

    def _aliases(self, name: str, path: str) -> Iterator[str]:
        summary = self._program.bodies.summary(path)
        for alias, term in summary.variables.items():
            given = summary.bindings.get(term.text, term) if term.kind == "variable" else term
            if alias != name and name in _names(given):
                yield alias

    def _deriving(self, parent: Symbol, name: str, path: str) -> Iterator[Symbol]:
        for symbol, bodies in self._program.bodies.summary(path).classes.items():
            for body in bodies:
                bases = (base for base in body.bases if base.kind == "variable" or name in _names(base))
                if any(self._may_be(parent, name, base, path) for base in bases):
                    yield from filter(None, [self._program.bodies.symbol(path, symbol, body.line)])

    def _may_be(self, parent: Symbol, name: str, base: Term, path: str) -> bool:
        for value in self._program.values(base.parts[0] if base.kind == "subscript" else base, path):
            # An import that leads nowhere, and names no dependency, may be ours by a path that is set at run time.
            is_lost = isinstance(value, Unknown) or (
                isinstance(value, Foreign)
                and "." in value.name
                and not self._program.modules.is_foreign(value.name.partition(".")[0])
            )
            if (isinstance(value, Class) and value.symbol == parent) or (is_lost and name in _names(base)):
                return True
        return False


def _names(term: Term) -> set[str]:
    if term.kind in ("either", "subscript"):
        return {name for part in term.parts[: 1 if term.kind == "subscript" else None] for name in _names(part)}
    return {term.name}
