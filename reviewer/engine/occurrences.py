"""Running all the rules on a review's trees, those about recipes beside those about code."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct

from reviewer.core.findings import Finding
from reviewer.core.rule_ids import family
from reviewer.engine.checking import check_change, check_tree, guarded
from reviewer.engine.lanes import beside, has_a_second_lane
from reviewer.engine.reading import read_python
from reviewer.engine.recipes import COVERAGE, Surveyed, survey
from reviewer.engine.review import Review
from reviewer.rule import Rule
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.words import Words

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
    places = {rule.id: place for place, rule in enumerate(rules)}

    def in_order(*lists: Iterable[Finding]) -> list[Finding]:
        return sorted((one for some in lists for one in some), key=lambda one: places.get(family(one.rule), 0))

    return Occurrences(
        in_order(ours.at_head, theirs.at_head),
        in_order(ours.at_base, theirs.at_base),
        in_order(ours.of_change, theirs.of_change),
        theirs.recipes,
    )


def _found_by(rules: Sequence[Rule], review: Review, surveys: bool) -> Occurrences:
    at_head = check_tree(review.head, rules)
    if (change := review.change) is None:
        recipes = guarded(COVERAGE, [review.head], lambda: survey(review, ())) if surveys else []
        return Occurrences(at_head, recipes=recipes)
    # What a rule finds at base matters only if it found something at head, there or in a changed file.
    heard = {family(finding.rule) for finding in at_head}
    at_base = []
    if again := [rule for rule in rules if rule.id in heard]:
        read_python(change.base, again)
        with change.base.narrowed_to({*(change.base.focus or ()), *(finding.location.path for finding in at_head)}):
            at_base = check_tree(change.base, again)
    return Occurrences(at_head, at_base, check_change(change, rules))
