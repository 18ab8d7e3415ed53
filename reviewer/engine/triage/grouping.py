"""One problem, one finding, however many places it has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from reviewer.core.findings import Finding
from reviewer.core.rule_ids import family
from reviewer.rule import Rule
from reviewer.tree import Change


def grouped(occurrences: Iterable[Finding], rules: Mapping[str, Rule], change: Change | None) -> list[Finding]:
    """Findings whose first place is one that the change wrote, if any is."""
    groups = defaultdict(list)
    for item in occurrences:
        problem = item.group or (item.message, item.location.subject)
        groups[item.rule, item.status, item.severity, item.suspected, item.assertive_only, problem].append(item)
    findings = []
    for group in groups.values():
        group.sort(
            key=lambda item: (not (change and change.adds(item.location)), item.location.path, item.location.line)
        )
        first, *rest = group
        rule = rules.get(family(first.rule))
        findings.append(
            replace(first, message=rule.summarise(group) if rule and rest else first.message, also=tuple(rest))
        )
    return findings


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """New before existing, then by severity, certainty and place."""
    return tuple(
        sorted(
            findings,
            key=lambda item: (
                item.status != "new",
                -item.severity.rank,
                item.suspected and item.verdict != "confirmed",
                item.location.path,
                item.location.line,
                item.rule,
                item.fingerprint,
            ),
        )
    )
