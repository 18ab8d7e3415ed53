"""From raw occurrences to a report's findings: level, identity, waivers, status, grouping."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from reviewer.core.findings import Dismissed, Finding, Report
from reviewer.core.rule_ids import family
from reviewer.engine.checking import guarded
from reviewer.engine.review import Review
from reviewer.engine.triage.custody import by_custody
from reviewer.engine.triage.grouping import grouped
from reviewer.engine.triage.identity import identified, identity
from reviewer.engine.triage.levels import at_configured_level
from reviewer.engine.triage.overlaps import without_overlaps
from reviewer.engine.triage.reach import by_reach
from reviewer.engine.triage.status import against_base, against_baseline
from reviewer.repo.edits import HOLDS_A_SECRET, writes_a_stand_in
from reviewer.rule import ChangeRule, Debt, DebtRule, RepositoryRule, StaleEntry
from reviewer.semantics.waivers import Waiver, waived
from reviewer.tree import Tree


def triage(review: Review, at_head: Iterable[Finding], at_base: Iterable[Finding]) -> Report:
    """The report on what file and repository rules found."""
    findings, waivers = _admit(at_head, review, review.head)
    baseline = review.job.baseline.entries
    if change := review.change:
        older, _ = _admit(at_base, review, change.base)
        findings = [_in_change(item, review) for item in against_base(findings, older, baseline.values(), change)]
        waivers = {item: waiver for item, waiver in waivers.items() if item.location.path in change.by_path}
        return _with(Report(), review, findings, waivers)
    # An entry for a file that was not checked has neither moved nor gone.
    here = {identity(item) for item in findings}
    relevant = {
        line: old
        for line, old in baseline.items()
        if old.identity in here or review.checked(old.identity.rule, old.identity.path)
    }
    findings, unmatched_lines = against_baseline(findings, relevant)
    report = _with(Report(), review, findings, waivers)
    return add_new(report, review, _check_debt(review, set(waivers.values()), unmatched_lines))


def add_new(report: Report, review: Review, found: Iterable[Finding]) -> Report:
    """The report with occurrences that are new by nature: from change rules, hooks, checks or the model."""
    return _with(report, review, *_admit(found, review, review.head))


def standing(found: Iterable[Finding], review: Review) -> list[Finding]:
    """The occurrences at head that no setting or waiver silences, whether they are old or new."""
    return _admit(found, review, review.head)[0]


def _check_debt(review: Review, used_waivers: Collection[Waiver], stale_lines: Iterable[int]) -> list[Finding]:
    def was_audited(rule_id: str, path: str) -> bool:
        return review.checked(rule_id, path) and not isinstance(review.rules[family(rule_id)], ChangeRule)

    entries, path = review.job.baseline
    gone = ((line, entries[line].identity) for line in stale_lines)
    stale = [StaleEntry(line, key.rule, key.path, repr(key)) for line, key in gone]
    debt = Debt(review.head, used_waivers, path, stale, review.job.known_ids, was_audited)
    return [finding for rule in review.job.rules if isinstance(rule, DebtRule) for finding in rule.check(debt)]


def _in_change(finding: Finding, review: Review) -> Finding:
    rule, change = review.rules.get(family(finding.rule)), review.change
    if not (change and finding.status == "new" and isinstance(rule, RepositoryRule)):
        return finding
    adjusted = guarded(rule.id, [change.head, change.base], lambda: [rule.in_change(finding, change)])
    return (adjusted and at_configured_level(adjusted[0], review.rules, review.settings)) or finding


def _without_spoilt_fix(finding: Finding) -> Finding:
    return finding.without_fix(HOLDS_A_SECRET) if finding.fix and writes_a_stand_in(finding.fix) else finding


def _admit(found: Iterable[Finding], review: Review, tree: Tree) -> tuple[list[Finding], dict[Finding, Waiver]]:
    """The selected occurrences at their configured level: those that stand, and those that are waived."""
    selected = (item for item in found if review.selects(item.rule))
    weighed = (by_reach(by_custody(item, review.rules, tree), review.rules, tree) for item in selected)
    levelled = (at_configured_level(item, review.rules, review.settings) for item in weighed)
    findings = identified(map(_without_spoilt_fix, filter(None, levelled)), tree)
    waivers = waived(findings, tree)
    return [item for item in findings if item not in waivers], waivers


def _with(report: Report, review: Review, findings: Sequence[Finding], waivers: Mapping[Finding, Waiver]) -> Report:
    reported = [item for item in findings if not item.location.path or review.reports_on(item.location.path)]
    dismissed = (
        Dismissed(item, f"waived at {waiver.path}:{waiver.line}: {waiver.reason or 'no reason is given'}")
        for item, waiver in waivers.items()
        if review.reports_on(item.location.path)
    )
    earlier, later = (without_overlaps(some, reported) for some in (report.findings, reported))
    return replace(
        report,
        findings=(*earlier, *grouped(later, review.rules, review.change)),
        dismissed=(*report.dismissed, *dismissed),
    )
