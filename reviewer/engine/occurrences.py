"""Running all the rules on a review's trees, those about recipes beside those about code."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from math import ceil

from msgspec import Struct

from reviewer.core import limits
from reviewer.core.findings import Finding
from reviewer.core.rule_ids import family
from reviewer.engine.checking import check_change, check_tree, guarded
from reviewer.engine.lanes import beside, has_a_second_lane
from reviewer.engine.reading import read_python
from reviewer.engine.recipes import COVERAGE, Surveyed, survey
from reviewer.engine.review import Review
from reviewer.rule import ProgramRule, PythonRule, Rule
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.words import Words
from reviewer.tree import PYTHON, Tree

# These share little of the model with the other rules, and take about as long.
_FOLDERS_APART = tuple(
    f"reviewer.rules.{name}." for name in ("config_use", "configs", "copies", "launches", "recipes", "tools")
)


class Occurrences(Struct, frozen=True):
    """Before triage: those of each side, and those that change rules found. An audit also has its `recipes`."""

    at_head: list[Finding]
    at_base: list[Finding] = []
    of_change: list[Finding] = []
    recipes: list[Surveyed] = []


def occurrences(review: Review) -> Occurrences:
    """All that the job's rules find, in the order of the rules."""
    rules = review.job.rules
    for _ in _in_parts(review.head):
        read_python(review.head, rules)
    if review.change:
        read_python(review.change.base, ())
    apart = [rule for rule in rules if type(rule).__module__.startswith(_FOLDERS_APART)]
    rest = [rule for rule in rules if rule not in apart]
    if not (apart and rest and has_a_second_lane(review)):
        return _found_by(rules, review, surveys=True)
    for index in (Words, Scans):
        review.head.shared(index)
    with beside(review, partial(_found_by, apart, review, surveys=True)) as wait:
        ours, theirs = _found_by(rest, review, surveys=False), wait()
    return Occurrences(
        _in_order(rules, ours.at_head, theirs.at_head),
        _in_order(rules, ours.at_base, theirs.at_base),
        _in_order(rules, ours.of_change, theirs.of_change),
        theirs.recipes,
    )


def _found_by(rules: Sequence[Rule], review: Review, surveys: bool) -> Occurrences:
    if (change := review.change) is None:
        at_head = _audited(review.head, rules)
        recipes = guarded(COVERAGE, [review.head], lambda: survey(review, ())) if surveys else []
        return Occurrences(at_head, recipes=recipes)
    at_head = check_tree(review.head, rules)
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
    """Narrow a large audit to each run of neighbouring files in turn, so that its memory does not grow with it."""
    paths = tree.focused(*PYTHON)
    if tree.change or len(paths) <= limits.FILES_PER_PART:
        yield
        return
    size = ceil(len(paths) / ceil(len(paths) / limits.FILES_PER_PART))
    for start in range(0, len(paths), size):
        with tree.narrowed_to(paths[start : start + size]):
            yield
        tree.forget(answers=True)


def _in_order(rules: Sequence[Rule], *lists: Iterable[Finding]) -> list[Finding]:
    places = {rule.id: place for place, rule in enumerate(rules)}
    return sorted(chain(*lists), key=lambda one: places.get(family(one.rule), 0))
