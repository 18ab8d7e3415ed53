"""The modules and packages that a tree's paths make, whoever may import them."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from reviewer.repo.snapshot import parents
from reviewer.tree import Tree


class SplitImport(NamedTuple):
    """`folder` is where a relative import starts. It is None for an absolute one, and one that leaves the tree."""

    folder: str | None
    parts: list[str]


def split_import(module: str, importer: str) -> SplitImport:
    """A dotted name without its leading dots, and the folder that those lead to."""
    dots = len(module) - len(module.lstrip("."))
    folders = parents(importer)[dots - 1 : dots] if dots else []
    return SplitImport(next(iter(folders), None), [part for part in module.split(".") if part])


def stem_of(path: str) -> str:
    """A module's path without its suffix. That of a package is its folder."""
    stem = path.removesuffix(".py").removesuffix(".pyi")
    return posixpath.dirname(stem) if posixpath.basename(stem) == "__init__" else stem


def module_name(path: str) -> str:
    """The last part of the name under which a file is imported."""
    return posixpath.basename(stem_of(path))


def is_file(module: str) -> bool:
    """Whether a module has code, unlike a bare folder, which is a portion of a namespace package."""
    return module.endswith(".py")


def has_submodules(module: str) -> bool:
    """Whether a module is a package, regular or bare."""
    return not is_file(module) or posixpath.basename(module) == "__init__.py"


class Layout:
    """Get one with `tree.shared(Layout)`."""

    def __init__(self, tree: Tree) -> None:
        files = tree.paths(".py")
        self._files = defaultdict(list)
        for path in files:
            self._files[posixpath.dirname(path)].append(path)
        self._modules = {folder: folder for inner in self._files for folder in (inner, *parents(inner))}
        # A package wins over a file of its name, and a file over a bare folder.
        self._modules |= {stem_of(path): path for path in sorted(files, key=has_submodules)}
        self._holders = defaultdict(list)
        for folder, name in map(posixpath.split, sorted(self._modules.keys() - {""})):
            self._holders[name].append(folder)

    def module_at(self, folder: str, *parts: str) -> str | None:
        """The file, or the bare folder, that is the module at a path without its suffix."""
        return self._modules.get("/".join((folder, *parts) if folder else parts))

    def files_in(self, folder: str) -> list[str]:
        """The Python files that stand directly in a folder."""
        return self._files.get(folder, [])

    def holders(self, name: str) -> list[str]:
        """The folders in which a module of this name stands."""
        return self._holders.get(name, [])

    def is_package(self, folder: str) -> bool:
        """Whether a folder has an `__init__.py`. The tree's own name is not known, so its root never counts."""
        return bool(folder) and self._modules.get(folder) == f"{folder}/__init__.py"

    def is_in_package(self, folder: str) -> bool:
        """Whether a folder is a package or lies in one."""
        return any(map(self.is_package, (folder, *parents(folder))))

    def is_namespace(self, module: str) -> bool:
        """Whether a module is a bare folder outside any package, to which other distributions may add."""
        return not is_file(module) and not self.is_in_package(module)

    def base_of(self, path: str) -> str:
        """The nearest folder around a file that is not a package."""
        return next(folder for folder in parents(path) if not self.is_package(folder))
