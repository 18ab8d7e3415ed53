"""Making a repair again, in a sibling."""

from reviewer.core.findings import Edit
from reviewer.semantics.copies.repairs import Repair
from reviewer.semantics.copies.siblings import Sibling
from reviewer.syntax.source import Source


def same_edit(repair: Repair, edited: Source, sibling: Sibling, source: Source) -> Edit | None:
    """The new lines at the sibling's depth, if the blocks around both places have the same shape."""
    if not repair.added or (shift := _shift(repair, sibling)) is None:
        return None
    rows = edited.lines[repair.added[0].line - 1 : repair.added[-1].end_line]
    has_long_string = any("\n" in token for line in repair.added for token in line.tokens)
    if shift and (has_long_string or any(row[: max(-shift, 0)].strip() for row in rows)):
        return None
    more = repair.added[0].indent[:1] * shift
    text = "".join(f"{more}{row[max(-shift, 0) :]}\n" if row else "\n" for row in rows)
    lines = sibling.scope.lines
    if stale := lines[sibling.start : sibling.end]:
        return Edit(source.path, stale[0].line, stale[-1].end_line, text)
    line = lines[sibling.start - 1].end_line + 1 if sibling.start else lines[0].line
    return Edit(source.path, line, line - 1, text)


def _shift(repair: Repair, sibling: Sibling) -> int | None:
    """How much deeper the sibling is indented. None if that varies, or if the repair moved the lines after it."""
    before, lines = repair.before.lines, sibling.scope.lines
    following = zip(before[repair.end :], repair.after.lines[repair.position + len(repair.added) :][:1], strict=False)
    ours = before[max(repair.start - 1, 0) : repair.end + 1]
    theirs = lines[max(sibling.start - 1, 0) : sibling.end + 1]
    mixes_tabs_and_spaces = len({line.indent[:1] for line in (*ours, *theirs)}) > 1
    if len(ours) != len(theirs) or mixes_tabs_and_spaces or any(was.indent != now.indent for was, now in following):
        return None
    shifts = {len(their.indent) - len(our.indent) for our, their in zip(ours, theirs, strict=True)}
    return shifts.pop() if len(shifts) == 1 else None
