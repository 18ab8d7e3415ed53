"""The first-party classes that derive from a class."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from reviewer.semantics.glances import Descent, lineages
from reviewer.semantics.imports.scan import Scans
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
    """Only the files that may derive from a class's name, or from another name that it is given, are read.

    Hundreds of nested classes may share a name, as `Config`s do. So the name of the class around it counts too.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._words = tree.shared(Words)
        self.of = cache(self._find)
        self._lineages = cache(lambda name: lineages(sorted(self._words.files_with(name)), tree))
        self._descents = cache(self._find_descents)
        self._heirs = cache(lambda name, path: list(self._deriving(name, path)))
        self._aliases = cache(self._find_aliases)

    def _find(self, parent: Symbol) -> list[Symbol]:
        if parent.definition is None:
            return []
        *around, own_name = parent.definition.name.split(".")
        owners = self._kin_of(around[-1]) if around else None
        names, heirs = [own_name], list[_Heir]()
        for name in names:
            paths = list(self._may_derive(name, owners if name == own_name else None))
            self._tree.readable_facts(SUMMARY, paths)
            for path in paths:
                names += [alias for alias in self._aliases(path).get(name, ()) if alias not in names]
                heirs += self._heirs(name, path)
        return list(dict.fromkeys(heir.symbol for heir in heirs if heir.is_lost or parent in heir.parents))

    def _may_derive(self, name: str, owners: set[str] | None) -> Iterator[str]:
        """`Other.Config` is not `Outer.Config`, if `Other` is defined here and is none of the `owners` that have it."""
        for path, descents in self._descents(name).items():
            if descents is None or any(
                owners is None or one.owner in owners or one.owner not in self._defined for one in descents
            ):
                yield path

    def _kin_of(self, name: str) -> set[str]:
        """A class's name, and all that may be given to it or to its subclasses."""
        kin, pending = {name}, [name]
        while pending:
            for path, lineage in self._lineages(parent := pending.pop()).items():
                given = {one.given for one in lineage.descents if one.name == parent} if lineage else set()
                if lineage is None or lineage.has_a_variable_base:
                    summary = self._program.bodies.summary(path)
                    given |= {key.rpartition(".")[2] for key in summary.classes}
                    given.update(self._aliases(path).get(parent, ()))
                pending += given - kin
                kin |= given
        return kin

    def _find_descents(self, name: str) -> dict[str, list[Descent] | None]:
        return {
            path: [one for one in lineage.descents if one.name == name]
            if lineage and not lineage.has_a_variable_base
            else None
            for path, lineage in self._lineages(name).items()
        }

    @cached_property
    def _defined(self) -> frozenset[str]:
        return frozenset().union(*(scan.defined for scan in self._tree.shared(Scans).by_path.values()))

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
