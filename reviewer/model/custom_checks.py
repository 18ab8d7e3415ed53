"""Pre-merge checks that a repository writes in plain words."""

from functools import partial
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from reviewer.checks import Failure, custom_checks, with_answer
from reviewer.core.findings import Evidence, Report, Skipped
from reviewer.engine.review import Review
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, carry_out
from reviewer.model.errors import ModelError
from reviewer.model.evidence import Proof, check_proof
from reviewer.model.overview import overview
from reviewer.model.prompts import prompt
from reviewer.model.verification import Ruling
from reviewer.model.workspace import Workspace


class Outcome(Proof, frozen=True):
    """Say whether the change meets the requirement, with proof. This ends the task."""

    outcome: Literal["met", "broken", "unsure"]
    reason: Annotated[str, Meta(description="One or two sentences for the author.", min_length=1, max_length=800)]
    from_description: Annotated[str, Meta(description="Words that you rely on, copied from the description.")] = ""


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
    evidence, _, problems = check_proof(answer, answer.reason, workspace)
    if quoted := " ".join(answer.from_description.split()):
        evidence.append(Evidence("The description says:", output=quoted))
        problems += ["the quoted words are not in the description"] * (quoted not in " ".join(description.split()))
    if problems := problems or ([] if evidence else ["an outcome needs a quote, a search or a run"]):
        return Ruling("unsure", f"the model's evidence does not hold: {'; '.join(problems)}"), problems
    return Ruling("confirmed" if answer.outcome == "broken" else "refuted", answer.reason, tuple(evidence)), []
