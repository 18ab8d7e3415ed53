"""Why an occurrence is no longer found. In doubt, it was not fixed."""

import keyword
import posixpath
import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

from reviewer.core.errors import UnreadableError
from reviewer.engine.replay.records import Spot
from reviewer.engine.replay.steps import Step
from reviewer.engine.triage.silencers import SILENCER
from reviewer.repo.diff import FileDiff, Hunk
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.words import words_in
from reviewer.syntax.source import Source

Outcome = Literal["fixed", "standing", "silenced", "deleted", "unclear", "repeated"]

_LIKENESS = 0.6
# Among lines that are mostly removed, one that is left may resemble the flagged one by chance.
_LIKENESS_IN_A_CUT = 0.85
# An edit this little larger than the flagged lines is aimed at them.
_SPARE_LINES = 2
_LINES_COMPARED = 20
_FILLERS = frozenset(["self", *keyword.kwlist])
_PROSE = ("#", ":")
_DEFINITION = re.compile(r"\s*(?:(?:async def|def|class) |(?=[\w.]+(?::.*)? = )(?:self\.)?)(\w+)")
_FOR_A_WHOLE_FILE = re.compile(r"#\s*(ruff|flake8):")


class Ending:
    """The commit at which an occurrence went away, with the trees before and after it.

    One that `rests_on_history` goes away as soon as a removed name is mentioned again, which need mend nothing.
    """

    def __init__(self, step: Step, before: Snapshot, after: Snapshot, rests_on_history: bool) -> None:
        self._step, self._before, self._after = step, before, after
        self._rests_on_history = rests_on_history

    def outcome(self, spot: Spot, related: Sequence[str], is_surplus: bool, message: str) -> Outcome:
        """What the commit did about an occurrence that stood at `spot`."""
        own = self._step.by_old_path.get(spot.path)
        others = [diff for path in related if (diff := self._step.by_old_path.get(path))]
        if own and own.path is None:
            return "deleted"
        if spot.rule == "duplicate-helper":
            return self._of_a_copy(spot, own) if own else "unclear"
        if own and self._silences(spot, own):
            return "silenced"
        if own and self._deletes(spot, own, is_surplus):
            return "deleted"
        if own and any(_meets(hunk, spot) for hunk in own.hunks if hunk.removed):
            return "fixed"
        if any(diff.path is None for diff in others):
            return "deleted"
        # The lines are as they were, so the rule may only have lost sight of their fault.
        quoted = re.findall("`([^`]+)`", message)
        names, with_paths = words_in(" ".join(one for one in quoted if "/" not in one)), words_in(" ".join(quoted))
        is_beside = own is not None and any(_meets(hunk, spot) for hunk in own.hunks)
        is_edited = is_beside or any(self._edits(names, diff) for diff in (own, *others) if diff)
        is_supplied = any(
            self._supplies(names if diff.path == diff.old_path else with_paths, diff)
            for diff in self._step.by_path.values()
        )
        # A surplus line that happens to gain a purpose was not acted on.
        return "fixed" if not is_surplus and (is_supplied or (is_edited and not self._rests_on_history)) else "unclear"

    def _of_a_copy(self, spot: Spot, diff: FileDiff) -> Outcome:
        """Copies also stop matching when they drift apart, which is the very harm that was foretold."""
        old, new = _lines(self._before, diff.old_path), _lines(self._after, diff.path)
        functions = (found[1] for line in old[spot.line - 1 : spot.end_line] if (found := _DEFINITION.match(line)))
        if (name := next(functions, None)) is None or name in _defined(new):
            return "unclear"
        return "fixed" if name in words_in(" ".join(new)) else "deleted"

    def _silences(self, spot: Spot, diff: FileDiff) -> bool:
        old, new = _lines(self._before, diff.old_path), _lines(self._after, diff.path)
        for hunk in diff.hunks:
            had = SILENCER.findall("\n".join(_cut(old, hunk.removed)))
            added = (one for line in _cut(new, hunk.added) for one in SILENCER.finditer(line) if one[1] not in had)
            if any(_meets(hunk, spot) or _FOR_A_WHOLE_FILE.match(one[0]) for one in added):
                return True
        return False

    def _deletes(self, spot: Spot, diff: FileDiff, is_surplus: bool) -> bool:
        """Whether most of the flagged lines went, with nothing like them in their place."""
        old, new = _lines(self._before, diff.old_path), _lines(self._after, diff.path)
        flagged = [number for number, line in enumerate(old[spot.line - 1 : spot.end_line], spot.line) if line.strip()]
        lost = 0
        for number in flagged[:_LINES_COMPARED]:
            if hunk := next((hunk for hunk in diff.hunks if number in hunk.removed), None):
                line = old[number - 1].strip()
                # Code that is commented out is deleted.
                written = [one for one in _cut(new, hunk.added) if line.startswith("#") or not one.startswith("#")]
                is_aimed = len(_cut(old, hunk.removed)) <= len(flagged) + _SPARE_LINES
                is_mended = is_aimed and (is_surplus or bool(words_in(line) & words_in(" ".join(written)) - _FILLERS))
                likeness = _LIKENESS_IN_A_CUT if len(hunk.removed) > 2 * len(hunk.added) else _LIKENESS
                lost += not (is_mended or get_close_matches(line, written, 1, likeness))
        return lost * 2 > len(flagged[:_LINES_COMPARED])

    def _edits(self, names: frozenset[str], diff: FileDiff) -> bool:
        old, new = _lines(self._before, diff.old_path), _lines(self._after, diff.path)
        edited = (line for hunk in diff.hunks for line in (*_cut(old, hunk.removed), *_cut(new, hunk.added)))
        return not names.isdisjoint(words_in(" ".join(line for line in edited if not line.startswith(_PROSE))))

    def _supplies(self, names: frozenset[str], diff: FileDiff) -> bool:
        """Whether a file or a definition with one of the names is added, as when it had been forgotten."""
        if diff.path != diff.old_path:
            return words_in(posixpath.splitext(posixpath.basename(diff.path or ""))[0]) <= names
        old, new = _lines(self._before, diff.old_path), _lines(self._after, diff.path)
        return not names.isdisjoint(_defined(new) - _defined(old))


def _defined(lines: Sequence[str]) -> set[str]:
    return {found[1] for line in lines if (found := _DEFINITION.match(line))}


def _meets(hunk: Hunk, spot: Spot) -> bool:
    """Whether a hunk edits a spot's lines, or inserts next to them."""
    margin = 0 if hunk.removed else 1
    return hunk.removed.start <= spot.end_line + margin and spot.line < hunk.removed.stop + margin


def _cut(lines: Sequence[str], span: range) -> list[str]:
    return [line.strip() for line in lines[span.start - 1 : span.stop - 1] if line.strip()]


def _lines(snapshot: Snapshot, path: str | None) -> list[str]:
    try:
        return Source(snapshot.read(path or ""), path or "").lines
    except UnreadableError:
        return []
