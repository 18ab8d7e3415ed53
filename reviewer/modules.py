"""First-party imports followed to the file and definition that they name, without importing anything."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from reviewer.repo.snapshot import parents
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Tree

_MOST_REEXPORTS = 12


class Symbol(NamedTuple):
    """A definition in a file or, with none, the module itself. A bare package has its folder's path."""

    path: str
    definition: Definition | None = None


class Modules:
    """Get one with `tree.shared(Modules)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._folders = {folder for path in tree.paths(".py") for folder in parents(path)}
        self._packages_by_name = defaultdict(list)
        for folder in sorted(self._folders - {""}):
            root = posixpath.dirname(folder)
            if not self._is_package(root) and (self._is_package(folder) or posixpath.basename(root) == "src"):
                self._packages_by_name[posixpath.basename(folder)].append(root)

    def roots(self, top_level: str, importer: str) -> list[str]:
        """The folders from which a file could import this top-level name, likeliest first. None: not ours.

        Those are the folders around the file that are not packages, their `src`, and then any place
        in the tree where a package of that name stands.
        """
        around = [
            root
            for folder in parents(importer)
            if not (folder and self._is_package(folder))
            for root in (folder, posixpath.join(folder, "src"))
        ]
        nearby = [root for root in around if self.module_at(posixpath.join(root, top_level))]
        return list(dict.fromkeys([*nearby, *self._packages_by_name.get(top_level, [])]))

    def module_at(self, stem: str) -> str | None:
        """The file, or the bare folder, that is the module at a path without its suffix."""
        files = (posixpath.join(stem, "__init__.py"), f"{stem}.py")
        return next((path for path in files if path in self._tree.snapshot), stem if stem in self._folders else None)

    def resolve(self, name: str, importer: str, depth: int = 0) -> Symbol | None:
        """What a dotted name from `PythonFile.name_of` or an outline means in a file. None: unknown or not ours."""
        if depth > _MOST_REEXPORTS:
            return None
        dots = len(name) - len(name.lstrip("."))
        parts = [part for part in name.split(".") if part]
        if dots:
            starts = parents(importer)[dots - 1 : dots]
        elif not parts:
            return None
        elif (outline := self._tree.outline(importer) if importer.endswith(".py") else None) and outline.get(parts[0]):
            return self._descend(Symbol(importer), parts, depth)
        else:
            starts = self.roots(parts[0], importer)
        found = (self._below(start, parts, depth) for start in starts)
        return next(filter(None, found), None)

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

    def _below(self, folder: str, parts: list[str], depth: int) -> Symbol | None:
        """The longest run of parts that is a module wins, and the rest are names in it."""
        for length in range(len(parts), -1, -1):
            if module := self.module_at(posixpath.join(folder, *parts[:length])):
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
        if submodule := self.module_at(posixpath.join(path.removesuffix("__init__.py"), name)):
            return Symbol(submodule)
        stars = outline.star_imports if outline else ()
        names = (f"{module}{'' if module.endswith('.') else '.'}{name}" for module in stars)
        return next(filter(None, (self.resolve(full, path, depth + len(stars)) for full in names)), None)

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self._tree.snapshot
