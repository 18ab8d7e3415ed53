"""The commands that a repository declares. Required ones gate the change, and need no model."""

from msgspec.structs import replace

from reviewer.findings import NOWHERE, Evidence, Finding, Report, Severity, Skipped
from reviewer.model.assistant import Assistant
from reviewer.model.sandbox import Run, Sandbox
from reviewer.repo.paths import matches
from reviewer.repo.snapshot import Snapshot
from reviewer.review import Review
from reviewer.settings.model import Hook
from reviewer.triage.identity import identified
from reviewer.triage.levels import at_configured_level

_COMMAND_NOT_FOUND = 127


def run_hook(hook: Hook, sandbox: Sandbox, snapshot: Snapshot) -> Run:
    """Run a hook on a copy of one side."""
    run = sandbox.run(snapshot, ["/bin/sh", "-c", hook.run], hook.timeout)
    if run.status == _COMMAND_NOT_FOUND:
        missing = run.output.rpartition("\n")[2][:200]
        return run._replace(stopped=f"cannot run ({missing}); give --sandbox-python an environment with its programs")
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
        if not review.job.trusted:
            reason = "the repository's hooks run only with --trust-repo"
            skipped.append(Skipped(None, reason, failure.rule, required=True))
        elif (run := run_hook(hook, assistant.sandbox, review.job.head)).stopped:
            skipped.append(Skipped(None, f"it {run.stopped}", failure.rule, required=True))
        elif run.failed:
            evidence = [Evidence(f"`{hook.run}` {run.outcome}.", output=run.output or None)]
            # It gates even if it failed before: an exit status cannot tell old failures from new ones.
            if review.job.base:
                before = run_hook(hook, assistant.sandbox, review.job.base)
                evidence.append(Evidence(f"Before this change it {before.outcome}."))
            found.append(replace(failure, evidence=tuple(evidence)))
    # These have no path, and must gate also a run that is limited to some, as pre-commit's are.
    findings = (*report.findings, *identified(found, review.head))
    return replace(report, findings=findings, skipped=(*report.skipped, *skipped))


def _concerns(hook: Hook, review: Review) -> bool:
    paths = review.head.focused() if review.head.focus is None else review.head.focus
    return not hook.paths or any(matches(hook.paths, path) for path in paths)
