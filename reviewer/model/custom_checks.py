"""Pre-merge checks that a repository writes in plain words."""

from functools import partial
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from reviewer.checks import Failure, custom_checks, with_answer
from reviewer.core.findings import Report, Skipped
from reviewer.engine.review import Review
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, carry_out
from reviewer.model.errors import ModelError
from reviewer.model.evidence import NO_PROOF, FromDescription, Proof, check_proof, quoted_from
from reviewer.model.overview import overview
from reviewer.model.prompts import prompt
from reviewer.model.rulings import Ruling
from reviewer.model.workspace import Workspace


class Outcome(Proof, frozen=True):
    """Say whether the change meets the requirement, with proof. This ends the task."""

    outcome: Literal["met", "broken", "unsure"]
    reason: Annotated[str, Meta(description="One or two sentences for the author.", min_length=1, max_length=800)]
    from_description: FromDescription = ""


def answer_custom_checks(assistant: Assistant, review: Review, report: Report) -> Report:
    """The report with a finding for each check that is shown to fail, and an entry for each that is undecided."""
    if not (checks := custom_checks(review)):
        return report
    shown = overview(assistant, review)
    judge = partial(_judge, shown.description)
    tasks = [
        Task(prompt("check", instructions=check.instructions, **shown._asdict()), Outcome, judge)
        for check in checks.values()
    ]
    for name, ruling in zip(checks, carry_out(assistant, review, tasks), strict=True):
        if isinstance(ruling, ModelError):
            report = _undecided(report, name, str(ruling))
        elif ruling.verdict == "unsure":
            report = _undecided(report, name, ruling.reason)
        else:
            failure = Failure(ruling.reason, ruling.evidence) if ruling.verdict == "confirmed" else None
            report = with_answer(report, review, name, failure)
    return report


def _undecided(report: Report, name: str, reason: str) -> Report:
    entry = Skipped(None, f"not decided: {reason}", f"check:{name}")
    return replace(report, skipped=(*(item for item in report.skipped if item.rule != entry.rule), entry))


def _judge(description: str, answer: Outcome, workspace: Workspace) -> tuple[Ruling, list[str]]:
    if answer.outcome == "unsure":
        return Ruling("unsure", answer.reason), []
    checked = check_proof(answer, workspace)
    said, problems = quoted_from(description, answer.from_description)
    if problems := [*checked.problems, *problems] or ([] if checked.facts or said else [NO_PROOF]):
        return Ruling("unsure", f"the model's evidence does not hold: {'; '.join(problems)}"), problems
    verdict: Literal["confirmed", "refuted"] = "confirmed" if answer.outcome == "broken" else "refuted"
    return Ruling(verdict, answer.reason, (*checked.evidence, *said)), []
