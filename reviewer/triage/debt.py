"""Debt that is already paid: baseline entries and waivers that match nothing."""

from collections.abc import Iterator, Sequence

from reviewer.findings import Finding
from reviewer.review import Review
from reviewer.triage.matching import Known


def dead_debt(review: Review, findings: Sequence[Finding], gone: Sequence[Known]) -> Iterator[Finding]:
    """Notes for an audit."""
    yield from ()
