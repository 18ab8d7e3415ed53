"""The commands that a repository declares. Required ones gate the change, and need no model."""

import re

from msgspec.structs import replace

from reviewer.core.findings import NOWHERE, Evidence, Finding, Report, Severity, Skipped
from reviewer.engine.review import Job, Review
from reviewer.engine.triage.identity import identified
from reviewer.engine.triage.levels import at_configured_level
from reviewer.model.assistant import Assistant
from reviewer.model.errors import RefusedError
from reviewer.model.sandbox import Run, Sandbox
from reviewer.repo.paths import matches
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.model import Hook

_COMMAND_NOT_FOUND = 127
# What `python -m pytest` says, with an ordinary status of 1.
_MODULE_NOT_FOUND = re.compile(r"\S*python[\d.]*: No module named \S+")


def run_hook(hook: Hook, sandbox: Sandbox, snapshot: Snapshot) -> Run:
    """Run a hook on a copy of one side."""
    run = sandbox.run(snapshot, ["/bin/sh", "-c", hook.run], hook.timeout)
    if _lacks_program(run):
        remedy = "give --sandbox-python an environment with its programs"
        return run._replace(stopped=f"cannot run ({run.last_line}); {remedy}")
    return run


def required_hooks(assistant: Assistant, review: Review, report: Report) -> Report:
    """The report with a finding for each required hook that fails, and an entry for each that could not run."""
    found, skipped = [], []
    for name, hook in review.settings.hooks.items():
        message = f"The required hook `{name}` fails. {hook.description}".strip()
        failure = at_configured_level(Finding(f"hook:{name}", Severity.ERROR, NOWHERE, message), {}, review.settings)
        if not (failure and hook.required and review.selects(failure.rule) and _concerns(hook, review)):
            continue
        review.analyser.progress(f"Running {failure.rule}", 0, 1)
        try:
            if evidence := _proof_of_failure(hook, assistant.sandbox, review.job):
                found.append(replace(failure, evidence=evidence))
        except RefusedError as error:
            skipped.append(Skipped(None, str(error), failure.rule, required=True))
    # These have no path, and must gate also a run that is limited to some, as pre-commit's are.
    findings = (*report.findings, *identified(found, review.head))
    return replace(report, findings=findings, skipped=(*report.skipped, *skipped))


def _proof_of_failure(hook: Hook, sandbox: Sandbox, job: Job) -> tuple[Evidence, ...]:
    """Nothing if the hook passes. Raises RefusedError if it could not run.

    It gates even if it failed before: an exit status cannot tell old failures from new ones.
    """
    if not job.trusted:
        raise RefusedError("the repository's hooks run only with --trust-repo")
    run = run_hook(hook, sandbox, job.head)
    before = run_hook(hook, sandbox, job.base) if job.base and (run.failed or _lacks_program(run)) else None
    if before and not before.stopped:
        # The environment is the same, so a program that is missing only now was removed by the change.
        run = run._replace(stopped="")
    if run.stopped:
        raise RefusedError(f"it {run.stopped}")
    if not run.failed:
        return ()
    failure = Evidence(f"`{hook.run}` {run.outcome}.", output=run.output or None)
    return (failure, Evidence(f"Before this change it {before.outcome}.")) if before else (failure,)


def _lacks_program(run: Run) -> bool:
    return run.status == _COMMAND_NOT_FOUND or bool(run.status and _MODULE_NOT_FOUND.fullmatch(run.last_line))


def _concerns(hook: Hook, review: Review) -> bool:
    paths = review.head.focused() if review.head.focus is None else review.head.focus
    return not hook.paths or any(matches(hook.paths, path) for path in paths)
