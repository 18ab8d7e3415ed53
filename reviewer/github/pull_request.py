"""One run on a pull request: read the conversation, review the head, answer."""

from dataclasses import dataclass, replace

import msgspec

from reviewer import checks
from reviewer.github.api import PullRequestApi
from reviewer.github.client import GitHubError, RefusedError
from reviewer.github.commands import Command, Verb, is_paused, pending_commands
from reviewer.github.conversation import Conversation, read_conversation
from reviewer.github.outcome import Outcome, reviewed
from reviewer.github.payloads import Comment, PullRequest
from reviewer.github.publishing import Publication, SupersededError, publish
from reviewer.github.replies import reply_to
from reviewer.github.run import Run
from reviewer.github.summary import Guide
from reviewer.model.assist import describe
from reviewer.model.assistant import Assistant
from reviewer.model.errors import ModelError
from reviewer.model.stages import stages_for
from reviewer.report.markdown_writer import MarkdownWriter
from reviewer.settings.github import MOST_COMMENTS, GitHub
from reviewer.triage.grouping import worst_first
from reviewer.walkthrough import walkthrough


@dataclass(frozen=True)
class Visit:
    """Why we are here. `pull` is the event's own copy, whose head is the commit that the job's status is about."""

    pull: PullRequest | None = None
    comment: Comment | None = None
    by_hand: bool = False


@dataclass(frozen=True)
class _Situation:
    """`trouble` is why the conversation could not be read."""

    pull: PullRequest
    conversation: Conversation
    commands: list[Command]
    trouble: GitHubError | None = None

    def asks(self, *verbs: Verb) -> bool:
        return any(command.verb in verbs for command in self.commands)


def visit_pull_request(run: Run, api: PullRequestApi, visit: Visit) -> bool:
    """Whether the gate passed. Nothing that goes wrong in commenting changes that."""
    situation = _situation(api, visit)
    pull = situation.pull
    if visit.pull is None and not visit.by_hand and not situation.commands:
        run.runner.log("There is no unanswered command from someone with write access.")
        return True
    base = run.tip_of(pull.base.ref, pull.base.sha) if pull.state == "open" else pull.base.sha
    with run.job_for(base, pull.head.sha) as job:
        requested = visit.by_hand or situation.asks(Verb.REVIEW, Verb.FULL_REVIEW, Verb.RESUME)
        silence = None if requested else _silence(situation, visit, job.settings.github)
        # A stranger's push must not spend the model's budget.
        with_model = requested or not (silence or pull.from_fork or situation.trouble)
        assistant = Assistant(run.model, description=f"{pull.title}\n\n{pull.body or ''}")
        reviewing = assistant if with_model else Assistant(replace(run.model, ai=False))
        stages = [checks.pre_merge_checks(checks.PullRequest(pull.title, pull.body or "")), *stages_for(reviewing)]
        with reviewed(replace(job, stages=stages), reviewing.available) as outcome:
            publication = _publication(run, situation, outcome, assistant, speak=not silence)
            run.runner.record(publication.outcome)
            if pull.from_fork and not reviewing.available and not requested:
                run.runner.remark("notice", "The model step was skipped: on a fork it needs `/reviewer review`.")
            if silence:
                run.runner.remark("notice", f"The findings were not posted as comments: {silence}.")
            if not _published(run, api, situation, publication) or silence:
                run.runner.annotate(publication.outcome)
            return outcome.report.gate.passed


def _situation(api: PullRequestApi, visit: Visit) -> _Situation:
    try:
        pull, conversation = api.pull_request(), read_conversation(api)
        commands = pending_commands(api, conversation, visit.comment)
    except GitHubError as error:
        if visit.pull is None:
            raise
        return _Situation(visit.pull, Conversation(), [], error)
    # A re-run replays an old event: its commit still holds, but the title or the draft flag may not.
    return _Situation(msgspec.structs.replace(pull, head=(visit.pull or pull).head), conversation, commands)


def _silence(situation: _Situation, visit: Visit, settings: GitHub) -> str | None:
    """Why findings that no one asked for are not to be posted, if they are not."""
    if visit.comment:
        return "the comment did not ask for a review"
    if situation.pull.state != "open":
        return "the pull request is closed"
    if is_paused(situation.conversation, situation.commands):
        return "comments are paused until `/reviewer resume`"
    if settings.mode == "on-request":
        return "this repository wants them only after `/reviewer review`"
    if situation.pull.draft and not settings.drafts:
        return "the pull request is a draft"
    return None


def _publication(run: Run, situation: _Situation, outcome: Outcome, assistant: Assistant, speak: bool) -> Publication:
    """All that the model is asked happens here, once, however often posting is tried."""
    review, pull, guide = outcome.review, situation.pull, None
    most = review.settings.github.max_comments
    if situation.asks(Verb.FULL_REVIEW):
        outcome, most = outcome.with_report(findings=worst_first(outcome.unfiltered)), MOST_COMMENTS
    if speak:
        description = None
        try:
            description = describe(assistant, review, review.settings.github.diagram) if outcome.with_model else None
        except ModelError as error:
            run.runner.remark("notice", f"The walkthrough has no prose: {error}")
        author = pull.user.login if pull.user else ""
        guide = Guide(walkthrough(review, outcome.report, title=pull.title, author=author), description)
    writer = MarkdownWriter(review, run.runner.host.repository_url)
    replies = [reply_to(command, situation.conversation, outcome, assistant, writer) for command in situation.commands]
    return Publication(outcome.with_report(usage=assistant.usage), writer, replies, guide, most, run.runner.run_url)


def _published(run: Run, api: PullRequestApi, situation: _Situation, publication: Publication) -> bool:
    try:
        if situation.trouble:
            raise situation.trouble
        if publication.guide or publication.replies:
            publish(api, publication)
    except SupersededError as error:
        run.runner.remark("notice", f"Nothing was posted: {error}.")
    except GitHubError as error:
        if isinstance(error, RefusedError) and situation.pull.from_fork:
            advice = "A maintainer can comment `/reviewer review` to have them posted."
            run.runner.remark(
                "notice", f"A fork's run lacks `pull-requests: write`, so findings are annotations. {advice}"
            )
        else:
            run.runner.remark(
                "warning", f"Not every comment was posted, but the job summary has all findings: {error}."
            )
    else:
        return True
    return False
