"""Whether a report lets the change through."""

from collections import Counter

from reviewer.core.findings import Finding, Gate, Report, Severity
from reviewer.settings.schema import Settings


def blocks(finding: Finding, settings: Settings) -> bool:
    """Whether a finding fails the gate. Existing and suspected ones never do."""
    if settings.fail_on == "never" or finding.status != "new" or finding.suspected:
        return False
    return finding.severity.rank >= Severity(settings.fail_on).rank


def gate_for(report: Report, settings: Settings) -> Gate:
    """The verdict on a finished report."""
    counts = Counter(finding.severity for finding in report.findings if blocks(finding, settings))
    reasons = [f"{count} new {severity}{'s' * (count != 1)}" for severity, count in counts.items()]
    if settings.fail_on != "never" and not settings.allow_skipped:
        unchecked = dict.fromkeys(item.path or item.rule or "the tree" for item in report.skipped if item.required)
        reasons += [f"{name} was not checked" for name in unchecked]
    return Gate(passed=not reasons, complete=not report.skipped, reasons=tuple(reasons))
