"""First-party imports followed to the file and definition that they name, without importing anything."""

import posixpath
import re
import sys
from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple

from reviewer.repo.paths import is_within
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import parents
from reviewer.semantics.requirements import Requirements
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Tree

_MOST_REEXPORTS = 12
_MAKES_NAMES = re.compile(
    r"(?<!\bin )globals\(\)(?!\[[^\]\n]*\](?! *=[^=])|\.(get|items|keys|values)\()"
    r"|(locals|vars)\(\)(\[.*\] *=[^=]|\.update\()|\n\w.*\b(locals|vars)\(\)"
    r"|(?<![\w.])exec\(|sys\.modules\[__(name|package)__\]|global_enum"
)
_MAKES_MODULES = re.compile(
    r"sys\.(modules\s*(\[.*\]\s*=[^=]|\.update|\.setdefault)|meta_path)|__path__\s*(\+?=|\.)|declare_namespace"
)
_NOT_CODE = (".md", ".rst", ".txt", ".yaml", ".yml", ".json", ".toml", ".sh")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")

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


def makes_names(code: str) -> bool:
    """Whether a module may give itself names that no statement spells out. Looking one up does not count."""
    return _MAKES_NAMES.search(code) is not None


def makes_modules(code: str) -> bool:
    """Whether a module may make others importable that are not where their names say."""
    return _MAKES_MODULES.search(code) is not None


def is_around(root: str, importer: str) -> bool:
    """Whether a root is a folder around the file, or such a folder's `src`."""
    return is_within(importer, _project_of(root))


def _project_of(root: str) -> str:
    return posixpath.dirname(root) if posixpath.basename(root) == "src" else root


class Modules:
    """Get one with `tree.shared(Modules)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._folders = {folder for path in tree.paths(".py") for folder in parents(path)}
        self._places_around = cache(self._find_places_around)
        self._resolved = cache(self._resolve)
        self._is_installable = cache(self._builds)
        self._packages_by_name = defaultdict(list)
        for folder in sorted(self._folders - {""}):
            root = posixpath.dirname(folder)
            if not self._is_package(root) and (self._is_package(folder) or posixpath.basename(root) == "src"):
                self._packages_by_name[posixpath.basename(folder)].append(root)

    def import_roots(self, top_level: str, importer: str) -> list[str]:
        """The folders from which a file surely imports our own module of this name, likeliest first.

        They are around the file or belong to a project that builds the package. None: a third party's may be meant.
        """
        roots = self._roots(top_level, importer)
        ours = [root for root in roots if is_around(root, importer) or self._is_installable(root, top_level)]
        return [] if ours and self.is_foreign(top_level) else ours

    def is_foreign(self, top_level: str) -> bool:
        """Whether a name is the standard library's or a dependency's, whatever files are named like it."""
        return top_level in sys.stdlib_module_names or top_level.lower() in self._tree.shared(Requirements).third_party

    def has_source_at(self, stem: str) -> bool:
        """Whether something that we do not read may be a module at a path: a link, a stub, a template or C++."""
        return stem in self._stems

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
        if not all(part.isidentifier() for part in parts):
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

    def may_have(self, owner: Symbol, name: str, depth: int = 0) -> bool:
        """Whether code that we cannot follow, or a file that we do not read, may supply a name."""
        if name.startswith("__") or depth > _MOST_REEXPORTS:
            return True
        if owner.definition:
            foreign = set(self.lineage(owner)[1]) - EMPTY_BASES
            return owner.definition.kind != "class" or bool(foreign or self.member(owner, "__getattr__"))
        if self.has_source_at(posixpath.join(owner.path.removesuffix("__init__.py"), name)):
            return True
        if not owner.path.endswith(".py"):
            return False
        outline, source = self._tree.outline(owner.path), self._tree.source(owner.path)
        if not outline or not source or {name, "__getattr__"} & set(outline.imports) or outline.get("__getattr__"):
            return True
        stars = (self.resolve(module, owner.path) for module in outline.star_imports)
        return (
            makes_names(source.text)
            or makes_modules(source.text)
            or any(star is None or self.may_have(star, name, depth + len(outline.star_imports)) for star in stars)
        )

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
            starts = self._roots(parts[0], importer)
        found = (self._below(start, parts, depth) for start in starts)
        return next(filter(None, found), None)

    def _roots(self, top_level: str, importer: str) -> list[str]:
        """The folders from which a file could import this top-level name, likeliest first. None: not ours.

        Those are the folders around the file that are not packages, their `src`, and then any place
        in the tree where a package of that name stands.
        """
        nearby = self._places_around(top_level, posixpath.dirname(importer))
        return list(dict.fromkeys([*nearby, *self._packages_by_name.get(top_level, [])]))

    def _find_places_around(self, top_level: str, start: str) -> list[str]:
        around = [
            root
            for folder in dict.fromkeys([start, *parents(start)])
            if not (folder and self._is_package(folder))
            for root in (folder, posixpath.join(folder, "src"))
        ]
        return [root for root in around if self.module_at(posixpath.join(root, top_level))]

    def _builds(self, root: str, name: str) -> bool:
        project = [
            path for file in _PROJECT_FILES if (path := posixpath.join(_project_of(root), file)) in self._tree.snapshot
        ]
        is_named = root != _project_of(root) or self._tree.mentioning([name, name.replace("_", "-")], project)
        return bool(project and is_named) and not is_test(f"{root}/")

    @cached_property
    def _stems(self) -> set[str]:
        files = (path.rpartition("/") for path in self._tree.snapshot.entries if not path.endswith(_NOT_CODE))
        return {folder + slash + name.partition(".")[0] for folder, slash, name in files}

    def _walk(self, root: str, parts: list[str]) -> tuple[Symbol, int]:
        """The last thing that the parts lead to, and how many of them it took."""
        symbol = Symbol(self.module_at(posixpath.join(root, parts[0])) or "")
        for length, part in enumerate(parts[1:], 1):
            submodule = self.module_at(posixpath.join(root, *parts[: length + 1]))
            if (inner := Symbol(submodule) if submodule else self.member(symbol, part)) is None:
                return symbol, length
            symbol = inner
        return symbol, len(parts)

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
