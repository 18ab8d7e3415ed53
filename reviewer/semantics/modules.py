"""First-party imports followed to the file and definition that they name, without importing anything."""

import sys
from functools import cache
from typing import NamedTuple

from reviewer.semantics.imports.layout import Layout, has_submodules, is_file, split_import, stem_of
from reviewer.semantics.imports.names import Names
from reviewer.semantics.imports.search import ImportPath
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Tree

_MOST_REEXPORTS = 12

EMPTY_BASES = frozenset({"object", "abc.ABC", "typing.Generic", "typing.Protocol"})
"""Foreign bases that bring no members or parameters worth naming."""


class Symbol(NamedTuple):
    """A definition in a file or, with none, the module itself. A bare package has its folder's path."""

    path: str
    definition: Definition | None = None


class Gap(NamedTuple):
    """Where a dotted name breaks off: `owner`, which is written `prefix`, has nothing called `name`."""

    owner: Symbol
    prefix: str
    name: str


class Modules:
    """Get one with `tree.shared(Modules)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._layout = tree.shared(Layout)
        self._resolved = cache(self._resolve)

    def is_ours(self, name: str, importer: str) -> bool:
        """Whether a dotted name starts in this tree by more than a guess, and not in an installed package."""
        return bool(self._tree.shared(ImportPath).trusted_roots(name, importer))

    def is_foreign(self, top_level: str) -> bool:
        """Whether a name is the standard library's or a dependency's, whatever files are named like it."""
        return top_level in sys.stdlib_module_names or self._tree.shared(ImportPath).is_dependency(top_level)

    def resolve(self, name: str, importer: str, depth: int = 0) -> Symbol | None:
        """What a dotted name from `PythonFile.name_of` or an outline means in a file. None: unknown or not ours."""
        return self._resolved(name, importer, depth)

    def resolve_written(self, name: str, path: str) -> Symbol | None:
        """What a dotted name means as a file writes it, such as an annotation: through that file's own imports."""
        return self._descend(Symbol(path), name.split("."), 0)

    def gap(self, name: str, importer: str) -> Gap | None:
        """Where an absolute first-party name surely fails to resolve. None: it resolves, may do, or is not ours."""
        parts = name.split(".")
        if not all(part.isidentifier() for part in parts):
            return None
        walks = [self._walk(root, parts) for root in self._tree.shared(ImportPath).trusted_roots(name, importer)]
        furthest = max((length for _, length in walks), default=len(parts))
        owners = [owner for owner, length in walks if length == furthest]
        # A bare folder at the top is a namespace, to which other distributions may add.
        if furthest == len(parts) or (furthest == 1 and not all(owner.path.endswith(".py") for owner in owners)):
            return None
        if not all(self._lacks(owner, parts[furthest]) for owner in owners):
            return None
        return Gap(owners[0], ".".join(parts[:furthest]), parts[furthest])

    def member(self, owner: Symbol, name: str, depth: int = 0) -> Symbol | None:
        """A name inside a module, or inside a class or one of its first-party bases."""
        if owner.definition is None:
            return self._module_member(owner.path, name, depth)
        for candidate in self.lineage(owner, depth)[0]:
            outline = self._tree.outline(candidate.path)
            if outline and candidate.definition and (found := outline.get(f"{candidate.definition.name}.{name}")):
                return Symbol(candidate.path, found)
        return None

    def lineage(self, owner: Symbol, depth: int = 0) -> tuple[list[Symbol], list[str]]:
        """A class followed by its first-party bases, and the names of the bases that are not ours."""
        classes, foreign = [owner], []
        for symbol in classes:
            for name in symbol.definition.bases if symbol.definition else ():
                base = self.resolve(name, symbol.path, depth + 1)
                if base is None or base == symbol or base.definition is None or base.definition.kind != "class":
                    foreign.append(name)
                elif base not in classes:
                    classes.append(base)
        return classes, foreign

    def may_have(self, owner: Symbol, name: str, depth: int = 0) -> bool:
        """Whether code that we cannot follow, or a file that we do not read, may supply a name."""
        if name.startswith("__") or depth > _MOST_REEXPORTS:
            return True
        if owner.definition:
            foreign = set(self.lineage(owner)[1]) - EMPTY_BASES
            return owner.definition.kind != "class" or bool(foreign or self.member(owner, "__getattr__"))
        return self._tree.shared(Names).may_have(owner.path, name)

    def _lacks(self, owner: Symbol, name: str) -> bool:
        if owner.definition:
            return not self.may_have(owner, name)
        return self._tree.shared(Names).has(owner.path, name).missing is not None

    def _resolve(self, name: str, importer: str, depth: int) -> Symbol | None:
        parts = split_import(name, importer).parts
        if depth > _MOST_REEXPORTS or not name:
            return None
        outline = self._tree.outline(importer) if is_file(importer) and not name.startswith(".") else None
        if outline and outline.get(parts[0]):
            return self._descend(Symbol(importer), parts, depth)
        roots = self._tree.shared(ImportPath).search(name, importer).roots
        return next(filter(None, (self._below(root.folder, parts, depth) for root in roots)), None)

    def _walk(self, root: str, parts: list[str]) -> tuple[Symbol, int]:
        """The last thing that the parts lead to, and how many of them it took."""
        symbol = Symbol(self._layout.module_at(root, parts[0]) or "")
        for length, part in enumerate(parts[1:], 1):
            submodule = self._layout.module_at(root, *parts[: length + 1])
            if (inner := Symbol(submodule) if submodule else self.member(symbol, part)) is None:
                return symbol, length
            symbol = inner
        return symbol, len(parts)

    def _below(self, folder: str, parts: list[str], depth: int) -> Symbol | None:
        """The longest run of parts that is a module wins, and the rest are names in it."""
        for length in range(len(parts), -1, -1):
            if module := self._layout.module_at(folder, *parts[:length]):
                return self._descend(Symbol(module), parts[length:], depth)
        return None

    def _descend(self, symbol: Symbol, parts: list[str], depth: int) -> Symbol | None:
        for part in parts:
            if (inner := self.member(symbol, part, depth)) is None:
                return None
            symbol = inner
        return symbol

    def _module_member(self, path: str, name: str, depth: int) -> Symbol | None:
        outline = self._tree.outline(path)
        if outline and name in outline.imports:
            return self.resolve(outline.imports[name], path, depth + 1)
        if outline and (definition := outline.get(name)):
            return Symbol(path, definition)
        if has_submodules(path) and (submodule := self._layout.module_at(stem_of(path), name)):
            return Symbol(submodule)
        stars = outline.star_imports if outline else ()
        names = (f"{module}{'' if module.endswith('.') else '.'}{name}" for module in stars)
        return next(filter(None, (self.resolve(full, path, depth + len(stars)) for full in names)), None)
