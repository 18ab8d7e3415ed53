"""Settling suspicions, a rule's or the model's own. A verdict counts only if its evidence holds."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from reviewer.core.findings import Dismissed, Evidence, Finding, Fix, Report, Skipped
from reviewer.core.rule_ids import family
from reviewer.core.wording import counted
from reviewer.engine.review import Review
from reviewer.engine.triage.grouping import grouped, worst_first
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, carry_out
from reviewer.model.errors import ModelError, RefusedError
from reviewer.model.evidence import Accusation, Proof, check_proof
from reviewer.model.fixes import ProposedFix, applied, require_cure, rerun_failures, with_fix
from reviewer.model.prompts import guidance_for, prompt
from reviewer.model.workspace import Observation, Workspace, numbered
from reviewer.repo.edits import whole_fix

MODEL = "model"

_CONTEXT_LINES = 30
_PLACES_SHOWN = 10


class Verdict(Proof, frozen=True):
    """Give your verdict and its proof. This ends the task."""

    verdict: Literal["confirmed", "refuted", "unsure"]
    reason: Annotated[str, Meta(description="One or two sentences for the author.", min_length=1, max_length=800)]
    fix: ProposedFix | None = None


class Ruling(NamedTuple):
    """A verdict after our checks."""

    verdict: Literal["confirmed", "refuted", "unsure"]
    reason: str
    evidence: tuple[Evidence, ...] = ()
    fix: Fix | None = None

    def applied_to(self, finding: Finding) -> Finding:
        """The finding with the proof, and with the verdict unless it is refuted."""
        return replace(
            finding,
            verdict=None if self.verdict == "refuted" else self.verdict,
            evidence=(*finding.evidence, *self.evidence),
            fix=finding.fix or self.fix,
        )


def verify_suspicions(assistant: Assistant, review: Review, report: Report) -> Report:
    """The report with the rules' suspicions confirmed, dismissed or unsure. Certain findings are left alone."""
    suspicions = [finding for finding in worst_first(report.findings) if _is_open(finding, review)]
    rulings = carry_out(assistant, review, [verification_of(finding, review) for finding in suspicions])
    findings = [finding for finding in report.findings if not _is_open(finding, review)]
    dismissed = []
    for finding, ruling in zip(suspicions, rulings, strict=True):
        if isinstance(ruling, ModelError):
            findings.append(finding)
        elif ruling.verdict == "refuted":
            # The verdict is about the places that the model was shown.
            refuted = replace(finding, also=finding.also[: _PLACES_SHOWN - 1])
            dismissed.append(Dismissed(ruling.applied_to(refuted), f"refuted by the model: {ruling.reason}"))
            findings += grouped(finding.occurrences[_PLACES_SHOWN:], review.rules, review.change)
        else:
            findings.append(ruling.applied_to(finding))
    return replace(
        report,
        findings=tuple(findings),
        dismissed=(*report.dismissed, *dismissed),
        skipped=(*report.skipped, *unverified(rulings, "suspected finding")),
    )


def verification_of(
    finding: Finding, review: Review, accusation: Accusation | None = None, missing: Sequence[str] = ()
) -> Task[Ruling]:
    """The task of trying to refute a finding. For the model's own, `accusation` holds it to the place."""
    place, rule = finding.location, review.rules.get(family(finding.rule))
    source = review.head.source(place.path)
    around = range(max(place.line - _CONTEXT_LINES, 1), place.line + _CONTEXT_LINES)
    text = prompt(
        "verify",
        finding=finding,
        places=finding.occurrences[:_PLACES_SHOWN],
        rule=rule,
        code="\n".join(numbered(source, around)) if source else "",
        missing=missing,
        guidance=guidance_for([place.path], review),
    )
    return Task(text, Verdict, partial(_judge, finding, accusation, missing))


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


def _judge(
    finding: Finding, accusation: Accusation | None, missing: Sequence[str], answer: Verdict, workspace: Workspace
) -> tuple[Ruling, list[str]]:
    if answer.verdict == "unsure":
        return Ruling("unsure", answer.reason), []
    # A rule's message is our own claim, while all of a proposal is the model's.
    if accusation and answer.verdict == "confirmed":
        proof = replace(answer, missing=(*missing, *answer.missing))
        evidence, cited, problems = check_proof(proof, f"{finding.message} {answer.reason}", workspace, accusation)
    else:
        evidence, cited, problems = check_proof(answer, answer.reason, workspace)
    if problems := problems or ([] if evidence else ["a verdict needs a quote, a search or a run"]):
        return Ruling("unsure", f"its evidence does not hold: {'; '.join(problems)}"), problems
    ruling = Ruling(answer.verdict, answer.reason, (Evidence(f"The model's reason: {answer.reason}"), *evidence))
    if answer.verdict == "confirmed" and (of_rule := whole_fix(finding)):
        return ruling._replace(evidence=(*ruling.evidence, *_reruns(of_rule, cited, workspace))), []
    if answer.verdict == "confirmed" and answer.fix:
        return _with_tried_fix(ruling, answer.fix.as_fix(), finding, cited, workspace)
    return ruling, []


def _reruns(fix: Fix, cited: Sequence[Observation], workspace: Workspace) -> list[Evidence]:
    """A rule's own fix is offered whatever the model's script says, but readers learn what it says."""
    try:
        return rerun_failures(cited, applied(fix, workspace.review.job.head), workspace)
    except RefusedError as error:
        return [Evidence(f"The fix may not be enough: {error}.")]


def _with_tried_fix(
    ruling: Ruling, fix: Fix, finding: Finding, cited: Sequence[Observation], workspace: Workspace
) -> tuple[Ruling, list[str]]:
    try:
        fixed = with_fix(fix, workspace.review)
        require_cure(finding, fixed, workspace.review)
        steps = [Evidence("The fix applies, parses and adds no finding."), *rerun_failures(cited, fixed, workspace)]
    except RefusedError as error:
        withheld = Evidence(f"The model's fix is not offered: {str(error).removesuffix('.')}.")
        return ruling._replace(evidence=(*ruling.evidence, withheld)), [f"the fix was tried, and {error}"]
    return ruling._replace(evidence=(*ruling.evidence, *steps), fix=fix), []
