"""ty takes one import path for a whole run, so files are checked in batches that agree on theirs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from reviewer.repo.paths import is_within
from reviewer.semantics.imports.layout import Layout, is_file
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.semantics.units import Units
from reviewer.tree import Tree

Roots = tuple[str, ...]


class Batch(NamedTuple):
    """Files that can be checked together, with the folders from which they import."""

    roots: Roots
    paths: tuple[str, ...]


class Batches:
    """Get one with `tree.shared(Batches)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._layout = tree.shared(Layout)
        self._units = tree.shared(Units)
        self._needs = cache(self._find_needs)

    def of(self, paths: Iterable[str]) -> list[Batch]:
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
        names, roots_of = (
            sorted(self._tree.shared(Scans).of(path).top_levels),
            self._tree.shared(ImportPath).trusted_roots,
        )
        return {name: roots for name in names if (roots := roots_of(name, path))}

    def _needs_of_units(self, units: set[str | None]) -> dict[str | None, dict[str, Roots]]:
        """What a file's imports may import in turn: the names that its unit takes from its own top or from outside."""
        needs: dict[str | None, dict[str, Roots]] = {unit: {} for unit in units}
        for path in self._tree.paths(".py"):
            if (unit := self._units.likely_unit(path)) in needs:
                for name, roots in self._needs(path).items():
                    if _is_around(roots[0], f"{unit}/." if unit else ".") or not _is_around(roots[0], path):
                        needs[unit].setdefault(name, roots)
        return needs

    def _is_consistent(self, needs: Mapping[str, Roots]) -> bool:
        order = _search_order(needs)
        return all(
            next((root for root in order if self._is_regular(root, name)), roots[0]) in roots
            for name, roots in needs.items()
        )

    def _is_regular(self, root: str, name: str) -> bool:
        return is_file(self._layout.module_at(root, name) or "")


def _is_around(root: str, path: str) -> bool:
    """Whether a root is a folder around the path, or such a folder's `src`."""
    return is_within(path, "" if root == "src" else root.removesuffix("/src"))


def _search_order(needs: Mapping[str, Roots]) -> Roots:
    return tuple(sorted({root for roots in needs.values() for root in roots}, key=lambda root: (-len(root), root)))
