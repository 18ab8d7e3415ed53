"""Bringing the threads on the diff into line with a review: close, reopen, and comment on what is new."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.findings import Finding, Severity
from reviewer.github.anchors import Anchor, Hunks, anchor_for
from reviewer.github.api import PullRequestApi
from reviewer.github.client import RejectedError
from reviewer.github.conversation import Thread
from reviewer.github.marker import marked, text_of
from reviewer.github.outcome import Outcome
from reviewer.github.threads import marker_for, may_close, threads_of
from reviewer.report.markdown_writer import MarkdownWriter
from reviewer.triage.grouping import grouped

# GitHub's limit is 65,536 characters. The rest is room to mark a comment as fixed.
BODY_BYTES = 64_000


class Draft(NamedTuple):
    """An inline comment that is yet to be posted."""

    finding: Finding
    anchor: Anchor
    body: str

    def as_request(self) -> dict[str, object]:
        """The comment as GitHub takes it."""
        return self.anchor.as_request() | {"body": self.body}


def comment_worthy(outcome: Outcome) -> list[Finding]:
    """The new errors and warnings, worst first."""
    return [item for item in outcome.report.findings if item.status == "new" and item.severity != Severity.NOTE]


def tend_threads(api: PullRequestApi, threads: Sequence[Thread], outcome: Outcome, writer: MarkdownWriter) -> None:
    """Close each thread whose findings are gone, and reopen each whose finding is back.

    The marker is written last, so that a run that dies in between is finished by the next.
    """
    tree = outcome.review.head
    owners = threads_of(outcome.unfiltered, threads, tree)
    gone = set(threads) - set(owners.values())
    dismissed = threads_of([item.finding for item in outcome.report.dismissed], threads, tree)
    reasons = {dismissed.get(item.finding.fingerprint): item.reason for item in outcome.report.dismissed}
    worthy = {owners.get(item.fingerprint): one for one in comment_worthy(outcome) for item in one.occurrences}
    for thread in threads:
        if thread.marker.state == "closed" and thread in worthy:
            if not thread.resolved_by_person:
                api.set_resolved(thread.state, False)
            text = writer.render("github/comment.md.j2", finding=worthy[thread], here=None, suggestion=None)
            api.edit(thread.comment, marked(replace(thread.marker, state="open"), text))
        elif thread.marker.state == "open" and thread in gone and (thread in reasons or may_close(thread, outcome)):
            api.set_resolved(thread.state, True)
            earlier = text_of(thread.comment.body or "")
            text = writer.render("github/closed.md.j2", earlier=earlier, dismissal=reasons.get(thread))
            api.edit(thread.comment, marked(replace(thread.marker, state="closed"), text))


def drafts(threads: Sequence[Thread], hunks: Hunks, outcome: Outcome, writer: MarkdownWriter, most: int) -> list[Draft]:
    """Comments on what has no thread yet, as many as keep the open threads within `most`."""
    review = outcome.review
    owners = threads_of(outcome.unfiltered, threads, review.head)
    worthy = comment_worthy(outcome)
    standing = {owners.get(item.fingerprint) for finding in worthy for item in finding.occurrences}
    room = most - sum(not thread.quiet for thread in standing if thread)
    made: list[Draft] = []
    for finding in worthy:
        if len(made) >= room:
            break
        fresh = without_threads(finding, owners, outcome)
        if fresh and (anchor := anchor_for(fresh, hunks, review.head)):
            text = writer.render("github/comment.md.j2", finding=fresh, here=anchor.here, suggestion=anchor.suggestion)
            body = marked(marker_for(fresh, review.head), text)
            if len(body.encode()) <= BODY_BYTES:
                made.append(Draft(fresh, anchor, body))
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
