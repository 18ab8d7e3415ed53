"""From raw occurrences to a report's findings: level, identity, waivers, status, grouping."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from reviewer.catalogue import family
from reviewer.findings import Dismissed, Finding, Report, Skipped
from reviewer.review import Review
from reviewer.rule import RepositoryRule
from reviewer.tree import Tree
from reviewer.triage.debt import dead_debt
from reviewer.triage.grouping import grouped
from reviewer.triage.identity import identified
from reviewer.triage.levels import at_configured_level
from reviewer.triage.status import against_base, against_baseline
from reviewer.triage.waivers import waived


def triage(review: Review, at_head: Iterable[Finding], at_base: Iterable[Finding]) -> Report:
    """The report on what file and repository rules found."""
    findings, dismissed = _admit(at_head, review, review.head)
    baseline = [entry for _, entry in review.job.baseline]
    if change := review.change:
        older, _ = _admit(at_base, review, change.base)
        findings = [_with_cause(item, review) for item in against_base(findings, older, baseline, change)]
        dismissed = [item for item in dismissed if item.finding.location.path in change.by_path]
    else:
        live, gone = against_baseline(findings, baseline)
        findings = [
            *live,
            *_admit(dead_debt(review, [*findings, *(item.finding for item in dismissed)], gone), review, review.head)[
                0
            ],
        ]
    return _with(Report(), review, findings, dismissed)


def add_new(report: Report, review: Review, found: Iterable[Finding]) -> Report:
    """The report with occurrences that are new by nature: from change rules, hooks, checks or the model."""
    return _with(report, review, *_admit(found, review, review.head))


def skips(review: Review) -> tuple[Skipped, ...]:
    """What was not checked at head. The gate needs every changed Python file."""
    changed = review.change.by_path if review.change else {}
    return tuple(
        replace(item, required=True) if item.path in changed and item.path.endswith(".py") and not item.rule else item
        for item in dict.fromkeys([*review.job.left_out, *review.head.skipped])
        if item.path is None or review.reports_on(item.path)
    )


def _with_cause(finding: Finding, review: Review) -> Finding:
    rule = review.rules.get(family(finding.rule))
    if review.change and finding.status == "new" and isinstance(rule, RepositoryRule):
        return replace(finding, cause=rule.cause_of(finding, review.change))
    return finding


def _admit(found: Iterable[Finding], review: Review, tree: Tree) -> tuple[list[Finding], list[Dismissed]]:
    levelled = (at_configured_level(item, review.rules, review.settings) for item in found if review.selects(item.rule))
    findings = identified(filter(None, levelled), tree)
    waivers = waived(findings, review.rules, tree)
    return [item for item in findings if item.fingerprint not in waivers], [
        Dismissed(item, f"waived at {waiver.path}:{waiver.line}: {waiver.reason or 'no reason is given'}")
        for item in findings
        if (waiver := waivers.get(item.fingerprint))
    ]


def _with(report: Report, review: Review, findings: Sequence[Finding], dismissed: Sequence[Dismissed]) -> Report:
    reported = (item for item in findings if review.reports_on(item.location.path))
    return replace(
        report,
        findings=(*report.findings, *grouped(reported, review.rules, review.change)),
        dismissed=(*report.dismissed, *(item for item in dismissed if review.reports_on(item.finding.location.path))),
    )
