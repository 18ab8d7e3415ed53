"""Pre-merge checks that a repository writes in plain words."""

from functools import partial
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from reviewer.findings import NOWHERE, Evidence, Finding, Report, Severity, Skipped
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, carry_out
from reviewer.model.errors import ModelError
from reviewer.model.evidence import Proof, check_proof
from reviewer.model.overview import overview
from reviewer.model.prompts import prompt
from reviewer.model.verification import Ruling
from reviewer.model.workspace import Workspace
from reviewer.review import Review
from reviewer.triage.sorting import add_new


class Outcome(Proof, frozen=True):
    """Say whether the change meets the requirement, with proof. This ends the task."""

    outcome: Literal["met", "broken", "unsure"]
    reason: Annotated[str, Meta(description="One or two sentences for the author.", min_length=1, max_length=800)]
    from_description: Annotated[str, Meta(description="Words that you rely on, copied from the description.")] = ""


def custom_checks(assistant: Assistant, review: Review, report: Report) -> Report:
    """The report with a finding for each check that is shown to fail, and an entry for each that is undecided."""
    checks = {
        f"check:{name}": check
        for name, check in review.settings.checks.custom.items()
        if check.level != "off" and review.selects(f"check:{name}")
    }
    if not checks or not review.change:
        return report
    shown = overview(assistant, review)
    judge = partial(_judge, shown.description)
    tasks = [
        Task(prompt("check", instructions=check.instructions, **shown._asdict()), Outcome, judge)
        for check in checks.values()
    ]
    found, skipped = [], []
    for (rule, check), ruling in zip(checks.items(), carry_out(assistant, review, tasks), strict=True):
        if isinstance(ruling, ModelError):
            skipped.append(Skipped(None, f"not decided: {ruling}", rule))
        elif ruling.verdict == "unsure":
            skipped.append(Skipped(None, f"not decided: {ruling.reason}", rule))
        elif ruling.verdict == "confirmed":
            found.append(ruling.applied_to(Finding(rule, Severity(check.level), NOWHERE, ruling.reason)))
    return add_new(replace(report, skipped=(*report.skipped, *skipped)), review, found)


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
