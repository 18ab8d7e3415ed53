"""A break in code that nothing runs stops nobody."""

from collections.abc import Mapping

from msgspec.structs import replace

from reviewer.core.findings import Finding, Severity
from reviewer.core.rule_ids import family
from reviewer.engine.checking import guarded
from reviewer.rule import Rule
from reviewer.semantics.reachability import why_unreached
from reviewer.tools.style import is_style_lint
from reviewer.tree import Tree


def by_reach(finding: Finding, rules: Mapping[str, Rule], tree: Tree) -> Finding:
    """An unreached break is a note. A change that breaks code which is only unused for now still gets a warning."""
    rule, place = rules.get(family(finding.rule)), finding.location
    if not (rule and rule.needs_a_run) or finding.severity is Severity.NOTE or is_style_lint(finding.rule):
        return finding
    answers = guarded(rule.id, [tree], lambda: [why_unreached(place.path, place.line, tree)])
    if (unreached := next(iter(answers), None)) is None:
        return finding
    ceiling = Severity.WARNING if unreached.is_for_now and tree.change else Severity.NOTE
    return replace(finding, severity=finding.severity.at_most(ceiling), evidence=(*finding.evidence, unreached.reason))
