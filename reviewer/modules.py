"""First-party imports followed to the file and definition that they name, without importing anything."""

import posixpath
import re
import sys
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from reviewer.repo.paths import is_test
from reviewer.repo.snapshot import parents
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Tree

_MOST_REEXPORTS = 12
_MAKES_NAMES = re.compile(r"sys\.(modules\[|modules\.(update|setdefault)|meta_path)|__path__\s*[=.]|globals\(\)")
_COMPILED = (".pyi", ".pyx", ".so", ".pyd", ".cpp", ".cu", ".proto")
PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")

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
        self._folders = {folder for path in tree.paths(".py") for folder in parents(path)}
        self._places_around = cache(self._find_places_around)
        self._resolved = cache(self._resolve)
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
        nearby = self._places_around(top_level, posixpath.dirname(importer))
        return list(dict.fromkeys([*nearby, *self._packages_by_name.get(top_level, [])]))

    def import_roots(self, top_level: str, importer: str) -> list[str]:
        """Those `roots` that are around the file or are installed, so that no third party's package is meant."""
        return [root for root in self.roots(top_level, importer) if self._can_import_from(root, importer)]

    def module_at(self, stem: str) -> str | None:
        """The file, or the bare folder, that is the module at a path without its suffix."""
        files = (posixpath.join(stem, "__init__.py"), f"{stem}.py")
        return next((path for path in files if path in self._tree.snapshot), stem if stem in self._folders else None)

    def resolve(self, name: str, importer: str, depth: int = 0) -> Symbol | None:
        """What a dotted name from `PythonFile.name_of` or an outline means in a file. None: unknown or not ours."""
        return self._resolved(name, importer, depth)

    def resolve_written(self, name: str, path: str) -> Symbol | None:
        """What a dotted name means as a file writes it, such as an annotation: through that file's own imports."""
        return self._descend(Symbol(path), name.split("."), 0)

    def gap(self, name: str, importer: str) -> Gap | None:
        """Where an absolute first-party name surely fails to resolve. None: it resolves, may do, or is not ours."""
        parts = name.split(".")
        if parts[0] in sys.stdlib_module_names or not all(part.isidentifier() for part in parts):
            return None
        walks = [self._walk(root, parts) for root in self.import_roots(parts[0], importer)]
        furthest = max((length for _, length in walks), default=len(parts))
        owners = [owner for owner, length in walks if length == furthest]
        # A bare folder at the top is a namespace, to which other distributions may add.
        if furthest == len(parts) or (furthest == 1 and not all(owner.path.endswith(".py") for owner in owners)):
            return None
        if any(self.may_have(owner, parts[furthest]) for owner in owners):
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

    def _resolve(self, name: str, importer: str, depth: int) -> Symbol | None:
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

    def _find_places_around(self, top_level: str, start: str) -> list[str]:
        around = [
            root
            for folder in dict.fromkeys([start, *parents(start)])
            if not (folder and self._is_package(folder))
            for root in (folder, posixpath.join(folder, "src"))
        ]
        return [root for root in around if self.module_at(posixpath.join(root, top_level))]

    def _can_import_from(self, root: str, importer: str) -> bool:
        project = root.removesuffix("src").rstrip("/") if posixpath.basename(root) == "src" else root
        installable = any(posixpath.join(project, name) in self._tree.snapshot for name in PROJECT_FILES)
        return project in parents(importer) or (installable and not is_test(f"{root}/"))

    def _walk(self, root: str, parts: list[str]) -> tuple[Symbol, int]:
        """The last thing that the parts lead to, and how many of them it took."""
        symbol = Symbol(self.module_at(posixpath.join(root, parts[0])) or "")
        for length, part in enumerate(parts[1:], 1):
            submodule = self.module_at(posixpath.join(root, *parts[: length + 1]))
            if (inner := Symbol(submodule) if submodule else self.member(symbol, part)) is None:
                return symbol, length
            symbol = inner
        return symbol, len(parts)

    def may_have(self, owner: Symbol, name: str, depth: int = 0) -> bool:
        """Whether something that we cannot see may supply a name."""
        if name.startswith("__") or depth > _MOST_REEXPORTS:
            return True
        if owner.definition:
            foreign = set(self.lineage(owner)[1]) - EMPTY_BASES
            return owner.definition.kind != "class" or bool(foreign or self.member(owner, "__getattr__"))
        stem = posixpath.join(owner.path.removesuffix("__init__.py"), name)
        if stem in self._tree.snapshot.entries or any(stem + suffix in self._tree.snapshot for suffix in _COMPILED):
            return True
        if not owner.path.endswith(".py"):
            return False
        outline, source = self._tree.outline(owner.path), self._tree.source(owner.path)
        if not outline or not source or {name, "__getattr__"} & set(outline.imports) or outline.get("__getattr__"):
            return True
        stars = (self.resolve(module, owner.path) for module in outline.star_imports)
        return bool(_MAKES_NAMES.search(source.text)) or any(
            star is None or self.may_have(star, name, depth + len(outline.star_imports)) for star in stars
        )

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
