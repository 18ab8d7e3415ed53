"""Which files could share code, and which keep their own on purpose."""

import posixpath
from collections.abc import Callable
from functools import cache, partial

from reviewer.core.findings import Evidence
from reviewer.repo.paths import is_within
from reviewer.repo.roles import (
    MAINTAINED_ELSEWHERE,
    is_guideline,
    is_shipped_alone,
    is_stand_alone,
    line_accepting_copies,
    one_of_a_kind_folder,
    origins_of,
)
from reviewer.semantics.units import Units
from reviewer.tree import Tree


def home_of(path: str, tree: Tree) -> str:
    """The recipe, model or package within which a file can share code. A script outside any is its own."""
    return tree.shared(_homes)(path)


def policy_of_copying(path: str, tree: Tree) -> Evidence | None:
    """Where a guide that covers a file says that code is repeated on purpose."""
    return next((said for folder, said in tree.shared(_policies) if is_within(path, folder)), None)


def _policies(tree: Tree) -> list[tuple[str, Evidence]]:
    """A guide in a hidden folder such as `.github` speaks for the whole repository."""
    guides = filter(None, map(tree.source, filter(is_guideline, tree.paths())))
    return [
        (
            "" if guide.path.startswith(".") else posixpath.dirname(guide.path),
            Evidence("this guide says that code is repeated on purpose", guide.path, line),
        )
        for guide in guides
        if (line := line_accepting_copies(guide))
    ]


def _homes(tree: Tree) -> Callable[[str], str]:
    """Each member of a family of copies asks for the home of every other."""
    return cache(partial(_home_of, tree=tree))


def _home_of(path: str, tree: Tree) -> str:
    units = tree.shared(Units)
    if declared := units.declared_unit(path):
        return declared
    unit = units.likely_unit(path) or ""
    if is_shipped_alone(path) or _says_it_is_copied(path, tree) or (not unit and is_stand_alone(path)):
        return path
    return max(unit, one_of_a_kind_folder(path), key=len)


def _says_it_is_copied(path: str, tree: Tree) -> bool:
    source = tree.source(path)
    return source is not None and not MAINTAINED_ELSEWHERE.isdisjoint(origins_of(source))
