"""The files in which a change can bring a finding about, and the changed line that did."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from reviewer import Change, Finding, RepositoryRule, Tree, is_test
from reviewer.facts.fact import OUTLINE
from reviewer.semantics.flow.names import words_of
from reviewer.semantics.history import edit_behind
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.words import words_in, words_outside_tests
from reviewer.tree import PYTHON


def focused_code(tree: Tree) -> list[str]:
    """The modules and notebooks in focus that are not tests."""
    return [path for path in tree.focused(*PYTHON) if not is_test(path)]


def focus_and_dependants(tree: Tree) -> list[str]:
    """`focused_code`, and the modules that name an affected function or class of it. Get it with `tree.shared`."""
    paths = focused_code(tree)
    if tree.change is None or not paths:
        return paths
    found, affected = set(paths), tree.change.head.shared(_affected_names)
    for path, outline in tree.facts(OUTLINE, paths).items():
        names = affected & {one.name for one in outline.definitions if one.kind in ("function", "class")}
        found.update(
            other
            for other, words in tree.shared(words_outside_tests).items()
            if (named := names & words) and _may_take_from(path, named, other, tree)
        )
    return sorted(found)


def _may_take_from(owner: str, names: set[str], path: str, tree: Tree) -> bool:
    """Whether a file that holds these names can mean those of the module `owner`, going by its text alone."""
    imported = tree.shared(Scans).of(path).words
    # A name of one word, such as `main`, is met everywhere: it counts only beside an import of its module.
    if imported.isdisjoint(PurePosixPath(owner).with_suffix("").parts[-2:]):
        names = {name for name in names if len(words_of(name)) > 1}
    if not names or "*" in imported or names & imported:
        return bool(names)
    text = source.text if (source := tree.source(path)) else ""
    attributes = [f".{name}" for name in names if f".{name}" in text]
    uses = (line for attribute in attributes for line in text.split("\n") if attribute in line)
    qualified = rf"\b(\w+)(?:\.\w+)*\.(?:{'|'.join(names)})\b"
    return not imported.isdisjoint(re.findall(qualified, "\n".join(uses)))


def _affected_names(head: Tree) -> set[str]:
    """The names in changed files that may mean something else now: those edited, and those whose code uses one."""
    assert head.change
    before, after = _code_by_name(head.change.base), _code_by_name(head)
    affected = {name for _, name, _ in before ^ after}
    # A star import can rebind any name of its file.
    starred = {path for path, name, _ in before ^ after if name == "*"}
    affected |= {name for path, name, _ in after if path in starred}
    uses = [(name, words_in(code)) for _, name, code in after]
    while more := {name for name, words in uses if name not in affected and not affected.isdisjoint(words)}:
        affected |= more
    return affected


def _code_by_name(tree: Tree) -> set[tuple[str, str, str]]:
    """The path, name and code of what each file in focus defines or imports at its top level."""
    found = set()
    for path, outline in tree.facts(OUTLINE, focused_code(tree)).items():
        lines = source.lines if (source := tree.source(path)) else []
        found |= {(path, name, imported) for name, imported in outline.imports.items()}
        found |= {(path, "*", module) for module in outline.star_imports}
        found |= {
            (path, one.name, "\n".join([*one.decorators, *lines[one.line - 1 : one.end_line]]))
            for one in outline.definitions
            if "." not in one.name
        }
    return found


class CrossFileRule(RepositoryRule):
    """A rule whose evidence names the definitions that a finding depends on."""

    def findings(self, tree: Tree) -> Iterable[Finding]:
        """The findings in the files that the rule chose to read."""
        raise NotImplementedError

    def check(self, tree: Tree) -> Iterator[Finding]:
        # Base and head may read different files outside the focus, so only what hangs on the focus is comparable.
        for finding in self.findings(tree):
            paths = (finding.location.path, *(step.path for step in finding.evidence if step.path))
            if any(map(tree.in_focus, paths)):
                yield finding

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=edit_behind(finding, change))
