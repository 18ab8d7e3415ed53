"""Which files could share code, and which keep their own on purpose."""

import re
from collections.abc import Callable
from functools import cache, partial

from reviewer import Tree
from reviewer.repo.roles import MAINTAINED_ELSEWHERE, origins_of
from reviewer.semantics.units import Units

# Each folder directly inside one of these is written to be read, or lifted out, on its own.
_ONE_OF_A_KIND = re.compile(r"(.*/)?(models|recipes|examples|experiments|projects|research|tutorials)/[^/]+(?=/)")
_STANDS_ALONE = re.compile(r"(^|/)(scripts|examples|experiments|benchmarks|tutorials|notebooks|docs)/")
# Hugging Face copies a model's file into each checkpoint, where it can import nothing of its neighbours'.
_IS_SHIPPED_ALONE = re.compile(r"(^|/)modeling_\w+\.py$|\.ipynb$")


def home_of(path: str, tree: Tree) -> str:
    """The recipe, model or package within which a file can share code. A script outside any is its own."""
    return tree.shared(_homes)(path)


def _homes(tree: Tree) -> Callable[[str], str]:
    """Each member of a family of copies asks for the home of every other."""
    return cache(partial(_home_of, tree=tree))


def _home_of(path: str, tree: Tree) -> str:
    units = tree.shared(Units)
    if declared := units.declared_unit(path):
        return declared
    unit = units.likely_unit(path) or ""
    if _IS_SHIPPED_ALONE.search(path) or _says_it_is_copied(path, tree) or (not unit and _STANDS_ALONE.search(path)):
        return path
    family_member = _ONE_OF_A_KIND.match(path)
    return max(unit, family_member[0] if family_member else "", key=len)


def _says_it_is_copied(path: str, tree: Tree) -> bool:
    source = tree.source(path)
    return source is not None and not MAINTAINED_ELSEWHERE.isdisjoint(origins_of(source))
