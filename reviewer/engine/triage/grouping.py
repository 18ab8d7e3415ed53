"""One problem, one finding, however many places it has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from reviewer.core.findings import ACROSS_RULES, Finding, Fix
from reviewer.core.rule_ids import family
from reviewer.rule import Rule
from reviewer.tree import Change


def grouped(occurrences: Iterable[Finding], rules: Mapping[str, Rule], change: Change | None) -> list[Finding]:
    """Findings whose first place is one that the change wrote, if any is."""
    groups = defaultdict(list)
    for item in occurrences:
        problem = item.group or (item.message, item.location.subject)
        kind = None if item.group.startswith(ACROSS_RULES) else (item.rule, item.severity)
        groups[kind, item.status, item.suspected, item.assertive_only, problem].append(item)
    findings = []
    for group in groups.values():
        group.sort(
            key=lambda item: (not (change and change.adds(item.location)), item.location.path, item.location.line)
        )
        first, *rest = group
        if rest and first.group.startswith(ACROSS_RULES):
            first = _for_all(group)
        rule = rules.get(family(first.rule))
        findings.append(
            replace(first, message=rule.summarise(group) if rule and rest else first.message, also=tuple(rest))
        )
    return findings


def _for_all(group: list[Finding]) -> Finding:
    """The first occurrence, with the worst level of them all and one fix for every line."""
    edits = {(edit.path, edit.line): edit for item in reversed(group) if item.fix for edit in item.fix.edits}
    fix = Fix("Rename them all", tuple(edits[place] for place in sorted(edits)), safe=False) if edits else None
    return replace(group[0], severity=max((item.severity for item in group), key=lambda one: one.rank), fix=fix)


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """New before existing, then by severity, certainty, precedence and place."""
    return tuple(
        sorted(
            findings,
            key=lambda item: (
                item.status != "new",
                -item.severity.rank,
                item.suspected and item.verdict != "confirmed",
                -item.precedence,
                item.location.path,
                item.location.line,
                item.rule,
                item.fingerprint,
            ),
        )
    )
