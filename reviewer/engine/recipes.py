"""Whether each config and command launches, is broken, or is not known to do either."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from reviewer.configs.coverage.recipes import command_recipe, lines_of, reported_configs, reported_launches
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.links import Links
from reviewer.core.findings import Evidence, Finding, Recipe, Report, Severity
from reviewer.engine.review import Review
from reviewer.engine.triage.admission import standing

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


def recipes_of(review: Review, report: Report, at_head: Sequence[Finding]) -> Iterator[Recipe]:
    """The recipes that a report accounts for: none of a kind whose rule did not run. Old findings count as faults."""
    tree, rules = review.head, _BREAKS_A_COMMAND | _BREAKS_A_CONFIG
    found = standing((item for item in at_head if item.rule in rules), review)
    new = [item for one in report.findings if review.change and one.status == "new" for item in one.occurrences]
    in_configs, in_commands = _faults([*new, *found], _BREAKS_A_CONFIG), _faults([*new, *found], _BREAKS_A_COMMAND)

    def of_config(path: str) -> Iterator[Finding]:
        for file in (path, *sorted(tree.shared(Documents).parents(path))):
            yield from in_configs.get(file, {}).values()

    if _runs(review, "config"):
        has_links = tree.settings.configs.schemas or tree.settings.recipes.entry_points
        for reason in tree.shared(Links).idle_settings if has_links else ():
            tree.skip(None, reason)
        for recipe in reported_configs(tree, _faults(new, _BREAKS_A_CONFIG)):
            yield _judged(recipe, of_config(recipe.path), review)
    newly_broken = _faults(new, _BREAKS_A_COMMAND)
    places: dict[tuple[object, ...], Recipe] = {}
    for launch in reported_launches(tree, newly_broken) if _runs(review, "command") else ():
        by_line = in_commands.get(launch.command.path, {})
        own = [by_line[line] for line in lines_of(launch.command) if line in by_line]
        recipe = _judged(command_recipe(launch, tree), own or of_config(launch.config), review)
        # A loop makes many launches of one command, and the worst stands for it.
        key = recipe.path, recipe.line, recipe.programs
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
