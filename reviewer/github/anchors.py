"""The lines that GitHub's diff shows, and how a comment names them."""

import re
from collections.abc import Sequence

from reviewer.github.payloads import ChangedFile
from reviewer.report.anchors import Anchor, Hunks
from reviewer.tree import Change

_HUNK_HEADER = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def placement(anchor: Anchor) -> dict[str, object]:
    """The fields that place a comment."""
    if not anchor.line:
        return {"path": anchor.path, "subject_type": "file"}
    start = {"start_line": anchor.line, "start_side": "RIGHT"} if anchor.line < anchor.end_line else {}
    return {"path": anchor.path, "line": anchor.end_line, "side": "RIGHT", **start}


def hunks_of(files: Sequence[ChangedFile], change: Change | None) -> Hunks:
    """GitHub rejects a whole review for one comment outside these. If it sent no patch at all, our diff stands in."""
    if change and not any(file.patch for file in files):
        return {diff.path or diff.old_path or "": [hunk.added for hunk in diff.hunks] for diff in change.files}
    return {
        file.filename: [
            range(int(start), int(start) + int(length or 1)) for start, length in _HUNK_HEADER.findall(file.patch or "")
        ]
        for file in files
    }
