"""A quick search of Python text for what may be a path, a flag or a name of ours, to spare parsing the rest."""

import posixpath
import re
from functools import cache

from reviewer.facts.fact import Fact
from reviewer.syntax.source import Source
from reviewer.tree import Tree

_PATHS_AND_FLAGS = (
    re.compile(r"/[\w.-]+\.(?:py|sh|ya?ml|toml|md|ipynb)\b"),
    re.compile(r"--(?<![\"'-]--)[a-zA-Z][\w.-]*"),
)


def hints_in_code(tree: Tree, paths: list[str]) -> dict[str, str]:
    """For each file, the words that may refer to something in the tree."""
    return tree.readable_facts(hints_fact(tree), paths)


def hints_fact(tree: Tree) -> Fact[str]:
    """It depends on the names of the tree's packages."""
    packages = set(map(posixpath.dirname, tree.paths("/__init__.py")))
    tops = {posixpath.basename(folder) for folder in packages if posixpath.dirname(folder) not in packages}
    return _fact_for(tuple(sorted(filter(str.isprintable, tops))))


@cache
def _fact_for(packages: tuple[str, ...]) -> Fact[str]:
    return Fact(_hints, str, python=False, options=packages)


def _hints(source: Source, packages: tuple[str, ...]) -> str:
    patterns = [*_PATHS_AND_FLAGS, *(_names_in(top) for top in packages if f"{top}." in source.text)]
    return " ".join(found for pattern in patterns for found in pattern.findall(source.text))


@cache
def _names_in(package: str) -> re.Pattern[str]:
    top = re.escape(package)
    return re.compile(rf"{top}\.(?<=[ `'\"]{top}\.)(?<!from {top}\.)(?<!import {top}\.)[\w.]+")
