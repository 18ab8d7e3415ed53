"""Running all the rules on a review's trees, those about recipes beside those about code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from reviewer.configs.effects import config_effects
from reviewer.core import limits
from reviewer.core.findings import Finding, Notice
from reviewer.core.rule_ids import family
from reviewer.engine.checking import check_change, check_tree, guarded
from reviewer.engine.lanes import beside, has_a_second_lane
from reviewer.engine.reading import read_python
from reviewer.engine.recipes import COVERAGE, Surveyed, survey
from reviewer.engine.review import Review
from reviewer.engine.triage.notices import NOTICES, policy_notices
from reviewer.rule import ProgramRule, PythonRule, Rule
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.words import Words
from reviewer.tree import PYTHON, Change, Tree

# These share little of the model with the other rules, and take about as long.
_FOLDERS_APART = tuple(f"reviewer.rules.{name}." for name in ("config_use", "configs", "launches", "recipes", "tools"))


class Occurrences(Struct, frozen=True):
    """Before triage: those of each side, and those that change rules found.

    What else a report needs of the trees is worked out with them: a change's `notices`, and an audit's `recipes`.
    """

    at_head: list[Finding]
    at_base: list[Finding] = []
    of_change: list[Finding] = []
    notices: list[Notice] = []
    recipes: list[Surveyed] = []


def occurrences(review: Review, for_a_report: bool = True) -> Occurrences:
    """All that the job's rules find, in the order of the rules."""
    rules = review.job.rules
    for _ in _in_parts(review.head):
        read_python(review.head, rules)
    if review.change:
        read_python(review.change.base, ())
    apart = [rule for rule in rules if type(rule).__module__.startswith(_FOLDERS_APART)]
    rest = [rule for rule in rules if rule not in apart]
    on_policy, on_recipes = ([_with_policy_notices], [_with_recipes]) if for_a_report else ([], [])
    if not (apart and rest and has_a_second_lane(review)):
        return _lane(review, rules, [*on_policy, *on_recipes])
    for index in (Words, Scans):
        review.head.shared(index)
    with beside(review, partial(_lane, review, apart, on_recipes)) as wait:
        ours, theirs = _lane(review, rest, on_policy), wait()
    return Occurrences(
        _in_order(rules, ours.at_head, theirs.at_head),
        _in_order(rules, ours.at_base, theirs.at_base),
        _in_order(rules, ours.of_change, theirs.of_change),
        [*ours.notices, *theirs.notices],
        theirs.recipes,
    )


def _lane(
    review: Review, rules: Sequence[Rule], additions: Iterable[Callable[[Occurrences, Review], Occurrences]]
) -> Occurrences:
    found = _reviewed(review.change, rules) if review.change else Occurrences(_audited(review.head, rules))
    for add in additions:
        found = add(found, review)
    return found


def _with_policy_notices(found: Occurrences, review: Review) -> Occurrences:
    notices = guarded(NOTICES, review.trees, partial(policy_notices, review.change)) if review.change else []
    return replace(found, notices=notices)


def _with_recipes(found: Occurrences, review: Review) -> Occurrences:
    if review.change is None:
        return replace(found, recipes=guarded(COVERAGE, review.trees, partial(survey, review, ())))
    effects = guarded("config-effects", review.trees, partial(config_effects, review.change))
    return replace(found, notices=[*found.notices, *effects])


def _reviewed(change: Change, rules: Sequence[Rule]) -> Occurrences:
    at_head = check_tree(change.head, rules)
    # What a rule finds at base matters only if it found something at head, there or in a changed file.
    heard = {family(finding.rule) for finding in at_head}
    at_base = []
    if again := [rule for rule in rules if rule.id in heard]:
        read_python(change.base, again)
        with change.base.narrowed_to({*(change.base.focus or ()), *(finding.location.path for finding in at_head)}):
            at_base = check_tree(change.base, again)
    return Occurrences(at_head, at_base, check_change(change, rules))


def _audited(tree: Tree, rules: Sequence[Rule]) -> list[Finding]:
    by_file: list[Rule] = [rule for rule in rules if isinstance(rule, PythonRule | ProgramRule)]
    if not by_file or len(tree.focused(*PYTHON)) <= limits.FILES_PER_PART:
        return check_tree(tree, rules)
    found = [finding for _ in _in_parts(tree) for finding in check_tree(tree, by_file)]
    return _in_order(rules, found, check_tree(tree, [rule for rule in rules if rule not in by_file]))


def _in_parts(tree: Tree) -> Iterator[None]:
    """Narrow a large audit to each run of neighbouring files in turn, and let go of each one's model after it."""
    paths = tree.focused(*PYTHON)
    if tree.change or len(paths) <= limits.FILES_PER_PART:
        yield
        return
    size = ceil(len(paths) / ceil(len(paths) / limits.FILES_PER_PART))
    for start in range(0, len(paths), size):
        with tree.narrowed_to(paths[start : start + size]):
            yield
        tree.forget()


def _in_order(rules: Sequence[Rule], *lists: Iterable[Finding]) -> list[Finding]:
    places = {rule.id: place for place, rule in enumerate(rules)}
    return sorted(chain(*lists), key=lambda one: places.get(family(one.rule), 0))
