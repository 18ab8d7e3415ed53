"""The steps that hooks and the model add between triage and the gate."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from reviewer.core.findings import Report, Skipped
from reviewer.core.signals import Ended
from reviewer.engine.review import Review, Stage
from reviewer.model.assistant import Assistant
from reviewer.model.errors import ModelError, crashes_as_model_errors
from reviewer.model.hooks import required_hooks


def stages_for(assistant: Assistant, *before_the_model: Stage) -> list[Stage]:
    """The stages of a run, whether or not it uses the model. A signal ends the model's, and the run goes on."""
    return [partial(required_hooks, assistant), *before_the_model, partial(_consult_model, assistant)]


def _consult_model(assistant: Assistant, review: Review, report: Report) -> Report:
    if not assistant.options.ai:
        return report
    deadline = assistant.deadline
    deadline.start(review.settings.model.time_budget)
    try:
        for step in _steps():
            try:
                with crashes_as_model_errors():
                    report = step(assistant, review, report)
            except ModelError as error:
                report = _skipping(report, str(error), "model")
        if assistant.usage and deadline.left and (problem := assistant.sandbox.problem):
            report = _skipping(report, f"the model could not run scripts or hooks: {problem}", "sandbox")
    except Ended:
        deadline.cancelled = True
        report = _skipping(report, str(deadline.error), "model")
    if deadline.cancelled and review.job.git:
        # The signal may have killed the reader of blobs, or come in the middle of one. It starts again when needed.
        review.job.git.close()
    return replace(report, usage=assistant.usage)


def _steps() -> list[Callable[[Assistant, Review, Report], Report]]:
    # Most runs have no model, and should not pay for importing all this.
    from reviewer.model.custom_checks import answer_custom_checks
    from reviewer.model.proposals import review_change
    from reviewer.model.verification import verify_suspicions

    return [verify_suspicions, answer_custom_checks, review_change]


def _skipping(report: Report, reason: str, step: str) -> Report:
    return replace(report, skipped=(*report.skipped, Skipped(None, reason, step)))
