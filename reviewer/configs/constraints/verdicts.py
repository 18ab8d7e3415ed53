"""The checks that a run passes or fails."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from reviewer.configs.constraints.recipes import Recipe, Trust, affected_recipes, all_recipes
from reviewer.configs.constraints.stages import Reading, Stage, Stages
from reviewer.configs.constraints.values import Held
from reviewer.semantics.tracing.formulas import Found
from reviewer.semantics.tracing.trace import Place
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Tree

_LEAST_WITNESSES = 3

Choice = Callable[[tuple[str, int]], bool]
"""Says of a check's path and line whether it is wanted."""


class Verdict(NamedTuple):
    """What the check at `path` and `line` makes of a run. `values` are those that its own tests have used."""

    recipe: Recipe
    path: str
    line: int
    fails: bool
    values: dict[Keys, Held]
    trust: Trust


def failures(tree: Tree) -> list[Verdict]:
    """The failed checks of the runs that a change can affect. Use `tree.shared(failures)`.

    Where a step is assumed, such as that a `_target_` is built, other runs must show it to be sound: several pass the
    same check, and no more fail it.
    """
    is_asked = _checks_that_matter(tree)
    runs = (Stages(recipe, tree) for recipe in tree.shared(affected_recipes))
    failed = [one for stages in runs for one in verdicts_on(stages, is_asked, passes=False) if one.fails]
    if is_asked:
        # A run that failed before the change is old debt, even if only the change has given it its witnesses.
        return failed
    doubted = {(one.path, one.line) for one in failed if one.trust == Trust.ASSUMED}
    others = (Stages(recipe, tree) for recipe in (tree.shared(all_recipes) if doubted else ()))
    witnesses = (one for stages in others for one in verdicts_on(stages, doubted.__contains__))
    counts = Counter((one.path, one.line, one.fails) for one in witnesses)
    return [
        one
        for one in failed
        if one.trust > Trust.ASSUMED
        or counts[one.path, one.line, False] >= max(_LEAST_WITNESSES, counts[one.path, one.line, True])
    ]


def _checks_that_matter(tree: Tree) -> Choice | None:
    """The base serves only to tell which of the head's failures are old. A check in an edited file may have moved."""
    if tree.change is None or tree is tree.change.head:
        return None
    failed = {(one.path, one.line) for one in tree.change.head.shared(failures)}
    return lambda where: where in failed or tree.in_focus(where[0])


def verdicts_on(stages: Stages, only: Choice | None = None, passes: bool = True) -> list[Verdict]:
    """One for each check that a run surely fails, or whose own tests it passes; or `only` for those at some lines.

    Without `passes`, most of the latter are left out, which saves looking for code that sets their values.
    """
    found: dict[tuple[str, int], Verdict] = {}
    for stage in stages.all():
        loaded = stages.as_loaded(stage)
        for place in stage.index.checks:
            where = place.activation.path, place.use.line
            is_open = (only is None or only(where)) and not (where in found and found[where].fails)
            if is_open and (passes or loaded.may_meet(place)) and (verdict := _judge(place, stage, stages)):
                found[where] = verdict
    return list(found.values())


def _judge(place: Place, stage: Stage, stages: Stages) -> Verdict | None:
    reading = Reading(stages, stage, stage.index.time_of(place.time))
    is_met, path, line = reading.course.meets(place), place.activation.path, place.use.line
    if is_met is None or not reading.seen:
        return None
    if not is_met:
        return Verdict(stages.recipe, path, line, False, reading.seen, stages.recipe.trust)
    values = _decisive(place, stage, stages) or dict(reading.seen)
    if not reading.course.reaches(place) or reading.may_be_filled_in:
        return None
    if (entered := _entry_trust(stage, stages)) is None:
        return None
    trust = min(reading.trust, entered)
    # What is left blank or at its default may be for the user to give, unless a script spells out the whole run.
    command = stages.recipe.command
    if not (command and command.setting == "script" and not any(word.spreads for word in command.arguments)):
        if not any(held.node and held.node.kind != "null" for held in values.values()):
            return None
        if any(held.value is None or held.value is Found.ABSENT for held in values.values()):
            trust = min(trust, Trust.LIKELY)
    return Verdict(stages.recipe, path, line, True, values, trust)


def _decisive(place: Place, stage: Stage, stages: Stages) -> dict[Keys, Held]:
    """The values in the tests around a check, outermost first, less those of the guard clauses before it."""
    reading = Reading(stages, stage, stage.index.time_of(place.time))
    for guard in (place.activation.scope.guards[index] for index in reversed(place.use.guards)):
        if not guard.usual:
            reading.course.truth(place.activation, guard.test)
    return reading.seen


def _entry_trust(stage: Stage, stages: Stages) -> Trust | None:
    """How sure it is that the program runs a stage. None if it does not."""
    if not (stage.gates and stages.program):
        return Trust.CERTAIN
    ways = {Reading(stages, stages.program, gate.time).course.reaches(gate) for gate in stage.gates}
    return Trust.CERTAIN if True in ways else Trust.ASSUMED if None in ways else None
