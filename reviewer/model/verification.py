"""Settling suspicions, a rule's or the model's own. A verdict counts only if its evidence holds."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from reviewer.core.findings import Dismissed, Finding, Report, Skipped
from reviewer.core.rule_ids import family
from reviewer.core.wording import counted
from reviewer.engine.review import Review
from reviewer.engine.triage.grouping import grouped, worst_first
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, carry_out
from reviewer.model.errors import ModelError
from reviewer.model.excerpts import excerpts_around
from reviewer.model.prompts import description_of, guidance_for, prompt
from reviewer.model.rulings import Claim, Ruling, Verdict, judge
from reviewer.model.workspace import numbered

MODEL = "model"

_CONTEXT_LINES = 30
_PLACES_SHOWN = 10


def verify_suspicions(assistant: Assistant, review: Review, report: Report) -> Report:
    """The report with the rules' suspicions confirmed, dismissed or unsure. Certain findings are left alone."""
    suspicions = [finding for finding in worst_first(report.findings) if _is_open(finding, review)]
    rulings = verify(assistant, review, [Claim(finding) for finding in suspicions])
    findings = [finding for finding in report.findings if not _is_open(finding, review)]
    dismissed = []
    for finding, ruling in zip(suspicions, rulings, strict=True):
        if isinstance(ruling, ModelError):
            findings.append(finding)
        elif ruling.verdict in ("refuted", "intended"):
            # The verdict is about the places that the model was shown.
            refuted = replace(finding, also=finding.also[: _PLACES_SHOWN - 1])
            dismissed.append(Dismissed(ruling.applied_to(refuted), ruling.dismissal))
            findings += grouped(finding.occurrences[_PLACES_SHOWN:], review.rules, review.change)
        else:
            findings.append(ruling.applied_to(finding))
    return replace(
        report,
        findings=tuple(findings),
        dismissed=(*report.dismissed, *dismissed),
        skipped=(*report.skipped, *unverified(rulings, "suspected finding")),
    )


def verify(assistant: Assistant, review: Review, claims: Sequence[Claim]) -> list[Ruling | ModelError]:
    """Have each claim tested in a conversation of its own."""
    description = description_of(assistant, review) if claims else ""
    return carry_out(assistant, review, [_verification(claim, description, review) for claim in claims])


def unverified(rulings: Sequence[Ruling | ModelError], noun: str) -> list[Skipped]:
    """One entry for each reason why there is no verdict."""
    reasons = [str(ruling) for ruling in rulings if isinstance(ruling, ModelError)]
    return [
        Skipped(None, f"{counted(reasons.count(reason), noun)} not verified: {reason}", MODEL)
        for reason in dict.fromkeys(reasons)
    ]


def _is_open(finding: Finding, review: Review) -> bool:
    can_show = not finding.assertive_only or review.settings.profile == "assertive"
    return finding.suspected and finding.status == "new" and can_show


def _verification(claim: Claim, description: str, review: Review) -> Task[Ruling]:
    finding, change = claim.finding, review.change
    place = finding.location
    part, holds_place = excerpts_around(finding, change) if change else ([], False)
    source = None if holds_place else review.head.source(place.path)
    around = range(max(place.line - _CONTEXT_LINES, 1), place.line + _CONTEXT_LINES)
    text = prompt(
        "verify",
        claim=claim,
        finding=finding,
        places=finding.occurrences[:_PLACES_SHOWN],
        rule=review.rules.get(family(finding.rule)),
        code="\n".join(numbered(source, around)) if source else "",
        guidance=guidance_for([place.path], review),
        description=description,
        change=change,
        part=part,
    )
    return Task(text, Verdict, partial(judge, claim, description), gets_contributing_guide=False)
