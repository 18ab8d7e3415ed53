"""Making the conversation say what a run found.

Each step compares with what is already there. So after a failure that may have stored a write, the
whole is simply read and done again, by this run or the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.github.anchors import hunks_of
from reviewer.github.api import PullRequestApi
from reviewer.github.client import ATTEMPTS, RefusedError, UncertainError, back_off
from reviewer.github.conversation import Conversation, Thread, read_conversation
from reviewer.github.inline import drafts, post_drafts, tend_threads, without_threads
from reviewer.github.outcome import Outcome
from reviewer.github.payloads import PullRequest
from reviewer.github.replies import Reply, send, silence
from reviewer.github.summary import Guide, summary_body
from reviewer.github.threads import threads_of
from reviewer.report.anchors import Hunks


@dataclass(frozen=True)
class Publication:
    """What a run has to say. With no `guide` it only replies to commands."""

    pull: PullRequest
    outcome: Outcome
    replies: Sequence[Reply]
    guide: Guide | None
    most_comments: int
    run_url: str


def publish(api: PullRequestApi, publication: Publication) -> None:
    """Post and edit whatever is missing or out of date."""
    if not (publication.guide or publication.replies):
        return
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _reconcile(api, publication)
        except UncertainError:
            if attempt == ATTEMPTS:
                raise
            back_off(attempt)
        else:
            return


def _reconcile(api: PullRequestApi, publication: Publication) -> None:
    conversation = read_conversation(api)
    replies = [reply for reply in publication.replies if not conversation.has_answered(reply.command.comment)]
    silenced = {thread.comment.id for reply in replies for thread in reply.silences}
    for thread in conversation.threads:
        if thread.comment.id in silenced:
            silence(api, thread)
    if publication.guide:
        _post_findings(api, read_conversation(api) if silenced else conversation, publication, publication.guide)
    for reply in replies:
        send(api, reply)


def _post_findings(api: PullRequestApi, conversation: Conversation, publication: Publication, guide: Guide) -> None:
    outcome = publication.outcome
    hunks = hunks_of(api.files(), outcome.review.change) if outcome.worth_a_comment else {}
    # GitHub lists files for the newest head, so only now can we know that they were ours.
    api.pull_request(publication.pull)

    def summarise(current: Conversation) -> None:
        body = summary_body(outcome, current.threads, hunks, guide, publication.run_url)
        if current.summary:
            api.edit(current.summary, body)
        else:
            api.post(body)

    try:
        tend_threads(api, conversation.threads, outcome)
        posted = _post_review(api, conversation.threads, hunks, publication)
    except (RefusedError, UncertainError):
        # The summary has every finding that lacks a thread, so it matters most now.
        summarise(read_conversation(api))
        raise
    summarise(read_conversation(api) if posted else conversation)


def _post_review(api: PullRequestApi, threads: Sequence[Thread], hunks: Hunks, publication: Publication) -> bool:
    """Comment on what is new, and say whether anything was."""
    outcome = publication.outcome
    made = drafts(threads, hunks, outcome, publication.most_comments)
    if made:
        owners = threads_of(outcome, threads)
        unposted = [finding for finding in outcome.worth_a_comment if without_threads(finding, owners, outcome)]
        body = outcome.render("github/review", count=len(made), elsewhere=len(unposted) - len(made))
        post_drafts(api, made, outcome.commit, body)
    return bool(made)
