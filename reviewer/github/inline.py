"""Bringing the threads on the diff into line with a review: close, reopen, and comment on what is new."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.core.findings import Finding
from reviewer.engine.triage.grouping import grouped
from reviewer.engine.triage.identity import identity
from reviewer.github.anchors import placement
from reviewer.github.api import PullRequestApi
from reviewer.github.client import RefusedError, RejectedError
from reviewer.github.closing import Closing, closing_of
from reviewer.github.conversation import Thread
from reviewer.github.marker import State, marked, text_of
from reviewer.github.outcome import Outcome
from reviewer.github.threads import MODEL, marker_for, threads_of
from reviewer.report.anchors import Anchor, Hunks, anchor_for

# GitHub's limit is 65,536 characters. The rest is room to mark a comment as fixed.
BODY_BYTES = 64_000


class Draft(NamedTuple):
    """An inline comment that is yet to be posted."""

    anchor: Anchor
    body: str

    def as_request(self) -> dict[str, object]:
        """The comment as GitHub takes it."""
        return placement(self.anchor) | {"body": self.body}


def tend_threads(api: PullRequestApi, threads: Sequence[Thread], outcome: Outcome) -> None:
    """Close each thread whose findings are gone, reopen each whose finding is back, and follow edits to the rest.

    The marker is written last, so that a run that dies in between is finished by the next.
    """
    owners = threads_of(outcome, threads)
    standing = {owners.get(item.fingerprint) for finding in outcome.unfiltered for item in finding.occurrences}
    reasons = {owners.get(item.finding.fingerprint): item.reason for item in outcome.report.dismissed}
    worthy = defaultdict(list)
    for item in (item for finding in outcome.worth_a_comment for item in finding.occurrences):
        worthy[owners.get(item.fingerprint)].append(replace(item, also=()))
    for thread in threads:
        is_open = thread.marker.state == "open"
        if thread.marker.state == "closed" and thread in worthy:
            if not thread.resolved_by_person:
                api.set_resolved(thread.state, False)
            _restate(api, thread, worthy[thread], outcome)
        elif is_open and thread in worthy and _was_edited(thread, worthy[thread]):
            _restate(api, thread, worthy[thread], outcome)
        elif is_open and thread not in standing:
            _close(api, thread, Closing(reasons[thread]) if thread in reasons else closing_of(thread, outcome), outcome)


def _close(api: PullRequestApi, thread: Thread, closing: Closing | None, outcome: Outcome) -> None:
    if closing is not None:
        api.set_resolved(thread.state, True)
        earlier = text_of(thread.comment.body or "")
        _rewrite(api, thread, "closed", outcome.render("github/closed", earlier=earlier, dismissal=closing.dismissal))


def _was_edited(thread: Thread, occurrences: Sequence[Finding]) -> bool:
    """Whether the comment quotes code, and may suggest a fix, that is out of date. The model's words always vary."""
    subjects = {place.subject for place in thread.places}
    return thread.marker.rule != MODEL and any(identity(item).subject not in subjects for item in occurrences)


def _restate(api: PullRequestApi, thread: Thread, occurrences: Sequence[Finding], outcome: Outcome) -> None:
    finding = grouped(occurrences, outcome.review.rules, outcome.review.change)[0]
    _rewrite(api, thread, "open", outcome.render("github/comment", finding=finding, anchor=None))


def _rewrite(api: PullRequestApi, thread: Thread, state: State, text: str) -> None:
    """Edit a thread's first comment. One that GitHub will not take must not hold up the summary."""
    with suppress(RefusedError, RejectedError):
        api.edit(thread.comment, marked(replace(thread.marker, state=state), text))


def drafts(threads: Sequence[Thread], hunks: Hunks, outcome: Outcome, most: int) -> list[Draft]:
    """Comments on what has no thread yet, as many as keep the open threads within `most`."""
    review = outcome.review
    owners = threads_of(outcome, threads)
    worthy = outcome.worth_a_comment
    standing = {owners.get(item.fingerprint) for finding in worthy for item in finding.occurrences}
    room = most - sum(not thread.quiet for thread in standing if thread)
    made: list[Draft] = []
    for finding in worthy:
        if len(made) >= room:
            break
        fresh = without_threads(finding, owners, outcome)
        if fresh and (anchor := anchor_for(fresh, hunks, review.head)):
            text = outcome.render("github/comment", finding=fresh, anchor=anchor)
            body = marked(marker_for(fresh, review.head), text)
            if len(body.encode()) <= BODY_BYTES:
                made.append(Draft(anchor, body))
    return made


def without_threads(finding: Finding, owners: dict[str, Thread], outcome: Outcome) -> Finding | None:
    """The part of a finding that no thread is about."""
    rest = [item for item in finding.also if item.fingerprint not in owners]
    if finding.fingerprint not in owners:
        return replace(finding, also=tuple(rest))
    return next(iter(grouped(rest, outcome.review.rules, outcome.review.change)), None)


def post_drafts(api: PullRequestApi, made: Sequence[Draft], commit: str, body: str) -> None:
    """One review, which cannot hold a comment on a whole file.

    GitHub rejects all of it for one comment and does not say which, so then each goes alone.
    """
    alone = [draft for draft in made if not draft.anchor.line]
    try:
        if on_lines := [draft.as_request() for draft in made if draft.anchor.line]:
            api.post_review(commit, body, on_lines)
    except RejectedError:
        alone = list(made)
    for draft in alone:
        with suppress(RejectedError):
            api.post_inline(commit, draft.as_request())
