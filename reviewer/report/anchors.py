"""Where on a diff a finding can be commented on, and whether its fix can be a suggestion there."""

from typing import NamedTuple

from reviewer.core.findings import Finding, Fix, Location
from reviewer.core.wording import printable
from reviewer.engine.proof import flaw_in, keeps_meaning
from reviewer.engine.triage.silencers import moves_a_silencer
from reviewer.repo.edits import compatible
from reviewer.tree import Tree

_MOST_MARKED_LINES = 8
_MOST_SUGGESTED_LINES = 40

Hunks = dict[str, list[range]]
"""For each file, the runs of lines at head that its diff shows, context included."""


class Suggestion(NamedTuple):
    """The text that replaces the anchored lines."""

    text: str
    fix: Fix


class Anchor(NamedTuple):
    """Lines within one hunk or, with a `line` of 0, a whole file.

    `here` is the occurrence that stands there, or None if its cause does.
    """

    path: str
    line: int
    end_line: int
    here: Finding | None
    suggestion: Suggestion | None = None


def anchor_for(finding: Finding, hunks: Hunks, tree: Tree) -> Anchor | None:
    """The first of its places that the diff shows, or else the first of their causes, or else a cause's file."""
    for item in finding.occurrences:
        if lines := _shown(item.location, hunks):
            beside = [other for other in finding.occurrences if other.location.path == item.location.path]
            suggested = suggestion_at(item, beside, hunks, tree) or suggestion_at(item, [item], hunks, tree)
            return suggested or Anchor(item.location.path, *lines, item)
    causes = [item.cause for item in finding.occurrences if item.cause]
    for cause in causes:
        if lines := _shown(cause, hunks):
            return Anchor(cause.path, *lines, None)
    # The diff shows no line of a file that was deleted or only renamed.
    return next((Anchor(cause.path, 0, 0, None) for cause in causes if cause.path in hunks), None)


def suggestion_at(here: Finding, fixed: list[Finding], hunks: Hunks, tree: Tree) -> Anchor | None:
    """The fixes of `fixed` as one suggestion on `here`, if one click can apply all of them and they pass the proof."""
    place, source = here.location, tree.source(here.location.path)
    fixes = compatible(item.fix for item in fixed if item.fix)
    edits = sorted({edit for fix in fixes for edit in fix.edits}, key=lambda edit: (edit.line, edit.end_line))
    if not edits or any(fix.copies for fix in fixes) or any(edit.path != place.path for edit in edits):
        return None
    if source is None or source.encoding != "utf-8":
        return None
    first, last = min(edits[0].line, place.end_line), max(edits[-1].end_line, place.line)
    # A suggestion replaces at least one line, so an insertion takes the line after it.
    last = max(first, last)
    in_one_hunk = any(first in hunk and last in hunk for hunk in hunks.get(place.path, ()))
    if not in_one_hunk or last - first >= _MOST_SUGGESTED_LINES:
        return None
    old = source.lines[first - 1 : last]
    new = list(old)
    for edit in reversed(edits):
        new[edit.line - first : edit.end_line - first + 1] = edit.text.split("\n")[:-1]
    if new == old or any(printable(line) != line for line in new):
        return None
    offering = [item for item in fixed if item.fix in fixes]
    # `--fix` reviews its result to see whether a `noqa` still holds. Here that would cost a review for each comment.
    if (any(map(keeps_meaning, offering)) and moves_a_silencer(old, new)) or flaw_in(offering, tree):
        return None
    fix = Fix(fixes[0].description, tuple(edits), all(fix.safe for fix in fixes))
    return Anchor(place.path, first, last, here, Suggestion("".join(f"{line}\n" for line in new), fix))


def _shown(location: Location, hunks: Hunks) -> tuple[int, int] | None:
    """The part of a place that one hunk shows; of a long place, its first line."""
    for hunk in hunks.get(location.path, ()):
        first, last = max(location.line, hunk.start), min(location.end_line, hunk.stop - 1)
        if first <= last:
            return first, (last if last - first < _MOST_MARKED_LINES else first)
    return None
