"""Families of copied files as the page's data: the declared ones, and those that are merely alike."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from reviewer.core.errors import UnreadableError
from reviewer.engine.review import Review
from reviewer.report.html_text import Cell, Row, side_by_side
from reviewer.semantics.copies.declared import DeclaredCopies, Pair
from reviewer.semantics.copies.drift import banner, drift_of
from reviewer.syntax.source import Source
from reviewer.tree import Tree

_FEWEST_LINES = 20
_LEAST_LIKENESS = 0.7
_MOST_LINES_COMPARED = 5000
_MOST_ROWS = 120


class Copy(Struct):
    """`lines` counts the rows that differ, of which `rows` holds only the first if it is `cut`."""

    path: str
    state: str
    lines: int = 0
    rows: list[Row] = []
    cut: bool = False


class Family(Struct):
    """Copies are in order of their drift, most first."""

    source: str
    declared: bool
    copies: list[Copy]


class _Alike(NamedTuple):
    lines: frozenset[str]
    paths: list[str]


def families(review: Review) -> list[Family]:
    """The families with a file that the report is about: drifted before in step, then declared before alike."""
    tree = review.head
    declared = defaultdict(list)
    for pair in tree.shared(DeclaredCopies).pairs:
        declared[pair.source].append(pair.copy)
    groups = [(True, [source, *copies]) for source, copies in declared.items()]
    groups += [(False, paths) for paths in _alike(tree, {copy for copies in declared.values() for copy in copies})]
    found = [
        Family(paths[0], is_declared, sorted((_copy(paths[0], path, tree) for path in paths[1:]), key=_by_drift))
        for is_declared, paths in groups
        if any(tree.in_focus(path) and review.reports_on(path) for path in paths)
    ]
    return sorted(
        found, key=lambda family: (family.copies[0].state == "same", not family.declared, -len(family.copies))
    )


def _by_drift(copy: Copy) -> tuple[bool, int]:
    return copy.state == "same", -copy.lines


def _alike(tree: Tree, declared_copies: set[str]) -> Iterator[list[str]]:
    by_name: defaultdict[str, list[_Alike]] = defaultdict(list)
    for path in tree.paths(".py"):
        if path in declared_copies or tree.is_excluded(path) or not (source := tree.source(path)):
            continue
        # Licence headers and imports are alike in files that have nothing to do with each other.
        lines = frozenset(
            line for line in map(str.strip, source.lines) if not line.startswith(("#", "import ", "from "))
        )
        if len(lines) >= _FEWEST_LINES:
            groups = by_name[posixpath.basename(path)]
            like = (group for group in groups if len(lines & group.lines) >= _LEAST_LIKENESS * len(lines | group.lines))
            if group := next(like, None):
                group.paths.append(path)
            else:
                groups.append(_Alike(lines, [path]))
    return (group.paths for groups in by_name.values() for group in groups if len(group.paths) > 1)


def _copy(source_path: str, path: str, tree: Tree) -> Copy:
    try:
        drift = drift_of(Pair(source_path, path), tree)
    except UnreadableError:
        return Copy(path, "unreadable")
    source, copy = tree.source(source_path), tree.source(path)
    if not (drift and source and copy) or max(len(source.lines), len(copy.lines)) > _MOST_LINES_COMPARED:
        return Copy(path, drift.kind if drift else "same")
    rows = side_by_side(_without_banner(source, copy), _without_banner(copy, source))
    differing = sum(1 for row in rows if row and (row[0] and row[0][1]) != (row[1] and row[1][1]))
    return Copy(path, drift.kind, differing, rows[:_MOST_ROWS], len(rows) > _MOST_ROWS)


def _without_banner(file: Source, other: Source) -> list[Cell]:
    skipped = banner(file, other)
    return [cell for cell in enumerate(file.lines, 1) if cell[0] not in skipped]
