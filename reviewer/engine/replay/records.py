"""What the cache keeps of each past commit: enough to resume without running a rule."""

from msgspec import Struct

from reviewer.core.findings import Finding, Severity, Skipped
from reviewer.engine.triage.identity import identity
from reviewer.repo.diff import FileDiff, Hunk


class Spot(Struct, frozen=True, array_like=True):
    """Where an occurrence stands in one commit. `subject` is its identity's digest."""

    rule: str
    path: str
    line: int
    end_line: int
    subject: str
    is_waived: bool = False

    @classmethod
    def of(cls, finding: Finding, is_waived: bool = False) -> "Spot":
        """The spot of an identified occurrence."""
        place = finding.location
        return cls(finding.rule, place.path, place.line, place.end_line, identity(finding).subject, is_waived)

    def overlaps(self, other: "Spot") -> bool:
        """Whether the two share a line."""
        return self.path == other.path and self.line <= other.end_line and other.line <= self.end_line


class Occurrence(Struct, frozen=True, array_like=True):
    """`related` are the files of its cause and proof. It `is_surplus` if the fix on offer only deletes."""

    spot: Spot
    related: tuple[str, ...]
    is_surplus: bool

    @classmethod
    def of(cls, finding: Finding) -> "Occurrence":
        """The record of one place of a finding."""
        related = {finding.cause.path if finding.cause else None, *(step.path for step in finding.evidence)}
        edits = finding.fix.edits if finding.fix else ()
        is_surplus = bool(edits) and not any(edit.text.strip() for edit in edits)
        return cls(Spot.of(finding), tuple(sorted(filter(None, related - {finding.location.path}))), is_surplus)


class Said(Struct, frozen=True, array_like=True):
    """A new finding of a commit's review."""

    rule: str
    severity: Severity
    message: str
    blocks: bool
    occurrences: tuple[Occurrence, ...]


class Edited(Struct, frozen=True, array_like=True):
    """A `FileDiff`, whose ranges JSON cannot hold."""

    old_path: str | None
    path: str | None
    hunks: tuple[tuple[int, int, int, int], ...]

    @classmethod
    def of(cls, diff: FileDiff) -> "Edited":
        """The stored form."""
        return cls(
            diff.old_path, diff.path, tuple((old.start, old.stop, new.start, new.stop) for old, new in diff.hunks)
        )

    @property
    def diff(self) -> FileDiff:
        """The form that others use."""
        return FileDiff(self.old_path, self.path, tuple(Hunk(range(*one[:2]), range(*one[2:])) for one in self.hunks))


class Reviewed(Struct, frozen=True):
    """A commit's review. `spots` are all that the rules saw in what it can affect, old or new."""

    files: tuple[Edited, ...]
    said: tuple[Said, ...] = ()
    spots: tuple[Spot, ...] = ()
    skipped: tuple[Skipped, ...] = ()


class Looked(Struct, frozen=True):
    """What one rule finds in some files of a commit. Of the `unchecked` files it proves nothing."""

    spots: tuple[Spot, ...]
    unchecked: tuple[str, ...]
