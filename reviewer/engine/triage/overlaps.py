"""Where two rules find one problem, the one that knows more speaks."""

from collections.abc import Sequence

from reviewer.core.findings import Finding

_GIVES_WAY_TO = {
    "config-undeclared-read": ("undefined-attribute",),
    "ruff:F811": ("dead-test", "duplicate-entry"),
    "duplicate-entry": ("dead-test",),
}


def without_overlaps(findings: Sequence[Finding], occurrences: Sequence[Finding]) -> list[Finding]:
    """Leave out a finding if, at each of its places, the other rule has one for the same name that is no milder."""
    sure = {_spot(one.rule, one): one for one in occurrences if not one.suspected}

    def is_said(item: Finding) -> bool:
        others = (sure.get(_spot(rule, item)) for rule in _GIVES_WAY_TO.get(item.rule, ()))
        return any(other and other.severity.rank >= item.severity.rank for other in others)

    return [finding for finding in findings if not all(map(is_said, finding.occurrences))]


def _spot(rule: str, item: Finding) -> tuple[str, str, int, str, str]:
    place = item.location
    return rule, place.path, place.line, place.subject.rpartition(".")[2], item.status
