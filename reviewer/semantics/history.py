"""What a change did to definitions."""

from reviewer.core.findings import Finding, Location
from reviewer.tree import Change


def edit_behind(finding: Finding, change: Change) -> Location | None:
    """For a finding on a line that the change left alone: the first edit to a definition in its evidence."""
    if change.adds(finding.location):
        return None
    for step in finding.evidence:
        if step.path and step.line and (diff := change.by_path.get(step.path)):
            outline = change.head.outline(step.path)
            around = outline.around(step.line) if outline else []
            end = around[-1].end_line if around else step.line
            if line := diff.first_edit(step.line, end):
                return Location(step.path, line, line)
    return None


def line_replacing(change: Change, old_path: str, old_line: int) -> Location | None:
    """Where a line that the change removed or rewrote now stands; None if its file is gone."""
    diff = next((diff for diff in change.files if diff.old_path == old_path), None)
    if diff is None or diff.path is None or (source := change.head.source(diff.path)) is None or not source.lines:
        return None
    for hunk in diff.hunks:
        if old_line in hunk.removed:
            line = min(hunk.added.start + old_line - hunk.removed.start, max(hunk.added.start, hunk.added.stop - 1))
            line = min(line, len(source.lines))
            return Location(diff.path, line, line)
    return None
