"""The files in which a change can bring a finding about, and the changed line that did."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from reviewer import Change, Finding, Location, RepositoryRule, Tree, is_test
from reviewer.analysis.facts import OUTLINE
from reviewer.tree import PYTHON

from ..flow.names import words_of
from .vocabulary import vocabulary


def focused_code(tree: Tree) -> list[str]:
    """The modules and notebooks in focus that are not tests."""
    return [path for path in tree.focused(*PYTHON) if not is_test(path)]


def focus_and_dependants(tree: Tree) -> list[str]:
    """`focused_code`, and the modules that name a function or class of it. Get it with `tree.shared`."""
    paths = focused_code(tree)
    if tree.focus is None or not paths:
        return paths
    found = set(paths)
    for path, outline in tree.facts(OUTLINE, paths).items():
        names = {one.name for one in outline.definitions if one.kind in ("function", "class") and "." not in one.name}
        # A name of one word, such as `main`, is met everywhere: it counts only beside the name of its module.
        distinctive = {name for name in names if len(words_of(name)) > 1}
        module = PurePosixPath(path).with_suffix("").parts[-2:]
        found.update(
            other
            for other, words in tree.shared(vocabulary).items()
            if not words.isdisjoint(distinctive if words.isdisjoint(module) else names)
        )
    return sorted(found)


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

    def cause_of(self, finding: Finding, change: Change) -> Location | None:
        if change.adds(finding.location):
            return None
        for step in finding.evidence:
            if step.path and step.line and (diff := change.by_path.get(step.path)):
                outline = change.head.outline(step.path)
                around = outline.around(step.line) if outline else []
                end = around[-1].end_line if around else step.line
                for hunk in diff.hunks:
                    if hunk.added.start <= end and step.line < hunk.added.stop:
                        line = max(hunk.added.start, step.line)
                        return Location(step.path, line, line)
        return None
