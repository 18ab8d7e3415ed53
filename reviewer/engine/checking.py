"""Running rules, so that one that fails costs only its own findings."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from reviewer.core import limits
from reviewer.core.errors import ReviewerError, UnreadableError
from reviewer.core.findings import Finding, Severity, Skipped
from reviewer.engine.reading import list_unread
from reviewer.facts.extraction import crash_reason
from reviewer.repo.roles import is_test
from reviewer.rule import ChangeRule, PythonRule, RepositoryRule, Rule
from reviewer.tree import PYTHON, Change, Tree

Item = TypeVar("Item")


def check_tree(tree: Tree, rules: Sequence[Rule]) -> list[Finding]:
    """The occurrences that file rules and repository rules find in one tree."""
    list_unread(tree, rules)
    waiting = {rule.id for rule in rules if _begin(rule, tree)}
    found: dict[str, list[Finding]] = {}
    for done, rule in enumerate(sorted(rules, key=lambda rule: rule.id in waiting)):
        tree.analyser.progress(f"Checking {rule.id}", done, len(rules))
        if isinstance(rule, PythonRule):
            found[rule.id] = _checked(rule, [tree], partial(_check_files, rule, tree))
        elif isinstance(rule, RepositoryRule):
            found[rule.id] = _checked(rule, [tree], partial(rule.check, tree))
    return [finding for rule in rules for finding in found.get(rule.id, ())]


def check_change(change: Change, rules: Sequence[Rule]) -> list[Finding]:
    """The occurrences that change rules find."""
    return [
        finding
        for rule in rules
        if isinstance(rule, ChangeRule)
        for finding in _checked(rule, [change.head, change.base], partial(rule.check, change))
    ]


def _begin(rule: Rule, tree: Tree) -> bool:
    return isinstance(rule, RepositoryRule) and any(guarded(rule.id, [tree], lambda: [rule.begin(tree)]))


def _check_files(rule: PythonRule, tree: Tree) -> Iterator[Finding]:
    paths = {*tree.focused(*PYTHON), *(() if tree.focus is None else rule.also_affected(tree))}
    checked = sorted(path for path in paths if rule.checks_tests or not is_test(path))
    for path, findings in tree.facts(rule.as_fact, checked).items():
        yield from filter(None, (rule.in_context(_at_path(finding, path), tree) for finding in findings))


def _at_path(finding: Finding, path: str) -> Finding:
    """Give a cached finding the path at which its file's bytes stand."""
    fix = finding.fix
    return replace(
        finding,
        location=replace(finding.location, path=path),
        cause=finding.cause and replace(finding.cause, path=path),
        evidence=tuple(replace(step, path=path) if step.path == "" else step for step in finding.evidence),
        fix=fix and replace(fix, edits=tuple(replace(edit, path=path) for edit in fix.edits)),
        group=finding.group and f"{path}:{finding.group}",
    )


def _checked(rule: Rule, trees: Sequence[Tree], check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    return _within_limit(guarded(rule.id, trees, check), trees[0])


def guarded(name: str, trees: Sequence[Tree], step: Callable[[], Iterable[Item]]) -> list[Item]:
    """What a step yields before it ends or crashes. A crash is listed as skipped on the first tree."""
    found: list[Item] = []
    around = trees[0].running_rule
    for tree in trees:
        tree.running_rule = name
    try:
        found.extend(step())
    except ReviewerError:
        raise
    except UnreadableError as error:
        trees[0].fail(None, f"a file that it needs was refused: {error}")
    except (Exception, SystemExit) as error:
        if os.environ.get("REVIEWER_DEBUG"):
            raise
        trees[0].fail(None, crash_reason(error))
    for tree in trees:
        tree.running_rule = around
    return found


def _within_limit(found: list[Finding], tree: Tree) -> list[Finding]:
    """Each of a tool's codes counts alone, so that a flood of one cannot hide another."""
    counts = Counter((finding.location.path, finding.rule) for finding in found)
    limit = limits.OCCURRENCES_PER_RULE_AND_FILE
    errors = {(finding.location.path, finding.rule) for finding in found if finding.severity is Severity.ERROR}
    for (path, rule_id), count in counts.items():
        if count > limit:
            reason = f"it has {count:,} findings, over the limit of {limit:,}"
            tree.skipped.append(Skipped(path, reason, rule_id, required=(path, rule_id) in errors))
    return [finding for finding in found if counts[finding.location.path, finding.rule] <= limit]
