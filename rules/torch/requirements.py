"""The oldest release of torch that a tree's own requirements allow."""

import re
from functools import cache
from typing import NamedTuple

from reviewer import Tree
from reviewer.repo.snapshot import parents
from reviewer.semantics.requirements import Requirements

_FLOOR = re.compile(r"[\s(]*(?:={1,3}|>=?|~=?|\^)?\s*v?(\d{1,4})(?:\.(\d{1,4}))?")


class Requirement(NamedTuple):
    """Where torch is required. `oldest` is the major and minor version of the lower bound, if there is one."""

    path: str
    line: int
    oldest: tuple[int, int] | None


class TorchRequirements:
    """Get one with `tree.shared(TorchRequirements)`."""

    def __init__(self, tree: Tree) -> None:
        self._requirements = tree.shared(Requirements)
        self._lowest = cache(self._lowest_in)

    def nearest(self, path: str) -> Requirement | None:
        """The lowest bound in the nearest folder around a file that requires torch at all."""
        return next(filter(None, map(self._lowest, parents(path))), None)

    def _lowest_in(self, folder: str) -> Requirement | None:
        declared: list[Requirement] = []
        for manifest in self._requirements.manifests(folder):
            of_torch = [one for one in self._requirements.declared_in(manifest) if one.name in ("torch", "pytorch")]
            # An extra or a group counts only where the package's own dependencies say nothing.
            binding = [one for one in of_torch if not one.is_optional] or of_torch
            declared += [Requirement(one.path, one.line, _oldest(one.bounds)) for one in binding]
        return min(declared, key=lambda one: (one.oldest is None, one.oldest), default=None)


def _oldest(bounds: str) -> tuple[int, int] | None:
    floors = (_FLOOR.match(clause) for clause in bounds.split(","))
    return max(((int(floor[1]), int(floor[2] or 0)) for floor in floors if floor), default=None)
