"""One run on a pull request: read the conversation, review the head, answer."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from reviewer import checks
from reviewer.checks.walkthrough import walkthrough
from reviewer.core.findings import Report
from reviewer.engine.review import Review
from reviewer.engine.triage.grouping import worst_first
from reviewer.github.api import PullRequestApi, SupersededError
from reviewer.github.client import GitHubError, RefusedError
from reviewer.github.commands import Verb
from reviewer.github.outcome import Outcome, before_the_model, reviewed
from reviewer.github.publishing import Publication, publish
from reviewer.github.replies import reply_to
from reviewer.github.run import Run
from reviewer.github.situation import Situation, Visit, situation_of
from reviewer.github.summary import Guide
from reviewer.model.assist import describe
from reviewer.model.assistant import Assistant
from reviewer.model.errors import ModelError
from reviewer.model.stages import stages_for
from reviewer.settings.github import MOST_COMMENTS

_FORK_IS_READ_ONLY = (
    "A fork's run lacks `pull-requests: write`, so the findings are annotations."
    " A maintainer can comment `/reviewer review` in the conversation to have them posted."
)


def visit_pull_request(run: Run, api: PullRequestApi, visit: Visit) -> bool:
    """Whether the gate passed. Nothing that goes wrong in commenting changes that."""
    situation = situation_of(api, visit)
    pull = situation.pull
    if not (visit.pull or visit.by_hand or situation.commands):
        run.runner.log("There is no unanswered command from someone with write access.")
        return True
    base = run.tip_of(pull.base.ref, pull.base.sha) if pull.state == "open" else pull.base.sha
    with run.job_for(base, pull.head.sha) as job:
        assistant = Assistant(run.model, description=f"{pull.title}\n\n{pull.body or ''}")
        reviewing = assistant if situation.allows_model(job.settings.github) else run.without_model()
        early = [partial(_post_early, run, api, situation)] if reviewing.available and not visit.by_hand else []
        pre_merge = checks.pre_merge_checks(checks.PullRequest(pull.title, pull.body or ""))
        stages = [pre_merge, *stages_for(reviewing, *early)]
        url = run.runner.host.repository_url
        with reviewed(replace(job, stages=stages), url, run.repository_with, reviewing.available) as outcome:
            _deliver(run, api, situation, _publication(run, situation, outcome, assistant))
            return outcome.report.gate.passed


def _post_early(run: Run, api: PullRequestApi, situation: Situation, review: Review, report: Report) -> Report:
    """A stage that posts the rules' findings before the model starts, since a cancelled job may get no time to."""
    settings = review.settings.github
    if not (situation.trouble or situation.silence(settings)):
        outcome = before_the_model(review, report, run.runner.host.repository_url, run.repository_with)
        guide = _guide(run, situation, outcome, run.without_model())
        # The same is tried again at the end, where a failure is reported.
        with suppress(GitHubError):
            publish(api, Publication(situation.pull, outcome, (), guide, settings.max_comments, run.runner.run_url))
    return report


def _publication(run: Run, situation: Situation, outcome: Outcome, assistant: Assistant) -> Publication:
    """All that the model is asked happens here, once, however often posting is tried."""
    settings = outcome.review.settings.github
    most = settings.max_comments
    if situation.asks(Verb.FULL_REVIEW):
        outcome, most = outcome.with_report(findings=worst_first(outcome.unfiltered)), MOST_COMMENTS
    guide = None if situation.silence(settings) else _guide(run, situation, outcome, assistant)
    replies = [reply_to(command, situation.conversation, outcome, assistant) for command in situation.commands]
    if assistant.deadline.cancelled:
        # A command with no reply is taken up by the next run.
        replies = []
    return Publication(
        situation.pull, outcome.with_report(usage=assistant.usage), replies, guide, most, run.runner.run_url
    )


def _guide(run: Run, situation: Situation, outcome: Outcome, assistant: Assistant) -> Guide:
    review, pull = outcome.review, situation.pull
    plain = walkthrough(review, outcome.report, title=pull.title, author=pull.user.login if pull.user else "")
    try:
        return Guide(plain, describe(assistant, review, review.settings.github.diagram) if outcome.with_model else None)
    except ModelError as error:
        run.runner.log(f"The walkthrough has no prose: {error}")
        return Guide(plain, None)


def _deliver(run: Run, api: PullRequestApi, situation: Situation, publication: Publication) -> None:
    """Comments where they are wanted and possible, and annotations otherwise."""
    outcome, runner = publication.outcome, run.runner
    runner.record(outcome)
    if situation.from_fork and not situation.requested:
        runner.remark("notice", "The model step was skipped: on a fork it needs `/reviewer review`.")
    try:
        if situation.trouble:
            raise situation.trouble
        publish(api, publication)
    except GitHubError as error:
        runner.remark(*_excuse(error, situation))
        runner.annotate(outcome)
    else:
        if not situation.visit.comment and (silence := situation.silence(outcome.review.settings.github)):
            runner.remark("notice", f"The findings were not posted as comments: {silence}.")
            runner.annotate(outcome)


def _excuse(error: GitHubError, situation: Situation) -> tuple[str, str]:
    if isinstance(error, SupersededError):
        return "notice", f"Nothing was posted: {error}."
    if isinstance(error, RefusedError) and situation.from_fork and situation.visit.pull:
        return "notice", _FORK_IS_READ_ONLY
    return "warning", f"Not every comment was posted, but the job summary has all the findings: {error}."
