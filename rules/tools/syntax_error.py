from collections.abc import Iterator

from reviewer import Evidence, Finding, Location, RepositoryRule, Severity, Tree
from reviewer.facts.extraction import Failure
from reviewer.facts.fact import OUTLINE
from reviewer.tools import ruff
from reviewer.tools.programs import ToolError
from reviewer.tree import SCRIPT


class SyntaxErrorRule(RepositoryRule):
    """A Python file does not parse.

    Nothing in it can be imported or run, and no other rule can check it. Two parsers, libcst and ruff, must both
    reject the file, so syntax that only the newest Python accepts is no error.

    A notebook cell that does not parse is listed as skipped instead, since the other cells still run.
    """

    id = "syntax-error"
    severity = Severity.ERROR

    flags = ["def train(:\n    pass", 'print "done"']
    allows = ["def first[T](items: list[T]) -> T:\n    return items[0]"]

    def check(self, tree: Tree) -> Iterator[Finding]:
        outlines = tree.analyser.facts(OUTLINE, tree.snapshot, tree.focused(".py", SCRIPT))
        failures = {path: one for path, one in outlines.items() if isinstance(one, Failure) and one.syntax_line}
        for path, failure in failures.items():
            # Python refuses bytes that do not decode before it parses anything.
            if tree.source(path) is None:
                line = failure.syntax_line or 1
                yield self._finding(Location(path, line, line, subject=path), failure.reason)
        try:
            errors = ruff.syntax_errors(tree, [path for path in failures if tree.source(path)]) if failures else {}
        except ToolError as error:
            tree.fail(None, str(error))
            return
        for path, found in errors.items():
            yield self._finding(Location(path, found.line, found.line), found.message)

    def _finding(self, location: Location, reason: str) -> Finding:
        return self.finding(
            location,
            "This file does not parse, so nothing in it can be imported or run.",
            evidence=[Evidence(f"{reason[:1].upper()}{reason[1:]}.", location.path, location.line)],
            group=location.path,
        )
