"""The frozen data that every stage shares."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace


class Severity(StrEnum):
    """An error blocks, a warning is an inline comment, a note is folded into the summary."""

    NOTE = "note"
    WARNING = "warning"
    ERROR = "error"

    @property
    def rank(self) -> int:
        """0 for a note, up to 2 for an error."""
        return ("note", "warning", "error").index(self)

    def at_most(self, ceiling: "Severity") -> "Severity":
        """The milder of the two."""
        return self if self.rank <= ceiling.rank else ceiling


class Location(Struct, frozen=True, omit_defaults=True):
    """A run of lines, counted by LF from 1, and what identifies it when the lines move.

    `symbol` is the enclosing definition or key path, and `subject` the normalised code. Where a rule
    leaves them empty they are taken from the file. Users store both, so neither holds a message's or a tool's
    words: a subject that is not code or a name comes from `subjects`.
    """

    path: str
    line: int
    end_line: int
    symbol: str = ""
    subject: str = ""


NOWHERE = Location("", 0, 0)
"""The place of a finding about the change as a whole."""


class Evidence(Struct, frozen=True, omit_defaults=True):
    """One step of a proof: a sentence, with the line at head that shows it or the output of a run."""

    text: str
    path: str | None = None
    line: int | None = None
    output: str | None = None


class Edit(Struct, frozen=True):
    """Replace whole lines with `text`, whose lines end in LF whatever the file uses.

    An `end_line` of `line - 1` inserts before `line`, or creates the file.
    """

    path: str
    line: int
    end_line: int
    text: str


class FileCopy(Struct, frozen=True):
    """Give `path` the bytes of `source`, or delete it when there is no source."""

    path: str
    source: str | None


class Fix(Struct, frozen=True, omit_defaults=True):
    """Edits that remove a finding. A fix is safe only if it cannot change behaviour or lose work."""

    description: str
    edits: tuple[Edit, ...]
    safe: bool
    copies: tuple[FileCopy, ...] = ()

    @property
    def paths(self) -> set[str]:
        """The files that it writes."""
        return {edit.path for edit in self.edits} | {copy.path for copy in self.copies}


ACROSS_RULES = "*"
"""Starts a `group` whose occurrences are one comment, whatever their rules and levels."""

Basis = Literal["reproduced", "shown", "assumed"]
"""What a confirmation rests on: a run, the code alone, or also knowledge from outside the repository."""


class Finding(Struct, frozen=True, omit_defaults=True):
    """One occurrence of a problem or, after grouping, the first of several with the rest in `also`.

    Among findings of one level, a higher `precedence` comes first.
    """

    rule: str
    severity: Severity
    location: Location
    message: str
    suspected: bool = False
    assertive_only: bool = False
    evidence: tuple[Evidence, ...] = ()
    cause: Location | None = None
    fix: Fix | None = None
    group: str = ""
    # Triage and the model set the rest.
    status: Literal["new", "existing"] = "new"
    verdict: Literal["confirmed", "unsure"] | None = None
    fingerprint: str = ""
    also: tuple["Finding", ...] = ()
    withheld: str = ""
    basis: Basis | None = None
    precedence: int = 0

    @property
    def occurrences(self) -> tuple["Finding", ...]:
        """Every place of this finding, each with its own message, evidence and fix."""
        return (self, *self.also)

    def without_fix(self, reason: str) -> "Finding":
        """This occurrence with its fix left out, and the reason among its evidence and in `withheld`."""
        said = Evidence(f"The fix is left out, since {reason}.")
        return replace(self, fix=None, evidence=(*self.evidence, said), withheld=reason)


class Dismissed(Struct, frozen=True):
    """A finding that a waiver silenced or the model refuted."""

    finding: Finding
    reason: str


class Skipped(Struct, frozen=True):
    """A file that was not read, or a step that did not run.

    With no `rule`, no rule saw the file. `required` marks what the gate cannot pass without.
    """

    path: str | None
    reason: str
    rule: str | None = None
    required: bool = False


class Notice(Struct, frozen=True):
    """Something a reader of the change should know that is no fault, such as an edit to policy."""

    kind: Literal["policy", "waiver", "config"]
    text: str
    path: str | None = None
    line: int | None = None
    details: tuple[str, ...] = ()


class Recipe(Struct, frozen=True):
    """A config, or a command that starts a program of the tree, with what it was checked against.

    If it was not checked, `reason` says why, and `setting` is a line of TOML that would link it, if there is one.
    """

    kind: Literal["config", "command"]
    path: str
    line: int | None = None
    state: Literal["launches", "broken", "unknown"] = "unknown"
    programs: tuple[str, ...] = ()
    schemas: tuple[str, ...] = ()
    reason: str | None = None
    setting: str | None = None
    fault: Evidence | None = None


class Usage(Struct, frozen=True):
    """What the model cost."""

    model: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Gate(Struct, frozen=True):
    """The verdict. `complete` is false when something that should have been checked was not."""

    passed: bool = True
    complete: bool = True
    reasons: tuple[str, ...] = ()


class Report(Struct, frozen=True):
    """The result of a review or an audit, worst finding first. A review's `recipes` are those that it touches."""

    findings: tuple[Finding, ...] = ()
    dismissed: tuple[Dismissed, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    notices: tuple[Notice, ...] = ()
    usage: Usage | None = None
    gate: Gate = Gate()
    recipes: tuple[Recipe, ...] = ()
