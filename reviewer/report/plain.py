"""What the formats share that give a service a few sentences and a place."""

from collections.abc import Iterator

from reviewer.core.findings import Finding, Location, Skipped
from reviewer.core.wording import counted, place, standing
from reviewer.engine.review import Review

_MOST_LISTED = 5


def sentences(finding: Finding) -> Iterator[str]:
    """The message, then the cause, the proof, the other places and the fix."""
    yield f"{finding.message} ({standing(finding)})" if standing(finding) else finding.message
    if finding.cause:
        yield f"Caused by {place(finding.cause)}"
    for step in finding.evidence[:_MOST_LISTED]:
        where = place(Location(step.path or "", step.line or 0, 0))
        yield f"Proof: {step.text} ({where})" if where else f"Proof: {step.text}"
    yield from (f"Also at {place(item.location)}" for item in finding.also[:_MOST_LISTED])
    if len(finding.also) > _MOST_LISTED:
        yield f"And at {counted(len(finding.also) - _MOST_LISTED, 'more place')}"
    if finding.fix:
        yield f"Fix: {finding.fix.description}"


def skip_sentence(item: Skipped) -> str:
    """What was not checked, and why."""
    return f"Skipped {' on '.join(filter(None, (item.rule, item.path)))}: {item.reason}"


def stand_in_path(review: Review) -> str:
    """Where a service wants a place, what is about the whole change stands at the top of a changed file."""
    return next(iter(review.change.by_path if review.change else ()), "") or next(iter(review.head.paths()), ".")
