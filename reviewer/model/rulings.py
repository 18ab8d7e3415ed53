"""From the verifier's verdict to one that we can stand behind."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from reviewer.core.findings import Basis, Evidence, Finding, Fix
from reviewer.model.absences import Absence
from reviewer.model.bearing import Accusation, is_supported, new_to_the_reader, objections, run_named_tools
from reviewer.model.errors import RefusedError
from reviewer.model.evidence import NO_PROOF, FromDescription, Proof, check_proof, quoted_from
from reviewer.model.fixes import ProposedFix, applied, require_cure, with_fix
from reviewer.model.reproduction import reproduction
from reviewer.model.workspace import Workspace
from reviewer.repo.edits import whole_fix
from reviewer.repo.snapshot import Snapshot

Kind = Literal["breaks", "risks", "untested"]
Outcome = Literal["confirmed", "refuted", "intended", "unsure"]

_ONLY_THE_PLACE = (
    "the flagged lines alone do not show it; add a line that bears on them, an absence, a reproduction or an assumption"
)


class Verdict(Proof, frozen=True):
    """Give your verdict and its proof. This ends the task."""

    verdict: Outcome
    reason: Annotated[str, Meta(description="One or two sentences for the author.", min_length=1, max_length=800)]
    from_description: FromDescription = ""
    fix: ProposedFix | None = None
    message: Annotated[
        str, Meta(description="For another reader's claim that is right only in part: a true one.", max_length=800)
    ] = ""
    kind: Annotated[Kind | None, Meta(description="For another reader's claim whose kind is wrong.")] = None


class Claim(NamedTuple):
    """What is verified. The model's own has a `kind`, and the absences that its author relies on."""

    finding: Finding
    kind: Kind | None = None
    absent: tuple[Absence, ...] = ()


class Ruling(NamedTuple):
    """A verdict after our checks. `message` and `kind` are the verifier's corrections."""

    verdict: Outcome
    reason: str
    evidence: tuple[Evidence, ...] = ()
    fix: Fix | None = None
    basis: Basis | None = None
    message: str = ""
    kind: Kind | None = None

    @property
    def dismissal(self) -> str:
        """Why a finding that is not confirmed is left out."""
        headings = {"refuted": "refuted by the model", "intended": "intended, says the model"}
        return f"{headings.get(self.verdict, 'not confirmed')}: {self.reason}"

    def applied_to(self, finding: Finding) -> Finding:
        """The finding with the proof, and with the verdict unless that dismisses it."""
        return replace(
            finding,
            message=self.message or finding.message,
            verdict="confirmed" if self.verdict == "confirmed" else "unsure" if self.verdict == "unsure" else None,
            basis=self.basis,
            evidence=(*finding.evidence, *self.evidence),
            fix=finding.fix or self.fix,
        )


def judge(claim: Claim, description: str, answer: Verdict, workspace: Workspace) -> tuple[Ruling, list[str]]:
    """The ruling, and what the model could do better."""
    if answer.verdict == "unsure":
        return Ruling("unsure", answer.reason), []
    if answer.verdict == "confirmed":
        return _confirmation(claim, answer, workspace)
    checked = check_proof(answer, workspace)
    said, problems = quoted_from(description, answer.from_description)
    # The author's word can show what was meant, but not that code is right.
    has_proof = checked.facts or (said and answer.verdict == "intended")
    if problems := [*checked.problems, *problems] or ([] if has_proof else [NO_PROOF]):
        return _unproven(problems)
    return Ruling(answer.verdict, answer.reason, (*checked.evidence, *said)), []


def _confirmation(claim: Claim, answer: Verdict, workspace: Workspace) -> tuple[Ruling, list[str]]:
    finding, is_own = claim.finding, claim.kind is not None
    message = (answer.message.strip() or finding.message) if is_own else finding.message
    kind = (answer.kind or claim.kind) if is_own else None
    accusation = Accusation(finding, message if is_own else f"{message} {answer.reason}", is_own, kind == "untested")
    # The author's absences stand for as long as the message speaks of them, unless the verifier narrows them.
    narrowed = {absence.name for absence in answer.absent}
    kept = (absence for absence in claim.absent if absence.is_named_in(message) and absence.name not in narrowed)
    checked = check_proof(replace(answer, absent=(*answer.absent, *kept)), workspace)
    if is_own:
        run_named_tools(accusation, checked, workspace)
    if problems := [*checked.problems, *objections(accusation, checked, workspace)]:
        return _unproven(problems)
    fix, fixed, unfit = _tried_fix(finding, answer, workspace)
    paths = [place.path for item in finding.occurrences for place in (item.location, item.cause) if place]
    runs = reproduction(checked.cited, paths, fixed, workspace)
    unfit = unfit or runs.uncured
    hints = [f"the fix was tried, and {unfit}"] if fix and unfit else []
    printed = [f"with the fix it printed:\n{runs.output}"] if runs.output else []
    if runs.problems:
        ruling, problems = _unproven([*runs.problems, *hints])
        return ruling, [*problems, *printed]
    if not (runs.holds or checked.assumptions or is_supported(accusation, checked, workspace)):
        return _unproven([_ONLY_THE_PLACE])
    evidence = [*new_to_the_reader(accusation, checked), *runs.evidence]
    if not is_own:
        evidence.insert(len(checked.assumptions), Evidence(f"The model's reason: {answer.reason}"))
    if unfit:
        # A rule's own fix is offered whatever the model's script says, but readers learn what it says.
        heading = "The model's fix is not offered" if fix else "The fix may not be enough"
        evidence.append(Evidence(f"{heading}: {unfit.removesuffix('.')}.", output=runs.output or None))
    basis: Basis = "reproduced" if runs.holds else "assumed" if checked.assumptions else "shown"
    offered = None if unfit else fix
    ruling = Ruling("confirmed", answer.reason, tuple(dict.fromkeys(evidence)), offered, basis, message, kind)
    return ruling, [*hints, *printed] if hints else []


def _tried_fix(finding: Finding, answer: Verdict, workspace: Workspace) -> tuple[Fix | None, Snapshot | None, str]:
    """The model's fix if the rule has none, the head with whichever there is, and why that cannot be had."""
    review, of_rule = workspace.review, whole_fix(finding)
    fix = answer.fix.as_fix() if answer.fix and not of_rule else None
    try:
        if fix is None:
            return None, applied(of_rule, review.job.head) if of_rule else None, ""
        fixed = with_fix(fix, review)
        require_cure(finding, fixed, review)
    except RefusedError as error:
        return fix, None, str(error)
    return fix, fixed, ""


def _unproven(problems: list[str]) -> tuple[Ruling, list[str]]:
    return Ruling("unsure", f"its evidence does not hold: {'; '.join(problems)}"), problems
