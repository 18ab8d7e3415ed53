"""Whether each config and command launches, is broken, or is not known to do either."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewer.configs.coverage.recipes import command_recipe, lines_of, reported_configs, reported_launches
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.links import Links
from reviewer.core.findings import Evidence, Finding, Recipe, Report, Severity
from reviewer.engine.review import Review
from reviewer.engine.triage.admission import standing

COVERAGE = "recipe-coverage"
"""Stands in a rule's place where this work is listed as skipped."""

_CHECKED_BY = {"config": "config-unknown-key", "command": "launch-option"}
_BREAKS_A_COMMAND = {"broken-command", "config-constraint", "launch-option", "stale-reference"}
_BREAKS_A_CONFIG = {
    "broken-defaults",
    "broken-interpolation",
    "config-constraint",
    "config-missing-key",
    "config-target",
    "config-unknown-key",
    "config-value",
    "duplicate-key",
    "syntax-error",
}


class Surveyed(Struct, frozen=True):
    """A recipe before any finding is held against it, with the `lines` of its command and the files of its config."""

    recipe: Recipe
    lines: list[int]
    configs: list[str]


def survey(review: Review, new: Sequence[Finding]) -> Iterator[Surveyed]:
    """The recipes that a report with these new findings accounts for: none of a kind whose rule did not run."""
    tree = review.head

    def files_of(config: str) -> list[str]:
        return [config, *sorted(tree.shared(Documents).parents(config))]

    if _runs(review, "config"):
        for recipe in reported_configs(tree, _faults(new, _BREAKS_A_CONFIG)):
            yield Surveyed(recipe, [], files_of(recipe.path))
    for launch in reported_launches(tree, _faults(new, _BREAKS_A_COMMAND)) if _runs(review, "command") else ():
        yield Surveyed(command_recipe(launch, tree), lines_of(launch.command), files_of(launch.config))


def recipes_of(
    review: Review, report: Report, at_head: Sequence[Finding], of_an_audit: Sequence[Surveyed]
) -> Iterator[Recipe]:
    """The surveyed recipes, each with its state. Old findings count as faults."""
    tree, rules = review.head, _BREAKS_A_COMMAND | _BREAKS_A_CONFIG
    found = standing((item for item in at_head if item.rule in rules), review)
    new = [item for one in report.findings if review.change and one.status == "new" for item in one.occurrences]
    in_configs, in_commands = _faults([*new, *found], _BREAKS_A_CONFIG), _faults([*new, *found], _BREAKS_A_COMMAND)
    if _runs(review, "config") and (tree.settings.configs.schemas or tree.settings.recipes.entry_points):
        for reason in tree.shared(Links).idle_settings:
            tree.skip(None, reason)
    places: dict[tuple[object, ...], Recipe] = {}
    for one in survey(review, new) if review.change else of_an_audit:
        by_line = in_commands.get(one.recipe.path, {})
        own = [by_line[line] for line in one.lines if line in by_line]
        of_config = (fault for path in one.configs for fault in in_configs.get(path, {}).values())
        recipe = _judged(one.recipe, own or of_config, review)
        # A loop makes many launches of one command, and the worst stands for it.
        key = recipe.kind, recipe.path, recipe.line, recipe.programs
        places[key] = max(places.get(key, recipe), recipe, key=lambda one: (bool(one.fault), bool(one.reason)))
    yield from places.values()


def _runs(review: Review, kind: str) -> bool:
    return _CHECKED_BY[kind] in review.rules and review.selects(_CHECKED_BY[kind])


def _faults(findings: Iterable[Finding], rules: set[str]) -> dict[str, dict[int, Finding]]:
    """By path and line, the certain errors and warnings of some rules."""
    found: defaultdict[str, dict[int, Finding]] = defaultdict(dict)
    for item in findings:
        if item.rule in rules and item.severity is not Severity.NOTE and not item.suspected:
            found[item.location.path].setdefault(item.location.line, item)
    return dict(found)


def _judged(recipe: Recipe, faults: Iterable[Finding], review: Review) -> Recipe:
    rule = _CHECKED_BY[recipe.kind]
    if not (recipe.reason or review.checked(rule, recipe.path)):
        recipe = replace(recipe, reason=f"`{rule}` did not run on it")
    if fault := next(iter(faults), None):
        return replace(recipe, state="broken", fault=Evidence(fault.message, fault.location.path, fault.location.line))
    return replace(recipe, state="unknown" if recipe.reason else "launches")
