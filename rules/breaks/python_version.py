from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, Evidence, Finding, RepositoryRule, Severity, Tree, is_test
from reviewer.semantics.imports.projects import PROJECT_FILES
from reviewer.semantics.interpreters import NOVELTIES, Interpreters
from reviewer.semantics.never_run import is_never_run


class PythonVersion(RepositoryRule):
    """Code needs a newer Python than the oldest that its project accepts.

    It uses a later addition to the standard library, such as `typing.Self` or `tomllib`, or has `int | None` in an
    annotation that is evaluated. That works on its author's machine, and fails for a user whom `requires-python`
    or `python_requires` let in. Use a backport such as `typing_extensions`, or raise the bound.
    In a review it is a note if the file already failed on that version.

    Only the commonest additions are known. Left alone: uses under `try`, under `TYPE_CHECKING` or under a test in a
    file that asks for its version, folders with an environment of their own that names no bound, and tests.
    """

    id = "python-version"
    question = "Is this file meant to run on the oldest Python that the project accepts?"
    facts = [NOVELTIES]
    checks_tests = False

    flags = [{"pyproject.toml": "[project]\nrequires-python = '>=3.10'", "model.py": "from typing import Self"}]
    allows = [{"pyproject.toml": "[project]\nrequires-python = '>=3.11'", "model.py": "from typing import Self"}]

    def check(self, tree: Tree) -> Iterator[Finding]:
        oldest_for = tree.shared(Interpreters).oldest_for
        paths = [path for path in _affected(tree) if not is_test(path) and oldest_for(path)]
        for path, novelties in tree.facts(NOVELTIES, paths).items():
            oldest = oldest_for(path)
            for one in novelties:
                if oldest and one.minor > oldest.minor and not is_never_run(path, tree):
                    yield self.finding(
                        replace(one.location, path=path),
                        f"`{one.name}` is new in Python 3.{one.minor}, so this raises `{one.error}` on "
                        f"3.{oldest.minor}, which the project accepts.",
                        evidence=[Evidence(f"The project asks for Python `{oldest.bounds}`.", oldest.path)],
                        group=f"{oldest.path}:{one.name}",
                    )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        path = finding.location.path
        oldest = change.base.shared(Interpreters).oldest_for(path) if path in change.base.snapshot else None
        before = change.base.readable_facts(NOVELTIES, [path]).get(path, ()) if oldest else ()
        was_broken = oldest and any(one.minor > oldest.minor for one in before)
        return replace(finding, severity=Severity.NOTE) if was_broken else finding


def _affected(tree: Tree) -> list[str]:
    """The changed files, and those whose bound the change moves."""
    change, paths = tree.change, tree.focused(".py")
    if change is None or not (change.head.focused(*PROJECT_FILES) or change.base.focused(*PROJECT_FILES)):
        return paths
    before, after = (side.shared(Interpreters).oldest_for for side in (change.base, change.head))
    moved = (path for path in tree.paths(".py") if (before(path) or [0])[0] != (after(path) or [0])[0])
    return sorted({*paths, *moved})
