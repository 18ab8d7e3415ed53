"""The steps that hooks and the model add between triage and the gate."""

from functools import partial

from msgspec.structs import replace

from reviewer.core.findings import Report, Skipped
from reviewer.engine.review import Review, Stage
from reviewer.model.assistant import Assistant
from reviewer.model.errors import ModelError, crashes_as_model_errors
from reviewer.model.hooks import required_hooks


def stages_for(assistant: Assistant) -> list[Stage]:
    """The stages of a run, whether or not it uses the model."""
    return [partial(required_hooks, assistant), partial(_consult_model, assistant)]


def _consult_model(assistant: Assistant, review: Review, report: Report) -> Report:
    if not assistant.options.ai:
        return report
    # Most runs have no model, and should not pay for importing all this.
    from reviewer.model.custom_checks import answer_custom_checks
    from reviewer.model.proposals import review_change
    from reviewer.model.verification import MODEL, verify_suspicions

    for step in (verify_suspicions, answer_custom_checks, review_change):
        try:
            with crashes_as_model_errors():
                report = step(assistant, review, report)
        except ModelError as error:
            report = replace(report, skipped=(*report.skipped, Skipped(None, str(error), MODEL)))
    if assistant.usage and (problem := assistant.sandbox.problem):
        off = Skipped(None, f"the model could not run scripts or hooks: {problem}", "sandbox")
        report = replace(report, skipped=(*report.skipped, off))
    return replace(report, usage=assistant.usage)
