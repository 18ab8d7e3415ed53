"""The waivers and silencers that a change adds, or puts on other code than they stood on."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from reviewer.core.findings import Notice
from reviewer.core.wording import counted, joined
from reviewer.engine.triage.silencers import SILENCERS
from reviewer.repo.diff import FileDiff
from reviewer.semantics.waivers import waivers_in
from reviewer.tree import PYTHON, Change, Tree

_ALIKE_AFTER_AN_EDIT = 0.75


class _Mark(NamedTuple):
    """A waiver or silencer. `code` is the line that it covers, and `hunk` the number of the edit that wrote that."""

    line: int
    says: str
    symbol: str
    code: str
    hunk: int | None


class _Side(NamedTuple):
    """A file at base or at head, with the lines that each hunk removed from it or added to it."""

    tree: Tree
    path: str
    edits: list[range]

    def waivers(self) -> list[_Mark]:
        return [
            self._mark(one.line, one.target, f"{', '.join(one.rules)}: {one.reason or 'no reason is given'}")
            for one in waivers_in(self.path, self.tree)
        ]

    def silencers(self) -> list[_Mark]:
        paths = [self.path] if self.tree.is_of_kind(self.path, PYTHON) else []
        return [self._mark(line, line, says) for line, says in self.tree.facts(SILENCERS, paths).get(self.path, [])]

    def code(self, line: int) -> str:
        source = self.tree.source(self.path)
        return "".join(source.lines[line - 1 : line] if source else ()).partition("#")[0].strip()

    def _mark(self, line: int, target: int, says: str) -> _Mark:
        outline = self.tree.outline(self.path) if self.tree.is_of_kind(self.path, PYTHON) else None
        around = outline.around(target) if outline else []
        hunk = next((number for number, lines in enumerate(self.edits) if line in lines or target in lines), None)
        return _Mark(line, says, around[-1].name if around else "", self.code(target), hunk)


def added_waivers(diff: FileDiff, change: Change) -> Iterator[Notice]:
    """One notice for each added waiver, and one for all of a file's added silencers."""
    old = _Side(change.base, diff.old_path or "", [hunk.removed for hunk in diff.hunks])
    new = _Side(change.head, diff.path or "", [hunk.added for hunk in diff.hunks])
    for waiver in _added(_Side.waivers, old, new):
        yield Notice("waiver", f"The change waives {waiver.says}", diff.path, waiver.line)
    if silencers := _added(_Side.silencers, old, new):
        spellings = joined(dict.fromkeys(f"`{silencer.says}`" for silencer in silencers))
        text = f"The change silences ruff or ty in {counted(len(silencers), 'place')}, with {spellings}."
        yield Notice("waiver", text, diff.path, silencers[0].line)


def _added(read: Callable[[_Side], list[_Mark]], old: _Side, new: _Side) -> list[_Mark]:
    """Those that were not left untouched, moved with their code, or kept through a small edit to it."""
    if not (added := read(new)):
        return []
    gone = read(old)
    gone, added = _unpaired(gone, added, lambda mark: (mark.says, mark.code) if mark.hunk is None else None)
    gone, added = _unpaired(gone, added, lambda mark: (mark.says, mark.symbol, mark.code))
    for before in gone:
        if after := next((mark for mark in added if _is_edit(before, mark, old, new)), None):
            added.remove(after)
    return added


def _unpaired(
    old: list[_Mark], new: list[_Mark], key: Callable[[_Mark], Hashable | None]
) -> tuple[list[_Mark], list[_Mark]]:
    def beyond(marks: Iterable[_Mark], others: Iterable[_Mark]) -> Iterator[_Mark]:
        spare = Counter(map(key, others))
        for mark in marks:
            spare[key(mark)] -= 1
            if key(mark) is None or spare[key(mark)] < 0:
                yield mark

    return list(beyond(old, new)), list(beyond(new, old))


def _is_edit(before: _Mark, after: _Mark, old: _Side, new: _Side) -> bool:
    if before.hunk is None or (before.hunk, before.says, before.symbol) != (after.hunk, after.says, after.symbol):
        return False
    # If either line also stands on the other side, the comment went from one line to another.
    removed, written = ({side.code(line) for line in side.edits[before.hunk]} for side in (old, new))
    is_replaced = before.code not in written and after.code not in removed
    return is_replaced and SequenceMatcher(None, before.code, after.code).ratio() >= _ALIKE_AFTER_AN_EDIT
