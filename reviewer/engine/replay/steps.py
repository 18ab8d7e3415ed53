"""One commit as a step along which places move."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from reviewer.engine.replay.commits import Commit
from reviewer.engine.replay.records import Reviewed, Spot
from reviewer.repo.diff import FileDiff


class Step:
    """`by_old_path` and `by_path` hold its files by their names before and after it."""

    def __init__(self, commit: Commit, reviewed: Reviewed) -> None:
        self.commit = commit
        self.said = reviewed.said
        self.skipped = reviewed.skipped
        self.files = [file.diff for file in reviewed.files]
        self.by_old_path = {diff.old_path: diff for diff in self.files if diff.old_path}
        self.by_path = {diff.path: diff for diff in self.files if diff.path}

    def renamed(self, path: str) -> str:
        """What a file is called afterwards. A deleted one keeps its name."""
        diff = self.by_old_path.get(path)
        return (diff and diff.path) or path

    def carried(self, spot: Spot) -> Spot | None:
        """Where a spot's lines, or those that replaced them, stand afterwards. None if its file is deleted."""
        if (diff := self.by_old_path.get(spot.path)) is None:
            return spot
        if diff.path is None:
            return None
        first, last = _afterwards(spot.line, diff), _afterwards(spot.end_line, diff)
        return replace(spot, path=diff.path, line=first.start, end_line=max(first.start, last.stop - 1))

    def rewrites(self, spot: Spot) -> bool:
        """Whether it removes or replaces the line on which a spot starts."""
        diff = self.by_old_path.get(spot.path)
        return diff is not None and (diff.path is None or any(spot.line in hunk.removed for hunk in diff.hunks))

    def wrote(self, spot: Spot) -> bool:
        """Whether it wrote a line of a spot that stands afterwards."""
        diff = self.by_path.get(spot.path)
        return diff is not None and diff.adds(spot.line, spot.end_line)


def by_problem(spots: Iterable[Spot]) -> defaultdict[tuple[str, str], list[Spot]]:
    """Spots by rule and subject."""
    index = defaultdict(list)
    for spot in spots:
        index[spot.rule, spot.subject].append(spot)
    return index


def _afterwards(line: int, diff: FileDiff) -> range:
    shift = 0
    for removed, added in diff.hunks:
        if line in removed:
            return added
        if removed.stop <= line:
            shift += len(added) - len(removed)
    return range(line + shift, line + shift + 1)
