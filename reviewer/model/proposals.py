"""The model's own review: it reads the change and proposes, and a second conversation tries to refute."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from reviewer.core.findings import Dismissed, Finding, Location, Report, Severity, Skipped
from reviewer.engine.review import Review
from reviewer.engine.triage.admission import add_new
from reviewer.engine.triage.identity import identified
from reviewer.engine.triage.levels import at_configured_level
from reviewer.model.absences import Absence, searched
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, carry_out
from reviewer.model.deadline import Deadline
from reviewer.model.errors import ModelError, RefusedError
from reviewer.model.evidence import Quote, locate
from reviewer.model.excerpts import Excerpt, parts_of, paths_in, spans_of
from reviewer.model.prompts import description_of, guidance_for, prompt
from reviewer.model.related import related_to
from reviewer.model.rulings import Claim, Kind
from reviewer.model.verification import MODEL, unverified, verify
from reviewer.model.workspace import Workspace
from reviewer.tree import Change

# Reading a part takes several turns, and verifying what it yields takes more.
_TOKENS_PER_PART = 150_000
_TIME_FOR_VERIFYING = 0.5


class Proposal(Struct, frozen=True):
    """One problem that the change brings."""

    message: Annotated[
        str,
        Meta(
            description="The consequence in one sentence, then the cause in one or two.", min_length=1, max_length=800
        ),
    ]
    kind: Kind
    place: Annotated[Quote, Meta(description="The line or few lines at head that are wrong.")]
    cause: Annotated[Quote | None, Meta(description="If the place is outside the change: the line that broke it.")] = (
        None
    )
    absent: Annotated[tuple[Absence, ...], Meta(max_length=4)] = ()


class Proposals(Struct, frozen=True):
    """Give the problems that you found, worst first. An empty list is a good answer. This ends the task."""

    problems: Annotated[tuple[Proposal, ...], Meta(max_length=8)]


_SEVERITIES = {"breaks": Severity.ERROR, "risks": Severity.WARNING, "untested": Severity.NOTE}


def review_change(assistant: Assistant, review: Review, report: Report) -> Report:
    """The report with the model's confirmed findings, and with what it did not read."""
    if review.change is None or not review.selects(MODEL) or review.settings.rules.get(MODEL) == "off":
        return report
    claims, skipped = _read(assistant, review, review.change, report)
    rulings = verify(assistant, review, claims)
    confirmed, dismissed = [], []
    for position, (claim, ruling) in enumerate(zip(claims, rulings, strict=True)):
        if isinstance(ruling, ModelError):
            continue
        finding = ruling.applied_to(claim.finding)
        if ruling.verdict == "confirmed" and ruling.kind:
            # What breaks comes before the rules' findings of its level, and a mere risk after them.
            precedence = len(claims) * (ruling.kind == "breaks") - position - (ruling.kind != "breaks")
            severity, can_block = _SEVERITIES[ruling.kind], review.settings.model.can_block
            confirmed.append(replace(finding, severity=severity, suspected=not can_block, precedence=precedence))
        else:
            # Unlike a rule's suspicion, an unproven proposal has nothing behind it, so no profile shows it.
            dismissed += [Dismissed(item, ruling.dismissal) for item in identified([finding], review.head)]
    skipped += unverified(rulings, "proposed finding")
    report = replace(report, dismissed=(*report.dismissed, *dismissed), skipped=(*report.skipped, *skipped))
    return add_new(report, review, confirmed)


def _read(assistant: Assistant, review: Review, change: Change, report: Report) -> tuple[list[Claim], list[Skipped]]:
    known = [place for finding in review.shown(report.findings) for place in finding.occurrences]
    tokens = min(review.settings.model.token_budget, assistant.options.token_ceiling)
    parts, unread = parts_of(change, {item.location.path for item in known}, max(tokens // _TOKENS_PER_PART, 1))
    description = description_of(assistant, review)
    try:
        tasks = [_reading(part, description, known, review, assistant.deadline) for part in parts]
    except ModelError as error:
        return [], [Skipped(None, f"the change was not read: {error}", MODEL)]
    results = carry_out(assistant, review, tasks)
    failures = {str(result) for result in results if isinstance(result, ModelError)}
    if len(failures) == 1 and all(isinstance(result, ModelError) for result in results):
        return [], [Skipped(None, f"the change was not read: {failures.pop()}", MODEL)]
    skipped = [Skipped(path, reason, MODEL) for path, reason in unread.items()]
    candidates: dict[Location, Claim] = {}
    for part, result in zip(parts, results, strict=True):
        if isinstance(result, ModelError):
            skipped += [Skipped(path, f"not read: {result}", MODEL) for path in paths_in(part)]
        else:
            for candidate in result:
                candidates.setdefault(candidate.finding.location, candidate)
    wanted = (item for item in candidates.values() if at_configured_level(item.finding, {}, review.settings))
    return sorted(wanted, key=lambda item: -item.finding.severity.rank), list(dict.fromkeys(skipped))


def _reading(
    part: Sequence[Excerpt], description: str, known: Sequence[Finding], review: Review, deadline: Deadline
) -> Task[list[Claim]]:
    paths, change = paths_in(part), review.change
    assert change
    text = prompt(
        "review",
        description=description,
        change=change,
        part=part,
        related=related_to(dict.fromkeys(excerpt.paths[0] for excerpt in part), change, deadline),
        known=[finding for finding in known if finding.location.path in paths],
        guidance=guidance_for(paths, review),
    )
    return Task(text, Proposals, _placed, _TIME_FOR_VERIFYING)


def _placed(answer: Proposals, workspace: Workspace) -> tuple[list[Claim], list[str]]:
    """A wrong absence does not end a claim here: its author hears of it, and the verifier may narrow it."""
    claims, problems = [], []
    for proposal in answer.problems:
        try:
            claims.append(Claim(_finding(proposal, workspace), proposal.kind, proposal.absent))
            for absence in proposal.absent:
                searched(absence, workspace)
        except RefusedError as error:
            problems.append(str(error))
    return claims, problems


def _finding(proposal: Proposal, workspace: Workspace) -> Finding:
    """Its identity comes from the quoted lines, so other words on another day make the same finding."""
    if proposal.place.revision != "head":
        raise RefusedError("a problem's place must be at head")
    place, cause = locate(proposal.place, workspace), None
    if not _is_in_change(place, "head", workspace):
        cause = locate(proposal.cause, workspace) if proposal.cause else None
        if not (cause and proposal.cause and _is_in_change(cause, proposal.cause.revision, workspace)):
            raise RefusedError(f"`{place.path}:{place.line}` is outside the change; quote a changed line as its cause")
        cause = cause if proposal.cause.revision == "head" else None
    return Finding(MODEL, _SEVERITIES[proposal.kind], place, proposal.message, suspected=True, cause=cause)


def _is_in_change(place: Location, revision: str, workspace: Workspace) -> bool:
    change = workspace.review.change
    assert change
    if revision == "head":
        spans = spans_of(change.by_path[place.path], change) if place.path in change.by_path else []
    else:
        spans = [hunk.removed for diff in change.files if diff.old_path == place.path for hunk in diff.hunks]
    return any(span.start <= place.end_line and place.line < span.stop for span in spans if span)
