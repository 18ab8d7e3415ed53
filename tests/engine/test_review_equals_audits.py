"""Rules cut their work down to what a change or a path can affect. That must never change the result.

The trees are made of the rules' own examples, so a new rule is covered without a word here.
"""

import ast
import random
from contextlib import closing

import pytest
from msgspec.structs import replace

from reviewer import ChangeRule
from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.examples import example_text
from reviewer.engine.pipeline import run
from reviewer.engine.review import Job, Review
from reviewer.engine.triage.matching import Known, pairs
from reviewer.facts.analyser import Analyser
from reviewer.facts.cache import Cache
from reviewer.repo.diff import compare
from reviewer.repo.snapshot import Snapshot
from reviewer.rule import DebtRule
from reviewer.settings.loading import settings_in

RULES = [rule for rule in built_in_rules() if not isinstance(rule, ChangeRule | DebtRule)]


def files_of(example):
    if isinstance(example, tuple):
        example = {**example[0], **example[1]}
    files = {"example.py": example} if isinstance(example, str) else example
    return {path: f"{example_text(text)}\n".encode() for path, text in files.items()}


def neighbours(rule, rng):
    """Pairs of trees: a flagged example, and the same with one file gone, cut short or taken from another example."""
    pool = [files_of(example) for example in (*rule.flags, *rule.allows)]
    for flagged in pool[: len(rule.flags)][:2]:
        for path, data in flagged.items():
            lines = data.splitlines(keepends=True)
            del lines[rng.randrange(len(lines))]
            others = [files[path] for files in pool if files.get(path, data) != data]
            for other in (None, b"".join(lines), *others[:1]):
                yield Snapshot.of(flagged), Snapshot.of(flagged).overlay({path: other})


def occurrences(rule, head, base, policy, analyser, paths=()):
    settings = replace(settings_in(policy), profile="assertive")
    report = run(Review(Job(head, base, policy, settings, [rule], paths=paths), analyser))
    found = [item for finding in report.findings if finding.status == "new" for item in finding.occurrences]
    return found, report.skipped


def parses(tree):
    try:
        return all(ast.parse(tree.read(path)) for path in tree.files if path.endswith(".py"))
    except SyntaxError:
        return False


def identities(findings):
    return sorted(Known.of(item).identity for item in findings)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_review_is_the_difference_of_two_audits(rule, analyser):
    compared = 0
    for policy, other in neighbours(rule, random.Random(rule.id)):
        audits = {tree: occurrences(rule, tree, None, policy, analyser) for tree in (policy, other)}
        for base, head in ((other, policy), (policy, other)):
            (older, unread), (newer, _) = audits[base], audits[head]
            # ty reads past a syntax error, so an audit by one of its rules may have no call to mention one.
            if unread or (rule.id != "syntax-error" and not parses(base)):
                continue
            renames = {diff.old_path: diff.path for diff in compare(base, head) if diff.old_path and diff.path}
            known = pairs(newer, [Known.of(item) for item in older], renames)
            expected = [item for position, item in enumerate(newer) if position not in known]
            found = identities(occurrences(rule, head, base, policy, analyser)[0])
            # Only a review can tell a deleted top-level module from a third party's.
            lost_a_module = any("/" not in path for path in {*base.files} - {*head.files})
            # Nor can an audit tell that an option's last read is gone.
            if (rule.id == "unresolved-import" and lost_a_module) or rule.id == "ignored-option":
                assert set(found) >= set(identities(expected))
            else:
                assert found == identities(expected)
            compared += 1
    assert compared


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_paths_limit_only_what_is_reported(rule, analyser):
    tree = Snapshot.of(files_of(rule.flags[0]))
    whole, _ = occurrences(rule, tree, None, tree, analyser)
    for path in tree.files:
        part, _ = occurrences(rule, tree, None, tree, analyser, [path])
        assert identities(part) == identities(item for item in whole if item.location.path == path)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_repeated_review_says_what_the_first_did(rule, tmp_path):
    """The second recalls what the rules found, so nothing may rest on their having run."""
    head, base = next(neighbours(rule, random.Random(rule.id)))
    with closing(Analyser(Cache(tmp_path))) as analyser:
        job = Job(head, base, head, replace(settings_in(head), profile="assertive"), [rule])
        assert run(Review(job, analyser)) == run(Review(job, analyser))
