"""The first-party classes that derive from a class."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Foreign, Unknown, Value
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


class _Heir(NamedTuple):
    """A class, with what one of its bases may be. A base that `is_lost` may be any class of the name that it has."""

    symbol: Symbol
    parents: set[Symbol]
    is_lost: bool


class _Children:
    """Only the files that hold a class's name, or another name that it is given, are read.

    The work goes by name, since hundreds of classes may share one, as nested `Config`s do.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._words = tree.shared(Words)
        self.of = cache(self._find)
        self._heirs = cache(self._find_heirs)
        self._aliases = cache(self._find_aliases)

    def _find(self, parent: Symbol) -> list[Symbol]:
        heirs = self._heirs(parent.definition.name.rpartition(".")[2]) if parent.definition else []
        return list(dict.fromkeys(heir.symbol for heir in heirs if heir.is_lost or parent in heir.parents))

    def _find_heirs(self, own_name: str) -> list[_Heir]:
        names, found = [own_name], list[_Heir]()
        for name in names:
            paths = sorted(self._words.files_with(name))
            self._tree.readable_facts(SUMMARY, paths)
            for path in paths:
                names += [alias for alias in self._aliases(path).get(name, ()) if alias not in names]
                found += self._deriving(name, path)
        return found

    def _find_aliases(self, path: str) -> dict[str, list[str]]:
        """By a name, the variables of a module to which it is given."""
        summary = self._program.bodies.summary(path)
        aliases: dict[str, list[str]] = {}
        for alias, term in summary.variables.items():
            for name in _names(summary.bindings.get(term.text, term) if term.kind == "variable" else term):
                aliases.setdefault(name, []).append(alias)
        return aliases

    def _deriving(self, name: str, path: str) -> Iterator[_Heir]:
        classes = self._program.bodies.summary(path).classes
        bases = ((key, body.line, base) for key, bodies in classes.items() for body in bodies for base in body.bases)
        for key, line, base in bases:
            is_named = name in _names(base)
            if (is_named or base.kind == "variable") and (symbol := self._program.bodies.symbol(path, key, line)):
                values = self._program.values(base.parts[0] if base.kind == "subscript" else base, path)
                parents = {value.symbol for value in values if isinstance(value, Class)}
                yield _Heir(symbol, parents, is_named and any(map(self._is_lost, values)))

    def _is_lost(self, value: Value) -> bool:
        """An import that leads nowhere, and names no dependency, may be ours by a path that is set at run time."""
        return isinstance(value, Unknown) or (
            isinstance(value, Foreign)
            and "." in value.name
            and not self._program.modules.is_foreign(value.name.partition(".")[0])
        )


def _names(term: Term) -> set[str]:
    if term.kind in ("either", "subscript"):
        return {name for part in term.parts[: 1 if term.kind == "subscript" else None] for name in _names(part)}
    return {term.name}
