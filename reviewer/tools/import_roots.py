"""Where each file's imports come from, and which files a change can reach."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import parents
from reviewer.semantics.modules import Modules, is_around
from reviewer.semantics.units import Units
from reviewer.tools.import_scan import Imports, code_of, imports_by_path
from reviewer.tree import PYTHON, Tree

Roots = tuple[str, ...]


class Batch(NamedTuple):
    """Files that can be checked together, with the folders from which they import."""

    roots: Roots
    paths: tuple[str, ...]


def module_name(path: str) -> str:
    """The last part of the name under which a file is imported."""
    return posixpath.basename(posixpath.splitext(path)[0].removesuffix("/__init__"))


class ImportRoots:
    """Get one with `tree.shared(ImportRoots)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._modules = tree.shared(Modules)
        self._units = tree.shared(Units)
        self._module = cache(self._find_module)
        self._needs = cache(self._find_needs)
        self._module_names = {part for path in tree.paths(".py") for part in path.removesuffix(".py").split("/")}

    def of(self, name: str, importer: str) -> Roots:
        """That of `Modules.import_roots` which a Python file uses: none if in doubt, several for a namespace."""
        if name not in self._module_names:
            return ()
        roots = [root for root in self._modules.import_roots(name, importer) if self._can_supply(root, name, importer)]
        regular = [root for root in roots if self._module(root, name).endswith(".py")]
        if nearby := [root for root in regular if is_around(root, importer)]:
            return (nearby[0],)
        return tuple(roots if not regular else regular if len(regular) == 1 else ())

    def may_import(self, importer: str, path: str) -> bool:
        """Whether a file may import a module directly. This errs towards yes."""
        stem = posixpath.splitext(path)[0]
        module, imports = stem.removesuffix("/__init__"), self._imports(importer)
        *folders, name = module.split("/")
        if name not in imports.words:
            return False
        if not imports.top_level.isdisjoint(folders) or any(is_within(module, one) for one in imports.folders):
            return True
        return name in imports.top_level and (module != stem or is_around("/".join(folders), importer))

    def direct_importers(self, path: str) -> list[str]:
        """The other modules that may import one directly."""
        naming = self._tree.mentioning([module_name(path)], self._tree.paths(".py"))
        return [other for other in naming if other != path and self.may_import(other, path)]

    def importers_of(self, modules: Iterable[str]) -> set[str]:
        """Some files, which need not exist, and all that may import them, however indirectly.

        This errs towards more files.
        """
        paths = self._tree.paths(*PYTHON)
        importers = defaultdict(list)
        for path in paths:
            for word in self._imports(path).words:
                importers[word].append(path)
        reached = set(modules)
        pending = list(reached)
        while pending:
            module = pending.pop()
            naming = (path for path in importers[module_name(module)] if path not in reached)
            found = {path for path in naming if self.may_import(path, module)}
            reached |= found
            pending += found
        return reached

    def batches(self, paths: Iterable[str]) -> list[Batch]:
        """As few batches as will do, such that each name means in its batch what it means to its importer."""
        alike: defaultdict[tuple[str | None, tuple[tuple[str, Roots], ...]], list[str]] = defaultdict(list)
        for path in paths:
            alike[self._units.likely_unit(path), tuple(self._needs(path).items())].append(path)
        shared = self._needs_of_units({unit for unit, _ in alike})
        packed: list[tuple[dict[str, Roots], list[str]]] = []
        for (unit, own), files in alike.items():
            needs = dict(own)
            for name, roots in shared[unit].items():
                if name not in needs and self._is_consistent(needs | {name: roots}):
                    needs[name] = roots
            for held, members in packed:
                if all(held.get(name, needs[name]) == needs[name] for name in needs) and self._is_consistent(
                    held | needs
                ):
                    held.update(needs)
                    members.extend(files)
                    break
            else:
                packed.append((needs, files))
        return [Batch(_search_order(needs), tuple(sorted(files))) for needs, files in packed]

    def _find_needs(self, path: str) -> dict[str, Roots]:
        return {name: roots for name in sorted(self._imports(path).top_level) if (roots := self.of(name, path))}

    def _needs_of_units(self, units: set[str | None]) -> dict[str | None, dict[str, Roots]]:
        """What a file's imports may import in turn: the names that its unit takes from its own top or from outside."""
        needs: dict[str | None, dict[str, Roots]] = {unit: {} for unit in units}
        for path in self._tree.paths(".py"):
            if (unit := self._units.likely_unit(path)) in needs:
                for name, roots in self._needs(path).items():
                    if is_around(roots[0], f"{unit}/." if unit else ".") or not is_around(roots[0], path):
                        needs[unit].setdefault(name, roots)
        return needs

    def _is_consistent(self, needs: Mapping[str, Roots]) -> bool:
        order = _search_order(needs)
        return all(
            next((root for root in order if self._module(root, name).endswith(".py")), roots[0]) in roots
            for name, roots in needs.items()
        )

    def _find_module(self, root: str, name: str) -> str:
        return self._modules.module_at(posixpath.join(root, name)) or ""

    def _can_supply(self, root: str, name: str, importer: str) -> bool:
        if self._module(root, name) == importer and not importer.endswith("__init__.py"):
            return False
        if not is_around(root, importer):
            return self._units.declared_unit(root) in (None, self._units.declared_unit(importer))
        # A folder inside a package is on the path only while one of its scripts runs.
        in_package = any(f"{folder}/__init__.py" in self._tree.snapshot for folder in parents(root))
        return not in_package or (root == posixpath.dirname(importer) and "__main__" in code_of(self._tree, importer))

    def _imports(self, path: str) -> Imports:
        return self._tree.shared(imports_by_path)(path)


def _search_order(needs: Mapping[str, Roots]) -> Roots:
    return tuple(sorted({root for roots in needs.values() for root in roots}, key=lambda root: (-len(root), root)))
