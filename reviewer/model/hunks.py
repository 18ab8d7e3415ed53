"""The hunks that are worth reading: not those that only lay code out anew, nor the same edit yet again."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

from reviewer.model.statements import Statement, statements_of
from reviewer.repo.diff import FileDiff, Hunk
from reviewer.syntax.source import Source
from reviewer.tree import Change

_SHOWN_OF_ONE_EDIT = 2


def meaningful(diff: FileDiff, change: Change) -> FileDiff:
    """The diff without the hunks that leave Python's syntax tree as it was."""
    if not (diff.old_path and diff.path):
        return diff
    before, after = statements_of(diff.old_path, change.base), statements_of(diff.path, change.head)
    if not (before and after):
        return diff
    if [one.shape for one in before] == [one.shape for one in after]:
        return diff._replace(hunks=())
    kept = (hunk for hunk in diff.hunks if _shapes(hunk.removed, before) != _shapes(hunk.added, after))
    return diff._replace(hunks=tuple(kept))


class Repeats:
    """Counts edits as they are met."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._seen: Counter[tuple[str, str]] = Counter()

    def among(self, diff: FileDiff) -> list[Hunk]:
        """A file's hunks whose edit has been met twice before."""
        old, new = self._change.base.source(diff.old_path or ""), self._change.head.source(diff.path or "")
        repeats = []
        for hunk in diff.hunks if old and new else ():
            edit = _edit(_pieces(old, hunk.removed), _pieces(new, hunk.added))
            self._seen[edit] += 1
            repeats += [hunk] * (self._seen[edit] > _SHOWN_OF_ONE_EDIT)
        return repeats


def _shapes(lines: range, statements: Sequence[Statement]) -> list[str]:
    """Those of the statements in some lines and one more on each side, which both sides of a hunk share.

    The lines above a statement count as its own, since an `else:` may be among them.
    """
    ends = [0, *(one.end_line for one in statements)]
    return [
        one.shape
        for end, one in zip(ends, statements, strict=False)
        if min(end + 1, one.line) <= lines.stop and lines.start - 1 <= one.end_line
    ]


def _pieces(source: Source | None, lines: range) -> list[str]:
    text = "\n".join(source.lines[lines.start - 1 : lines.stop - 1]) if source else ""
    return re.findall(r"\w+|\s+|.", text)


def _edit(old: list[str], new: list[str]) -> tuple[str, str]:
    """What is left of two texts without their common start and end."""
    for _ in range(2):
        same = sum(takewhile(bool, map(eq, old, new)))
        old, new = old[same:][::-1], new[same:][::-1]
    return "".join(old), "".join(new)
