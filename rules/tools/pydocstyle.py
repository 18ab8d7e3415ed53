import posixpath
from collections import defaultdict
from collections.abc import Iterator

from reviewer import Evidence, Fact, Finding, Location, RepositoryRule, Tree
from reviewer.tools.enforcement import Enforcement, as_unenforced
from reviewer.tools.programs import ToolError
from reviewer.tools.pydocstyle import PydocstyleSetups, Violation, violations


class Pydocstyle(RepositoryRule):
    """A docstring breaks the convention that the repository adopted.

    Findings are named for pydocstyle's codes, such as `pydocstyle:D417`. It runs only if it is asked for: by a
    pydocstyle config or pre-commit hook, by flake8-docstrings with a `docstring-convention`, or by our settings:

    ```toml
    [docstrings]
    convention = "google"  # or "numpy", "pep257"

    [rules]
    "pydocstyle:D1*" = "off"  # do not ask for missing docstrings
    ```

    The repository's ignores and `match` patterns hold. Where ruff's `D` rules are selected, ruff reports instead.
    As with [ruff](#ruff), what neither CI nor our settings ask for is a note of the assertive profile.

    pydocstyle reads only the syntax of the Python that runs the review. A file with newer syntax is listed as skipped.
    """

    id = "pydocstyle"

    flags = [{"reviewer.toml": '[docstrings]\nconvention = "google"', "train.py": '"""Train a model"""'}]
    allows = ['"""Train a model"""']

    def check(self, tree: Tree) -> Iterator[Finding]:
        by_options = defaultdict(list)
        for path in tree.focused(".py"):
            try:
                if options := tree.shared(PydocstyleSetups).of(path):
                    by_options[options].append(path)
            except ToolError as error:
                tree.fail(None, str(error))
        for options, paths in by_options.items():
            fact: Fact[list[Violation]] = Fact(violations, list[Violation], python=False, options=options)
            for path, found in tree.facts(fact, paths).items():
                placed = filter(None, (self._at_path(violation, path) for violation in found))
                yield from (_as_enforced(finding, tree) for finding in placed)

    def _at_path(self, violation: Violation, path: str) -> Finding | None:
        """pydocstyle was not told the path, which decides what is public and what is a package."""
        code, message = violation.code, violation.message
        is_private = any(name.startswith("_") and not name.startswith("__") for name in path.split("/"))
        if is_private and code.startswith("D10"):
            return None
        if code == "D100" and posixpath.basename(path) == "__init__.py":
            code, message = "D104", message.replace("module", "package")
        return self.finding(
            Location(path, violation.line, violation.line, subject=violation.name),
            f"{message}.",
            evidence=[Evidence(f"pydocstyle reports {code}: {message}.", path, violation.line)],
            group=path,
            code=code,
        )


def _as_enforced(finding: Finding, tree: Tree) -> Finding:
    runs, is_asked_for = tree.shared(PydocstyleSetups).runs, bool(tree.settings.docstrings.convention)
    reason = tree.shared(Enforcement).why_not(finding.rule, finding.location.path, *runs, is_asked_for=is_asked_for)
    return as_unenforced(finding, reason)
