"""What a repository already does that our settings can describe."""

import posixpath
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from reviewer.configs.composer import Composer
from reviewer.configs.coverage.linking import Linking
from reviewer.repo.paths import is_within, literal_pattern
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import parents
from reviewer.semantics.copies.maps import likely_map
from reviewer.semantics.units import Units
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tools.pydocstyle import adopted_convention
from reviewer.tree import Tree

# Packages of a workspace have their own requirements too, but are meant to import each other.
_RECIPE_FOLDER = re.compile(r"(.*[-_])?(recipe|example|model|project|experiment|template|tutorial|demo)s|research")
_PARENT_KEY = re.compile(r"_*(base|parent|inherit|include|import|extend)s?(_(config|from|file))?_*", re.IGNORECASE)
_DOCSTRING_SECTIONS = {
    "google": re.compile(r"^ +Args:\r?$", re.MULTILINE),
    "numpy": re.compile(r"^ +Parameters\r?\n +---", re.MULTILINE),
    "pep257": re.compile(r"^ +:param \w", re.MULTILINE),
}


class Survey(NamedTuple):
    """`parent_keys` is empty where the defaults will do, and `schemas` is the setting of that name.

    `convention` is the docstring style that a tool here enforces if it `is_enforced`, else the commonest.
    """

    units: list[str]
    unit_patterns: list[str]
    copy_map: str | None
    hydra_roots: list[str]
    inherit_by_path: int
    parent_keys: list[str]
    schemas: dict[str, list[str]]
    convention: str | None
    is_enforced: bool


def survey(tree: Tree) -> Survey:
    """Look a tree over. Nothing in it is run."""
    units = _recipes(tree)
    composer = tree.shared(Composer)
    other_keys = _other_parent_keys(composer)
    enforced = adopted_convention(tree)
    return Survey(
        units,
        _patterns(units, tree.snapshot.folders),
        likely_map(tree),
        composer.roots,
        sum(run.dialect == "paths" for run in composer.inheriting) + other_keys.total(),
        [*tree.settings.configs.parent_keys, *other_keys] if other_keys else [],
        tree.shared(Linking).proposals(),
        enforced or _commonest_convention(tree),
        enforced is not None,
    )


def _recipes(tree: Tree) -> list[str]:
    """The outermost folders with their own requirements that stand side by side in a folder named for recipes."""
    guessed = {unit for unit in tree.shared(Units).guessed if not _is_in_package(unit, tree)}
    by_shelf = defaultdict(list)
    for unit in sorted(guessed):
        shelves = (folder for folder in parents(unit) if _RECIPE_FOLDER.fullmatch(posixpath.basename(folder)))
        if guessed.isdisjoint(parents(unit)) and not is_test(f"{unit}/") and (shelf := next(shelves, None)):
            by_shelf[shelf].append(unit)
    return [unit for units in by_shelf.values() if len(units) > 1 for unit in units]


def _is_in_package(folder: str, tree: Tree) -> bool:
    return any(f"{around}/__init__.py" in tree.snapshot for around in parents(folder))


def _patterns(units: list[str], folders: frozenset[str]) -> list[str]:
    """A wildcard where it names only units, so that it covers the next one too."""
    patterns = []
    for unit in units:
        shelf = posixpath.dirname(unit)
        beside = (folder for folder in folders if folder and posixpath.dirname(folder) == shelf)
        only_units = all(any(is_within(other, folder) for other in units) for folder in beside)
        patterns.append(f"{literal_pattern(shelf)}/*" if only_units else literal_pattern(unit))
    return [pattern for pattern in dict.fromkeys(patterns) if not _is_covered(pattern, patterns)]


def _is_covered(pattern: str, patterns: list[str]) -> bool:
    return any(f"{folder}/*" in patterns for folder in parents(pattern)[1:])


def _other_parent_keys(composer: Composer) -> Counter[str]:
    """Keys that are named like a parent and hold the path of another config."""
    keys: Counter[str] = Counter()
    for path, file in composer.files.items():
        for key, value in file.body.entries.items() if not file.parents and not path.startswith(".") else ():
            named = [posixpath.join(posixpath.dirname(path), item.text) for item in value.items or (value,)]
            targets = [composer.tree.snapshot.resolve(name) for name in named if name.endswith(YAML_SUFFIXES)]
            if _PARENT_KEY.fullmatch(key) and sum(target in composer.files for target in targets) == len(named):
                keys[key] += 1
    return keys


def _commonest_convention(tree: Tree) -> str | None:
    files = Counter(
        style
        for path in tree.paths(".py")
        if (source := tree.source(path))
        for style, section in _DOCSTRING_SECTIONS.items()
        if section.search(source.text)
    )
    return max(files, key=files.__getitem__, default=None)
