"""A change as the model reads it: changed lines inside their functions, riskiest first, in parts that fit."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from reviewer.core.findings import Finding
from reviewer.model.hunks import Repeats, meaningful
from reviewer.model.statements import statements_of, widened
from reviewer.model.workspace import numbered
from reviewer.repo.diff import FileDiff, Hunk
from reviewer.repo.roles import is_test, is_written_by_a_tool
from reviewer.syntax.source import Source
from reviewer.tree import Change

PART_CHARACTERS = 60_000

_AROUND_CHARACTERS = 12_000
_NEAR_LINES = 50
_REPEATS_LISTED = 5
_LONGEST_STATEMENT = 40
_CONTEXT_LINES = 8
_LONGEST_FUNCTION = 200
_DATA_SUFFIXES = (".svg", ".csv", ".tsv", ".jsonl", ".ipynb")
_WEIGHTS = {".py": 10, ".yaml": 6, ".yml": 6, ".toml": 5, ".sh": 5, ".cu": 5, ".md": 2, ".rst": 2}


class Excerpt(NamedTuple):
    """Some of one file's changes. `paths` has more than one entry where copies changed alike."""

    paths: tuple[str, ...]
    text: str


def parts_of(change: Change, flagged: Collection[str], most: int) -> tuple[list[list[Excerpt]], dict[str, str]]:
    """At most `most` parts, and why each file that they do not hold in full is left out. `flagged` ones are riskier."""
    copies: dict[object, list[FileDiff]] = {}
    unread = {}
    for diff in (diff for diff in change.files if diff.hunks and not change.head.is_excluded(_name(diff))):
        if diff.path and change.head.source(diff.path) is None:
            unread[diff.path] = "not read: its encoding is not known; save it as UTF-8"
        elif (kept := meaningful(diff, change)).hunks:
            copies.setdefault(_contents(diff, change), []).append(kept)
    parts: list[list[Excerpt]] = [[] for _ in range(most)]
    sizes: Counter[int] = Counter()
    repeats = Repeats(change)
    for same in sorted(copies.values(), key=lambda same: -_risk(same[0], flagged)):
        paths = tuple(map(_name, same))
        note = f"\nThe same change is made in: {', '.join(paths[1:20])}" if paths[1:] else ""
        for excerpt in _without_repeats(same[0], repeats.among(same[0]), change):
            room = next((n for n in range(most) if sizes[n] + len(excerpt.text) <= PART_CHARACTERS), None)
            if room is None:
                unread |= dict.fromkeys(paths, "not read in full: the change is too large for the token budget")
                break
            parts[room].append(Excerpt(paths, excerpt.text + note))
            sizes[room] += len(excerpt.text + note)
    return [part for part in parts if part], unread


def excerpts_around(finding: Finding, change: Change) -> tuple[list[Excerpt], bool]:
    """What the change did at a finding and its cause, then elsewhere in their files while there is room.

    Also whether that shows the finding's own lines.
    """
    places = [place for place in (finding.location, finding.cause) if place and place.path in change.by_path]
    part: list[Excerpt] = []
    room, holds_place = _AROUND_CHARACTERS, False
    for path in dict.fromkeys(place.path for place in places):
        diff, lines = meaningful(change.by_path[path], change), [place.line for place in places if place.path == path]
        spans = sorted(spans_of(diff, change), key=lambda span: min(_distance(line, span) for line in lines))
        shown = []
        for span in spans:
            size = sum(map(len, _lines(diff, change, [span])))
            if size <= room:
                shown.append(span)
                room -= size
            elif line := next((line for line in lines if line in span), None):
                shown.append(range(max(line - _NEAR_LINES, span.start), min(line + _NEAR_LINES, span.stop)))
        part += excerpts_of(diff, change, sorted(shown, key=lambda span: span.start))
        holds_place |= path == finding.location.path and any(finding.location.line in span for span in shown)
    return part, holds_place


def excerpts_of(diff: FileDiff, change: Change, spans: Sequence[range] | None = None) -> Iterator[Excerpt]:
    """One file's changes, or those in some of its lines at head, cut so that no excerpt fills more than half a part."""
    moved = f" (was {diff.old_path})" if diff.old_path != diff.path else ""
    heading = f"File {_name(diff)}{' (deleted)' if not diff.path else ' (new)' if not diff.old_path else moved}"
    lines, size = [heading], 0
    for line in _lines(diff, change, spans_of(diff, change) if spans is None else spans):
        if size + len(line) > PART_CHARACTERS // 2:
            yield Excerpt((_name(diff),), "\n".join(lines))
            lines, size = [f"{heading}, continued"], 0
        lines.append(line)
        size += len(line) + 1
    if size:
        yield Excerpt((_name(diff),), "\n".join(lines))


def spans_of(diff: FileDiff, change: Change) -> list[range]:
    """The lines at head that are shown: the changed ones, with their function or the statements around them."""
    outline = change.head.outline(diff.path) if diff.path and diff.path.endswith(".py") else None
    statements, wanted = statements_of(diff.path, change.head), []
    for hunk in diff.hunks:
        near = range(max(hunk.added.start - _CONTEXT_LINES, 1), hunk.added.stop + _CONTEXT_LINES)
        near = widened(near, statements, _LONGEST_STATEMENT)
        wanted.append((near.start, near.stop))
        for line in (hunk.added.start, hunk.added.stop - 1):
            wanted += [
                (around.line, around.end_line + 1)
                for around in (outline.around(line) if outline else ())
                if around.kind == "function" and around.end_line - around.line < _LONGEST_FUNCTION
            ]
    spans: list[range] = []
    for start, stop in sorted(wanted):
        if spans and start <= spans[-1].stop:
            spans[-1] = range(spans[-1].start, max(stop, spans[-1].stop))
        else:
            spans.append(range(start, stop))
    return spans


def paths_in(part: Sequence[Excerpt]) -> list[str]:
    """The files that a part shows."""
    return list(dict.fromkeys(path for excerpt in part for path in excerpt.paths))


def _lines(diff: FileDiff, change: Change, spans: Sequence[range]) -> Iterator[str]:
    old = change.base.source(diff.old_path or "") or Source(b"")
    new = change.head.source(diff.path or "") or Source(b"")
    for span in spans:
        position = span.start
        if position > 1:
            yield "   ..."
        for removed, added in (hunk for hunk in diff.hunks if hunk.added.start in span or span.start in hunk.added):
            yield from numbered(new, range(position, added.start))
            yield from numbered(old, removed, "-") if added.start in span else ()
            position = min(added.stop, span.stop)
            yield from numbered(new, range(max(added.start, span.start), position), "+")
        yield from numbered(new, range(position, span.stop))


def _without_repeats(diff: FileDiff, repeats: Sequence[Hunk], change: Change) -> Iterator[Excerpt]:
    """A repeat keeps its first line, since the same edit can be wrong in one place alone."""
    spans = spans_of(diff._replace(hunks=tuple(set(diff.hunks) - set(repeats))), change)
    yield from excerpts_of(diff, change, spans)
    if hidden := [hunk for hunk in repeats if not any(hunk.added.start in span for span in spans)]:
        old, new = change.base.source(diff.old_path or ""), change.head.source(diff.path or "")
        assert old and new
        rows = [f"File {_name(diff)} repeats edits that are shown elsewhere. They start at:"]
        for removed, added in hidden[:_REPEATS_LISTED]:
            rows += numbered(new, added[:1], "+") if added else numbered(old, removed[:1], "-")
        rows += [f"and {len(hidden) - _REPEATS_LISTED} more"] * (len(hidden) > _REPEATS_LISTED)
        yield Excerpt((_name(diff),), "\n".join(rows))


def _distance(line: int, span: range) -> int:
    return max(span.start - line, line - span.stop + 1, 0)


def _risk(diff: FileDiff, flagged: Collection[str]) -> float:
    """Edited source outranks new source, configs, tests and prose. Size counts for less and less."""
    path = _name(diff)
    is_bulk = path.endswith(_DATA_SUFFIXES) or is_written_by_a_tool(path)
    weight = 0.1 if is_bulk else _WEIGHTS.get(path[path.rfind(".") :], 3)
    weight *= (0.3 if is_test(path) else 1) * (2 if path in flagged else 1)
    weight *= 1.5 if diff.path and diff.old_path else 1 if diff.path else 0.3
    return weight * math.log(10 + sum(len(hunk.added) + len(hunk.removed) for hunk in diff.hunks))


def _contents(diff: FileDiff, change: Change) -> object:
    sides = change.base.source(diff.old_path or ""), change.head.source(diff.path or "")
    return tuple(source and source.text for source in sides)


def _name(diff: FileDiff) -> str:
    return diff.path or diff.old_path or ""
