"""Which self-contained recipe, or unit, holds a path."""

import posixpath
import re

from reviewer.repo.paths import matches
from reviewer.repo.snapshot import parents
from reviewer.tree import Tree

_OWN_ENVIRONMENT = re.compile(
    r"requirements[^/]*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|environment\.ya?ml|Pipfile|(Docker|Container)file.*"
)


class Units:
    """The folders that stand on their own. Get one with `tree.shared(Units)`.

    `declared` are named by `[recipes] units`. `guessed` have Python code and their own requirements,
    project file or Dockerfile. The root is never a unit, and its `src` is never guessed to be one.
    """

    def __init__(self, tree: Tree) -> None:
        patterns = tree.settings.recipes.units
        named = {folder for folder in tree.snapshot.folders if folder and matches(patterns, f"{folder}/")}
        self.declared = frozenset(folder for folder in named if named.isdisjoint(parents(folder)))
        with_code = {folder for path in tree.paths(".py") for folder in parents(path)}
        self.guessed = frozenset(
            folder
            for folder, name in map(posixpath.split, tree.paths())
            if folder not in ("", "src") and folder in with_code and _OWN_ENVIRONMENT.fullmatch(name)
            if name != "setup.py" or not _is_in_package(folder, tree)
        )

    def declared_unit(self, path: str) -> str | None:
        """The declared unit that is or holds a path."""
        return _nearest(self.declared, path)

    def likely_unit(self, path: str) -> str | None:
        """The declared unit that is or holds a path or, where there is none, the nearest guessed one."""
        return self.declared_unit(path) or _nearest(self.guessed, path)


def _is_in_package(folder: str, tree: Tree) -> bool:
    return any(f"{outer}/__init__.py" in tree.snapshot for outer in (folder, *parents(folder)))


def _nearest(units: frozenset[str], path: str) -> str | None:
    return next((folder for folder in (path, *parents(path)) if folder in units), None)
