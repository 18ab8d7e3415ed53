"""Finding the rules. Any class with an `id` in a rules folder is one, with nothing to register."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.rule_ids import family, names
from reviewer.core.wording import nearest
from reviewer.rule import Rule
from reviewer.settings.schema import Settings
from reviewer.settings.table import Level

# Findings that come from the model, from hooks and from pre-merge checks rather than from a rule.
_OTHER_SOURCES = ("model", "hook", "check")


def built_in_rules() -> list[Rule]:
    """Every rule that ships with the package."""
    return rules_in_package("reviewer.rules")


def rules_in_package(package: str) -> list[Rule]:
    """The rules defined anywhere below an importable package, sorted by id."""
    folder = Path(next(iter(importlib.import_module(package).__path__)))
    rules = []
    for file in sorted(folder.rglob("[!_]*.py")):
        module = importlib.import_module(".".join([package, *file.relative_to(folder).with_suffix("").parts]))
        rules += [
            value()
            for value in vars(module).values()
            if isinstance(value, type)
            and issubclass(value, Rule)
            and value.__module__ == module.__name__
            and "id" in vars(value)
        ]
    return sorted(rules, key=lambda rule: rule.id)


def known_ids(rules: Sequence[Rule]) -> list[str]:
    """Every family that a finding's id can belong to."""
    return [*(rule.id for rule in rules), *_OTHER_SOURCES]


def require_known(patterns: Iterable[str], rules: Sequence[Rule], where: str) -> None:
    """Refuse a name that would silently select nothing."""
    known = known_ids(rules)
    for pattern in patterns:
        if not any(names(family(pattern), rule_id) for rule_id in known):
            raise ReviewerError(f"{where}: unknown rule `{pattern}`; {nearest(family(pattern), known)}")


def rules_to_run(rules: Sequence[Rule], settings: Settings, select: Sequence[str]) -> list[Rule]:
    """The selected rules, less those that the settings switch off for every file."""
    switched_on = {family(pattern) for pattern, level in settings.all_levels() if level != "off"}
    selected = [rule for rule in rules if not select or any(names(family(pattern), rule.id) for pattern in select)]
    running = [
        rule
        for rule in selected
        if configured(rule.id, settings.rules) != "off" or any(names(pattern, rule.id) for pattern in switched_on)
    ]
    if select and selected and not running:
        raise ReviewerError(f"--select names only rules that the settings switch off; give {selected[0].id} a level")
    return running


def configured(rule_id: str, levels: Mapping[str, Level]) -> Level | None:
    """The level that one table gives an id: by its exact name, or else by the longest pattern."""
    patterns = [pattern for pattern in levels if names(pattern, rule_id)]
    return levels[max(patterns, key=lambda pattern: (pattern == rule_id, len(pattern)))] if patterns else None
