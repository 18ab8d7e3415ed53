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
