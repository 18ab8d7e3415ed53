"""A rule states a fact about programs, so a rewrite that keeps an example's meaning keeps its findings."""

import random

import pytest

from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.examples import EXAMPLE_PATH, example_job, example_text
from reviewer.engine.pipeline import run
from reviewer.engine.review import Review
from reviewer.rule import DebtRule
from tests.support.rewrites import REWRITES, rewritten

# What these judge is the text itself.
ABOUT_TEXT = {"ruff", "pydocstyle", "mdformat", "syntax-error", "license-header", "untracked-todo"}
RULES = [rule for rule in built_in_rules() if rule.id not in ABOUT_TEXT and not isinstance(rule, DebtRule)]


def rewrite_example(example, rewrite, chance):
    sides = (
        example if isinstance(example, tuple) else ({EXAMPLE_PATH: example} if isinstance(example, str) else example,)
    )
    texts = [(path, f"{example_text(text)}\n") for side in sides for path, text in side.items()]
    changed = rewritten(texts, rewrite, chance)
    if changed == [text for _, text in texts]:
        return None
    new = iter(changed)
    sides = tuple({path: next(new) for path in side} for side in sides)
    return sides if isinstance(example, tuple) else sides[0]


def verdicts(rule, example, analyser):
    report = run(Review(example_job(rule, example), analyser))
    found = [item for finding in report.findings if finding.status == "new" for item in finding.occurrences]
    return sorted((item.location.path, item.severity.value, item.suspected) for item in found)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_rewrite_with_the_same_meaning_has_the_same_findings(rule, analyser):
    differences = []
    for number, example in enumerate((*rule.flags, *rule.allows)):
        expected = verdicts(rule, example, analyser)
        for rewrite in REWRITES:
            other = rewrite_example(example, rewrite, random.Random(f"{rule.id} {number}"))
            if other and (found := verdicts(rule, other, analyser)) != expected:
                differences.append(f"{rewrite.__name__} gives {found} for {expected}:\n{other}")
    assert not differences, "\n\n".join(differences)
