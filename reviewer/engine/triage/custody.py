"""Nobody tidies another project's code, or mends what is only kept for the record."""

from collections.abc import Mapping

from msgspec.structs import replace

from reviewer.core.findings import Evidence, Finding, Severity
from reviewer.core.rule_ids import family
from reviewer.engine.checking import guarded
from reviewer.rule import Rule
from reviewer.semantics.ownership import are_choices_settled, is_anothers, is_borrowed_at, why_unmaintained
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tools.style import is_style_lint
from reviewer.tree import PYTHON, Tree


def by_custody(finding: Finding, rules: Mapping[str, Rule], tree: Tree) -> Finding:
    """The occurrence at the level that its file's keepers would want. Style follows their CI instead."""
    rule = rules.get(family(finding.rule))
    if not rule or not finding.location.path or is_style_lint(finding.rule):
        return finding
    return next(iter(guarded(rule.id, [tree], lambda: [_lowered(finding, rule, tree)])), finding)


def _lowered(finding: Finding, rule: Rule, tree: Tree) -> Finding:
    path = finding.location.path
    if rule.is_advice and is_borrowed_at(path, finding.location.line, tree):
        return replace(finding, severity=Severity.NOTE, assertive_only=True)
    is_a_doubt = finding.severity is Severity.WARNING and tree.is_of_kind(path, PYTHON)
    if is_a_doubt and are_choices_settled(rule.id, tree) and is_anothers(path, tree):
        reason = "This file was taken from another project."
        return replace(finding, severity=Severity.NOTE, evidence=(*finding.evidence, Evidence(reason)))
    ceiling = _ceiling(path, tree)
    if finding.severity.rank <= ceiling.rank or not (reason := why_unmaintained(path, tree)):
        return finding
    return replace(finding, severity=ceiling, evidence=(*finding.evidence, Evidence(reason)))


def _ceiling(path: str, tree: Tree) -> Severity:
    """An old fault is a note. A change is told what it breaks, though an old page or script does not block it."""
    if tree.change is None:
        return Severity.NOTE
    is_a_record = not (tree.in_focus(path) or tree.is_of_kind(path, (*PYTHON, *YAML_SUFFIXES)))
    return Severity.WARNING if is_a_record else Severity.ERROR
