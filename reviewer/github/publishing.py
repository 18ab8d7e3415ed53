"""Making the conversation say what a run found.

Each step compares with what is already there. So after a failure that may have stored a write, the
whole is simply read and done again, by this run or the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.github.anchors import hunks_of
from reviewer.github.api import PullRequestApi
from reviewer.github.client import ATTEMPTS, UncertainError, back_off
from reviewer.github.conversation import Conversation, read_conversation
from reviewer.github.inline import drafts, post_drafts, tend_threads
from reviewer.github.outcome import Outcome
from reviewer.github.replies import Reply, send, silence
from reviewer.github.summary import Guide, summary_body
from reviewer.github.threads import threads_of


@dataclass(frozen=True)
class Publication:
    """What a run has to say. With no `guide` it only replies to commands."""

    outcome: Outcome
    replies: Sequence[Reply]
    guide: Guide | None
    most_comments: int
    run_url: str


def publish(api: PullRequestApi, publication: Publication) -> None:
    """Post and edit whatever is missing or out of date."""
    if not (publication.guide or publication.replies):
        return None
    for attempt in range(1, ATTEMPTS):
        try:
            return _reconcile(api, publication)
        except UncertainError:
            back_off(attempt)
    return _reconcile(api, publication)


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
    outcome, threads = publication.outcome, conversation.threads
    worthy = outcome.worth_a_comment
    hunks = hunks_of(api.files()) if worthy else {}
    # GitHub lists files for the newest head, so only now can we know that they were ours.
    api.pull_request(outcome.commit)
    tend_threads(api, threads, outcome)
    if made := drafts(threads, hunks, outcome, publication.most_comments):
        owners = threads_of(outcome.unfiltered, threads, outcome.review.head)
        without_thread = sum(any(item.fingerprint not in owners for item in one.occurrences) for one in worthy)
        body = outcome.render("github/review", count=len(made), elsewhere=without_thread - len(made))
        post_drafts(api, made, outcome.commit, body)
        conversation = read_conversation(api)
    body = summary_body(outcome, conversation.threads, hunks, guide, publication.run_url)
    if conversation.summary:
        api.edit(conversation.summary, body)
    else:
        api.post(body)
