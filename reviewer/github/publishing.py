"""Making the conversation say what a run found.

Each step compares with what is already there. So after a failure that may have stored a write, the
whole is simply read and done again, by this run or the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.github.anchors import hunks_of
from reviewer.github.api import DryRunApi, PullRequestApi
from reviewer.github.client import ATTEMPTS, GitHubError, UncertainError, back_off
from reviewer.github.conversation import Conversation, Thread, read_conversation
from reviewer.github.inline import comment_worthy, drafts, post_drafts, tend_threads
from reviewer.github.outcome import Outcome
from reviewer.github.payloads import Comment, ThreadState
from reviewer.github.replies import Reply, send, silence
from reviewer.github.summary import Guide, summary_body
from reviewer.github.threads import marker_for, threads_of
from reviewer.report.markdown_writer import MarkdownWriter


class SupersededError(GitHubError):
    """The pull request has another head by now."""


@dataclass(frozen=True)
class Publication:
    """What a run has to say. With no `guide` it only replies to commands."""

    outcome: Outcome
    writer: MarkdownWriter
    replies: Sequence[Reply]
    guide: Guide | None
    most_comments: int
    run_url: str


def publish(api: PullRequestApi, publication: Publication) -> None:
    """Post and edit whatever is missing or out of date."""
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
    outcome, writer, threads = publication.outcome, publication.writer, conversation.threads
    worthy = comment_worthy(outcome)
    hunks = hunks_of(api.files()) if worthy else {}
    # Asked after the files, which GitHub lists only for the newest head.
    if (head := api.pull_request().head.sha) != outcome.commit:
        raise SupersededError(f"{head[:7]} has been pushed since {outcome.commit[:7]}, and its own run will comment")
    tend_threads(api, threads, outcome, writer)
    if made := drafts(threads, hunks, outcome, writer, publication.most_comments):
        owners = threads_of(outcome.unfiltered, threads, outcome.review.head)
        without_thread = sum(any(item.fingerprint not in owners for item in one.occurrences) for one in worthy)
        body = writer.render("github/review.md.j2", count=len(made), elsewhere=without_thread - len(made))
        post_drafts(api, made, outcome.commit, body)
        if isinstance(api, DryRunApi):
            markers = [marker_for(draft.finding, outcome.review.head) for draft in made]
            threads = [*threads, *(Thread(Comment(0), marker, ThreadState(), False) for marker in markers)]
        else:
            conversation = read_conversation(api)
            threads = conversation.threads
    body = summary_body(outcome, threads, hunks, guide, writer, publication.run_url)
    if conversation.summary:
        api.edit(conversation.summary, body)
    else:
        api.post(body)
