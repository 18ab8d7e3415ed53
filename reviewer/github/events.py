"""From what started us to what is reviewed."""

from dataclasses import replace

from reviewer.checks import pre_merge_checks
from reviewer.core.errors import ReviewerError
from reviewer.github.api import DryRunApi, PullRequestApi
from reviewer.github.commands import command_in
from reviewer.github.outcome import reviewed
from reviewer.github.payloads import Event
from reviewer.github.pull_request import visit_pull_request
from reviewer.github.run import Run
from reviewer.github.situation import Visit
from reviewer.model.stages import stages_for


def review_by_hand(run: Run, number: int, dry_run: bool) -> bool:
    """Review the pull request that a person named, and say whether the gate passed."""
    return visit_pull_request(run, _api(run, number, dry_run), Visit(by_hand=True))


def handle(run: Run, name: str, event: Event, dry_run: bool) -> bool:
    """Act on an event, and say whether the job is to pass."""
    match name, event:
        case "pull_request" | "pull_request_target", Event(pull_request=pull) if pull:
            return visit_pull_request(run, _api(run, pull.number or event.number, dry_run), Visit(pull))
        case "pull_request_review_comment", Event(pull_request=pull, comment=comment) if pull and comment:
            # This job's status lands on the pull request, so it is the gate's even without a command.
            return visit_pull_request(run, _api(run, pull.number, dry_run), Visit(pull, comment))
        case "issue_comment", Event(issue=issue, comment=comment) if issue and comment:
            if issue.pull_request is None or command_in(comment) is None:
                run.runner.log("The comment is not a command on a pull request.")
            else:
                visit_pull_request(run, _api(run, issue.number, dry_run), Visit(comment=comment))
            # This job's status lands on the default branch, which the pull request has not broken.
            return True
        case "merge_group", Event(merge_group=group) if group:
            return _gate(run, group.base_sha, group.head_sha)
        case "push", Event(after=after) if after:
            if not after.strip("0"):
                run.runner.log("The push deleted its branch.")
                return True
            return _gate(run, _base_of_push(run, event), after)
    raise ReviewerError(
        f"this {name} event names no change; run on pull_request, issue_comment, pull_request_review_comment,"
        " merge_group or push, or give --pr"
    )


def _api(run: Run, number: int, dry_run: bool) -> PullRequestApi:
    return DryRunApi(run.client, number, run.runner.log) if dry_run else PullRequestApi(run.client, number)


def _base_of_push(run: Run, event: Event) -> str | None:
    """Another branch is reviewed whole, or its second push would turn the first one's failure green."""
    default = event.repository.default_branch
    if default and event.ref != f"refs/heads/{default}":
        return run.tip_of(default, f"refs/remotes/origin/{default}")
    return event.before if event.before and event.before.strip("0") else None


def _gate(run: Run, base: str | None, head: str) -> bool:
    """With no pull request to comment on, there are the gate and annotations, and nothing for the model to add."""
    stages = [pre_merge_checks(), *stages_for(run.without_model())]
    url = run.runner.host.repository_url
    with (
        run.job_for(base, head) as job,
        reviewed(replace(job, stages=stages), url, run.repository_with, with_model=False) as outcome,
    ):
        run.runner.record(outcome)
        run.runner.annotate(outcome)
        return outcome.report.gate.passed
