"""A change as rules see it: both trees and the lines between them."""

from collections.abc import Sequence
from datetime import date

from reviewer.findings import Location
from reviewer.repo.diff import FileDiff
from reviewer.tree import Tree


class Change:
    """`base` is the merge base. `date` is the head commit's, or today's for uncommitted work."""

    def __init__(self, base: Tree, head: Tree, files: Sequence[FileDiff], date: date) -> None:
        self.base = base
        self.head = head
        self.files = files
        self.date = date
        self.by_path = {diff.path: diff for diff in files if diff.path}
        self.renames = {diff.old_path: diff.path for diff in files if diff.old_path and diff.path}
        base.change = head.change = self

    def adds(self, location: Location) -> bool:
        """Whether the change wrote any line of a place at head."""
        diff = self.by_path.get(location.path)
        return diff is not None and diff.adds(location.line, location.end_line)
