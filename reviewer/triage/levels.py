"""The severity that the settings give an occurrence."""

from collections.abc import Mapping

from msgspec.structs import replace

from reviewer.catalogue import family, names
from reviewer.findings import Finding, Severity
from reviewer.repo.paths import matches
from reviewer.rule import Rule
from reviewer.settings.schema import Settings
from reviewer.settings.table import Level


def at_configured_level(finding: Finding, rules: Mapping[str, Rule], settings: Settings) -> Finding | None:
    """The occurrence at its configured severity, or None if it is switched off or excluded."""
    level = _configured(finding, settings)
    if level == "off" or matches(settings.exclude, finding.location.path):
        return None
    severity = finding.severity
    if level:
        rule = rules.get(family(finding.rule))
        # What a rule reports below its own level, such as a load in a test, is not raised with it.
        is_lesser = rule is not None and severity.rank < rule.severity.rank
        severity = severity.at_most(Severity(level)) if is_lesser else Severity(level)
    return replace(finding, severity=severity.at_most(Severity.WARNING) if finding.suspected else severity)


def _configured(finding: Finding, settings: Settings) -> Level | None:
    tables = [settings.rules, *(entry.rules for entry in settings.paths if matches(entry.match, finding.location.path))]
    for table in reversed(tables):
        if patterns := [pattern for pattern in table if names(pattern, finding.rule)]:
            return table[max(patterns, key=lambda pattern: (pattern == finding.rule, len(pattern)))]
    return None
