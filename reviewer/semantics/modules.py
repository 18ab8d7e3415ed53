"""First-party imports followed to the file and definition that they name, without importing anything."""

import sys
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from reviewer.semantics.imports.layout import Layout, has_submodules, is_file, split_import, stem_of
from reviewer.semantics.imports.names import Names
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Tree

_MOST_REEXPORTS = 12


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

    def imported(self, name: str, importer: str, depth: int = 0) -> Symbol | None:
        """What an import of a dotted name gives a file, whatever that file defines itself."""
        parts, roots = split_import(name, importer).parts, self._tree.shared(ImportPath).search(name, importer).roots
        return next(filter(None, (self._below(root.folder, parts, depth) for root in roots)), None)

    def resolve_written(self, name: str, path: str) -> Symbol | None:
        """What a dotted name means as a file writes it, such as an annotation: through that file's own imports."""
        return self._descend(Symbol(path), name.split("."), 0)

    def gap(self, name: str, importer: str, lacks: Callable[[Symbol, str], bool]) -> Gap | None:
        """See `Members.gap`, which says through `lacks` what a class, function or variable surely does not have."""
        parts = name.split(".")
        if not all(part.isidentifier() for part in parts):
            return None
        roots, scans = self._tree.shared(ImportPath).trusted_roots(name, importer), self._tree.shared(Scans)
        # Most names are plainly there, and their modules need no parse.
        if any(parts[-1] in scans.of(self._layout.module_at(root, *parts[:-1]) or "").defined for root in roots):
            return None
        walks = [self._walk(root, parts) for root in roots]
        furthest = max((length for _, length in walks), default=len(parts))
        owners = [owner for owner, length in walks if length == furthest]
        # A bare folder at the top is a namespace, to which other distributions may add.
        if furthest == len(parts) or (furthest == 1 and not all(owner.path.endswith(".py") for owner in owners)):
            return None
        part, names = parts[furthest], self._tree.shared(Names)
        is_missing = all(lacks(one, part) if one.definition else names.has(one.path, part).missing for one in owners)
        return Gap(owners[0], ".".join(parts[:furthest]), part) if is_missing else None

    def member(self, owner: Symbol, name: str, depth: int = 0) -> Symbol | None:
        """A name inside a module, or in a class's own body. `Program.classes` knows what is inherited."""
        if owner.definition is None:
            return self._module_member(owner.path, name, depth)
        outline = self._tree.outline(owner.path)
        found = outline.get(f"{owner.definition.name}.{name}") if outline else None
        return Symbol(owner.path, found) if found else None

    def may_have(self, module: Symbol, name: str) -> bool:
        """Whether a module has a name, or code that we cannot follow or a file that we do not read may supply it."""
        return name.startswith("__") or self._tree.shared(Names).may_have(module.path, name)

    def _resolve(self, name: str, importer: str, depth: int) -> Symbol | None:
        parts = split_import(name, importer).parts
        if depth > _MOST_REEXPORTS or not name:
            return None
        outline = self._tree.outline(importer) if is_file(importer) and not name.startswith(".") else None
        if outline and outline.get(parts[0]):
            return self._descend(Symbol(importer), parts, depth)
        return self.imported(name, importer, depth)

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
