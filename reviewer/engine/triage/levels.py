"""The severity that the settings give an occurrence."""

from collections.abc import Mapping

from msgspec.structs import replace

from reviewer.core.findings import Finding, Severity
from reviewer.core.rule_ids import family
from reviewer.engine.catalogue import configured
from reviewer.repo.paths import matches
from reviewer.rule import Rule
from reviewer.settings.schema import Settings
from reviewer.settings.table import Level


def at_configured_level(finding: Finding, rules: Mapping[str, Rule], settings: Settings) -> Finding | None:
    """The occurrence at its configured severity, or None if it is switched off or excluded."""
    level = configured_level(finding.rule, finding.location.path, settings)
    if level == "off" or matches(settings.exclude, finding.location.path):
        return None
    severity = finding.severity
    if level:
        rule = rules.get(family(finding.rule))
        # What a rule reports below its own level, such as a load in a test, is not raised with it.
        is_lesser = rule is not None and severity.rank < rule.severity.rank
        severity = severity.at_most(Severity(level)) if is_lesser else Severity(level)
    return replace(finding, severity=severity.at_most(Severity.WARNING) if finding.suspected else severity)


def configured_level(rule_id: str, path: str, settings: Settings) -> Level | None:
    """The level set for an id in a file. The last matching `[[paths]]` wins."""
    tables = [settings.rules, *(entry.rules for entry in settings.paths if matches(entry.match, path))]
    return next(filter(None, (configured(rule_id, table) for table in reversed(tables))), None)
