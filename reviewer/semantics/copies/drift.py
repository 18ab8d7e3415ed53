"""How a copy differs from its source, with notice banners and line endings set aside."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from reviewer.core.findings import Edit
from reviewer.repo.roles import MAINTAINED_ELSEWHERE, header_of, origins_in
from reviewer.semantics.copies.declared import Pair
from reviewer.syntax.source import Source
from reviewer.tree import Tree

# Beyond this many lines between the first and last difference, finding the smallest edits is too slow.
_MOST_LINES_ALIGNED = 5000


class Difference(NamedTuple):
    """The edit that brings some lines of the copy back in step, and the line of the source that they follow."""

    edit: Edit
    source_line: int


class Drift(NamedTuple):
    """`differences` is empty unless both files are text."""

    kind: Literal["differs", "no copy", "no source"]
    differences: tuple[Difference, ...] = ()


def drift_of(pair: Pair, tree: Tree) -> Drift | None:
    """None if the copy is in step. Raises UnreadableError."""
    snapshot = tree.snapshot
    if pair.source not in snapshot:
        return Drift("no source")
    if pair.copy not in snapshot:
        return Drift("no copy")
    if snapshot.blob(pair.source) == snapshot.blob(pair.copy):
        return None
    source, copy = tree.source(pair.source), tree.source(pair.copy)
    if source is None or copy is None:
        return Drift("differs")
    differences = tuple(_differences(source, copy))
    return Drift("differs", differences) if differences else None


def banner(file: Source, other: Source) -> set[int]:
    """The lines at the top of a file that say that it is copied, and that the other file does not have."""
    header, theirs = header_of(file), header_of(other)
    shared = {line for line in theirs if re.search(r"\w", line)}
    found: set[int] = set()
    for is_own, run in groupby(enumerate(header, 1), lambda item: bool(item[1].strip()) and item[1] not in shared):
        worded = [n for n, line in run if re.search(r"\w", line)]
        if is_own and worded and MAINTAINED_ELSEWHERE & origins_in("\n".join(header[worded[0] - 1 : worded[-1]])):
            found.update(range(worded[0], worded[-1] + 1))
    # The blank lines and rules that set a banner apart belong to it, as far as the other file has fewer.
    spare = Counter(line for n, line in enumerate(header, 1) if n not in found) - Counter(theirs)
    beside = [n + step for n in sorted(found) for step in (-1, 1)]
    for n in beside:
        if 0 < n <= len(header) and n not in found and spare[line := header[n - 1]] and not re.search(r"\w", line):
            spare[line] -= 1
            found.add(n)
            beside += [n - 1, n + 1]
    # Half a docstring cannot be set aside.
    return set() if sum(header[n - 1].count('"""') for n in found) % 2 else found


def _differences(source: Source, copy: Source) -> Iterator[Difference]:
    wanted_at, found_at = _numbers(source, copy), _numbers(copy, source)
    wanted, found = [source.lines[n - 1] for n in wanted_at], [copy.lines[n - 1] for n in found_at]
    for start, end, wanted_start, wanted_end in _unequal_runs(found, wanted):
        text = "".join(f"{line}\n" for line in wanted[wanted_start:wanted_end])
        source_line = wanted_at[min(wanted_start, len(wanted) - 1)] if wanted else 1
        if start == end:
            line = found_at[start] if start < len(found) else len(copy.lines) + 1
            yield Difference(Edit(copy.path, line, line - 1, text), source_line)
        # A run that spans the banner becomes one edit on each side of it.
        for _, run in groupby(enumerate(found_at[start:end]), lambda item: item[1] - item[0]):
            lines = [line for _, line in run]
            yield Difference(Edit(copy.path, lines[0], lines[-1], text), source_line)
            text = ""


def _numbers(file: Source, other: Source) -> list[int]:
    return sorted(set(range(1, len(file.lines) + 1)) - banner(file, other))


def _unequal_runs(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    before = shared_start(old, new)
    after = shared_start(old[before:][::-1], new[before:][::-1])
    old, new = old[before : len(old) - after], new[before : len(new) - after]
    if len(old) + len(new) > _MOST_LINES_ALIGNED:
        return [(before, before + len(old), before, before + len(new))]
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    return [(before + a, before + b, before + c, before + d) for tag, a, b, c, d in opcodes if tag != "equal"]


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """How many items two sequences have in common before they first differ."""
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
