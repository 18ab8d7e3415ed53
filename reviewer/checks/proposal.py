"""What a check is given, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.checks.walkthrough.files import ChangedFile
from reviewer.core.findings import Evidence
from reviewer.engine.review import Job
from reviewer.tree import Change

_MOST_EVIDENCE = 10


class PullRequest(NamedTuple):
    """What the author wrote about a change."""

    title: str
    description: str


class Proposal(NamedTuple):
    """A change that is up for merging. `files` leaves out those that the settings exclude."""

    job: Job
    change: Change
    files: Sequence[ChangedFile]
    pull_request: PullRequest | None


class Failure(NamedTuple):
    """Why a check failed."""

    message: str
    evidence: Sequence[Evidence] = ()


class CannotCheckError(Exception):
    """What a check needs is missing, so it is listed as skipped."""


def first_few(evidence: Sequence[Evidence]) -> list[Evidence]:
    """A list short enough for a comment, which says how much it leaves out."""
    rest = len(evidence) - _MOST_EVIDENCE
    return [*evidence[:_MOST_EVIDENCE], *([Evidence(f"and {rest:,} more")] if rest > 0 else [])]
