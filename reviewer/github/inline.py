"""Bringing the threads on the diff into line with a review: close, reopen, and comment on what is new."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.core.findings import Finding
from reviewer.engine.triage.grouping import grouped
from reviewer.github.anchors import Anchor, Hunks, anchor_for
from reviewer.github.api import PullRequestApi
from reviewer.github.client import RefusedError, RejectedError
from reviewer.github.conversation import Thread
from reviewer.github.marker import State, marked, text_of
from reviewer.github.outcome import Outcome
from reviewer.github.threads import marker_for, may_close, threads_of

# GitHub's limit is 65,536 characters. The rest is room to mark a comment as fixed.
BODY_BYTES = 64_000


class Draft(NamedTuple):
    """An inline comment that is yet to be posted."""

    anchor: Anchor
    body: str

    def as_request(self) -> dict[str, object]:
        """The comment as GitHub takes it."""
        return self.anchor.as_request() | {"body": self.body}


def tend_threads(api: PullRequestApi, threads: Sequence[Thread], outcome: Outcome) -> None:
    """Close each thread whose findings are gone, and reopen each whose finding is back.

    The marker is written last, so that a run that dies in between is finished by the next.
    """
    tree = outcome.review.head
    owners = threads_of(outcome.unfiltered, threads, tree)
    gone = set(threads) - set(owners.values())
    dismissed = threads_of([item.finding for item in outcome.report.dismissed], threads, tree)
    reasons = {dismissed.get(item.finding.fingerprint): item.reason for item in outcome.report.dismissed}
    worthy = {owners.get(item.fingerprint): one for one in outcome.worth_a_comment for item in one.occurrences}
    for thread in threads:
        if thread.marker.state == "closed" and thread in worthy:
            if not thread.resolved_by_person:
                api.set_resolved(thread.state, False)
            text = outcome.render("github/comment", finding=worthy[thread], anchor=None)
            _rewrite(api, thread, "open", text)
        elif thread.marker.state == "open" and thread in gone and (thread in reasons or may_close(thread, outcome)):
            api.set_resolved(thread.state, True)
            earlier = text_of(thread.comment.body or "")
            text = outcome.render("github/closed", earlier=earlier, dismissal=reasons.get(thread))
            _rewrite(api, thread, "closed", text)


def _rewrite(api: PullRequestApi, thread: Thread, state: State, text: str) -> None:
    """Edit a thread's first comment. One that GitHub will not take must not hold up the summary."""
    with suppress(RefusedError, RejectedError):
        api.edit(thread.comment, marked(replace(thread.marker, state=state), text))


def drafts(threads: Sequence[Thread], hunks: Hunks, outcome: Outcome, most: int) -> list[Draft]:
    """Comments on what has no thread yet, as many as keep the open threads within `most`."""
    review = outcome.review
    owners = threads_of(outcome.unfiltered, threads, review.head)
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
    """One review. GitHub rejects all of it for one comment and does not say which, so then each goes alone."""
    try:
        api.post_review(commit, body, [draft.as_request() for draft in made])
    except RejectedError:
        for draft in made:
            with suppress(RejectedError):
                api.post_inline(commit, draft.as_request())
