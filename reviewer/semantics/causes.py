"""The line of a change that broke something elsewhere."""

import posixpath
import re

from reviewer.core.findings import Finding, Location
from reviewer.tree import Change


def line_that_broke(finding: Finding, word: str, change: Change) -> Location | None:
    """The edit that removed or added `word`, in the first possible file of the evidence, or the file's move."""
    if change.adds(finding.location):
        return None
    for old, new in change.renames.items():
        if old != new and word in (posixpath.basename(old), posixpath.splitext(posixpath.basename(old))[0]):
            return Location(new, 1, 1)
    pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    cited = [step.path for step in finding.evidence]
    for diff in sorted(change.files, key=lambda diff: [*cited, diff.path].index(diff.path)):
        before, after = change.base.source(diff.old_path or ""), change.head.source(diff.path or "")
        for hunk in diff.hunks if after and after.lines else ():
            assert after
            if added := [line for line in hunk.added if pattern.search(after.lines[line - 1])]:
                if diff.path in cited:
                    return Location(after.path, added[0], added[0])
            elif before and any(pattern.search(before.lines[line - 1]) for line in hunk.removed):
                line = min(max(hunk.added.start, 1), len(after.lines))
                return Location(after.path, line, line)
    return None
