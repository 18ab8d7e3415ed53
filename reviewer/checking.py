"""Running rules, so that one that fails costs only its own findings."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from reviewer import limits
from reviewer.analysis.analyser import Request
from reviewer.analysis.extraction import crash_reason
from reviewer.analysis.facts import OUTLINE, Fact
from reviewer.errors import ReviewerError, UnreadableError
from reviewer.findings import Finding, Severity, Skipped
from reviewer.repo.paths import is_test
from reviewer.rule import ChangeRule, PythonRule, RepositoryRule, Rule
from reviewer.tree import PYTHON, Change, Tree

Item = TypeVar("Item")


def read_python(trees: Sequence[Tree], rules: Sequence[Rule]) -> None:
    """Parse each Python file in focus once, for all the rules together."""
    analyser, of_tests = trees[0].analyser, [rule for rule in rules if rule.checks_tests]
    analyser.companions = [fact for rule in rules for fact in rule.facts]
    analyser.companions_in_tests = [fact for rule in of_tests for fact in rule.facts]
    in_code, in_tests = _file_facts(rules), _file_facts(of_tests)
    paths = [(tree.snapshot, path) for tree in trees if _reads_python(tree, rules) for path in tree.focused(*PYTHON)]
    analyser.answer([Request(snapshot, path, in_tests if is_test(path) else in_code) for snapshot, path in paths])


def check_tree(tree: Tree, rules: Sequence[Rule]) -> list[Finding]:
    """The occurrences that file rules and repository rules find in one tree."""
    _list_unread(tree, rules)
    found: dict[Rule, list[Finding]] = {}
    for done, rule in enumerate(sorted(rules, key=partial(_has_begun, tree))):
        tree.analyser.progress(f"Checking {rule.id}", done, len(rules))
        if isinstance(rule, PythonRule):
            found[rule] = _checked(rule, [tree], partial(_check_files, rule, tree))
        elif isinstance(rule, RepositoryRule):
            found[rule] = _checked(rule, [tree], partial(rule.check, tree))
    return [finding for rule in rules for finding in found.get(rule, ())]


def check_change(change: Change, rules: Sequence[Rule]) -> list[Finding]:
    """The occurrences that change rules find."""
    return [
        finding
        for rule in rules
        if isinstance(rule, ChangeRule)
        for finding in _checked(rule, [change.head, change.base], partial(rule.check, change))
    ]


def _has_begun(tree: Tree, rule: Rule) -> bool:
    return isinstance(rule, RepositoryRule) and any(guarded(rule.id, [tree], lambda: [rule.begin(tree)]))


def _file_facts(rules: Sequence[Rule]) -> list[Fact[Any]]:
    return [OUTLINE, *(rule.as_fact for rule in rules if isinstance(rule, PythonRule))]


def _reads_python(tree: Tree, rules: Sequence[Rule]) -> bool:
    return tree.focus is not None or any(isinstance(rule, PythonRule) for rule in rules)


def _list_unread(tree: Tree, rules: Sequence[Rule]) -> None:
    if _reads_python(tree, rules):
        outlines = tree.facts(OUTLINE, tree.focused(*PYTHON))
        tree.skipped += [Skipped(path, outline.unread) for path, outline in outlines.items() if outline.unread]
    tree.skipped += [
        Skipped(path, "this folder cannot be opened")
        for path, entry in tree.snapshot.entries.items()
        if entry.kind == "unlisted"
    ]
    if tree.change and tree is tree.change.head:
        tree.skipped += [
            Skipped(path, "it is a link to no Python file of this tree") for path in _stray_links(tree.change)
        ]


def _stray_links(change: Change) -> Iterator[str]:
    """Modules that the change turned into links, or added as links, whose code no rule will see."""
    base, head = change.base.snapshot, change.head.snapshot
    for path, entry in head.entries.items():
        if (
            entry.kind == "link"
            and path.endswith(".py")
            and (path not in base.entries or base.entries[path].blob != entry.blob)
        ):
            target = head.resolve(path) or ""
            if not (target in head and target.endswith(".py")):
                yield path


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
    could_block = trees[0].change is not None and rule.severity is Severity.ERROR
    return _within_limit(guarded(rule.id, trees, check, could_block), trees[0])


def guarded(name: str, trees: Sequence[Tree], step: Callable[[], Iterable[Item]], required: bool = False) -> list[Item]:
    """What a step yields before it ends or crashes. A crash is listed as skipped on the first tree."""
    found: list[Item] = []
    for tree in trees:
        tree.running_rule = name
    try:
        found.extend(step())
    except ReviewerError:
        raise
    except UnreadableError as error:
        trees[0].skip(None, f"a file that it needs was refused: {error}")
    except Exception as error:
        if os.environ.get("REVIEWER_DEBUG"):
            raise
        trees[0].skipped.append(Skipped(None, crash_reason(error), name, required))
    for tree in trees:
        tree.running_rule = None
    return found


def _within_limit(found: list[Finding], tree: Tree) -> list[Finding]:
    """Each of a tool's codes counts alone, so that a flood of one cannot hide another."""
    counts = Counter((finding.location.path, finding.rule) for finding in found)
    limit = limits.OCCURRENCES_PER_RULE_AND_FILE
    for (path, rule_id), count in counts.items():
        if count > limit:
            tree.skipped.append(Skipped(path, f"it has {count:,} findings, over the limit of {limit:,}", rule_id))
    return [finding for finding in found if counts[finding.location.path, finding.rule] <= limit]
