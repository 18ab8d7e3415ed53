import posixpath
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from reviewer import Change, ChangeRule, Evidence, Finding, Tree, is_test
from reviewer.repo.paths import is_within
from reviewer.semantics.causes import line_that_broke
from reviewer.semantics.imports.pytest_paths import CONFTEST, is_collected
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.novelty import brought_by
from reviewer.semantics.testing.arguments import PYTEST_FILE
from reviewer.semantics.testing.checks import IDLE_CHECKS, IdleCheck
from reviewer.semantics.testing.fixtures import Fixtures, Unfilled

_IDLE = {
    "misnamed": "This checks nothing: `{0}` is no assertion of a mock. It is always true, or from Python 3.12 "
    "may raise `AttributeError`. Call `assert_{0}`.",
    "uncalled": "This checks nothing, because `{0}` is never called. Add the parentheses.",
    "swallowed": "This check cannot fail the test, because its `AssertionError` is caught and dropped. "
    "Catch only the error that you expect, or move the check out of the block.",
    "replaced": "An earlier `{0}` never runs, because this one takes its name. Rename one of them.",
}
_PROOFS = {"swallowed": "the failure ends here", "replaced": "this test is replaced"}


class DeadTest(ChangeRule):
    """A change leaves a test unable to fail, or unable to run.

    - A mock is checked with `assert mock.called_once_with(...)`, or `assert_called_once` is never called.
    - An assertion stands under an `except` or `suppress` that catches it and at most prints it.
    - A test has a parameter that no fixture, `parametrize` or `patch` fills. Fixtures are sought in its file, in each
      `conftest.py` around it, in the repository's plugins and in well-known ones. It is only suspected if the
      repository requires a plugin that the rule does not know.
    - A test takes the name of a different test above it in the same file or class.
    - A function among the fixtures of a `conftest.py` has no decorator, and nothing calls it.

    Left alone: retry loops, a test with a decorator that may fill its parameters, a test that its own file calls, and
    the tests of a class with bases.
    """

    id = "dead-test"
    question = "Can this check fail the test, or does a plugin or a hook supply what the test asks for?"

    flags = [
        {"test_save.py": "def test_save(writer):\n    assert writer.called_once_with('last.pt')"},
        {"test_split.py": "import pytest\n\n@pytest.mark.parametrize('a', [1, 2])\ndef test_split(a, parts): ..."},
    ]
    allows = [
        {"test_save.py": "def test_save(writer):\n    writer.assert_called_once_with('last.pt')"},
        {"test_split.py": "import pytest\n\n@pytest.mark.parametrize('a', [1, 2])\ndef test_split(a): ..."},
    ]

    def check(self, change: Change) -> Iterator[Finding]:
        paths = sorted({*change.head.focused(".py"), *_left_without_a_fixture(change)})
        if at_head := list(self._dead(change.head, paths)):
            old_paths = {*paths, *(diff.old_path for diff in change.files if diff.old_path)}
            for finding in brought_by(change, self._dead(change.base, sorted(old_paths)), at_head):
                yield replace(finding, cause=line_that_broke(finding, finding.location.subject, change))

    def _dead(self, tree: Tree, paths: Iterable[str]) -> Iterator[Finding]:
        tests = [path for path in paths if path.endswith(".py") and is_test(path) and not is_never_run(path, tree)]
        for path, checks in tree.facts(IDLE_CHECKS, tests).items():
            yield from (self._idle(check, path) for check in checks)
            fixtures = tree.shared(Fixtures)
            for need in fixtures.unfilled(path) if is_collected(path) else ():
                yield self._unfilled(need, fixtures.unknown_plugin)
            for place in fixtures.forgotten(path):
                yield self.finding(
                    place,
                    f"`{place.subject}` never runs: it has no `@pytest.fixture`, and nothing calls it.",
                    evidence=[Evidence("most functions of this file are fixtures", path, place.line)],
                )

    def _idle(self, check: IdleCheck, path: str) -> Finding:
        return self.finding(
            replace(check.place, path=path),
            _IDLE[check.kind].format(check.name),
            evidence=[
                Evidence(_PROOFS.get(check.kind, f"`{check.name}` is only read"), path, check.line or check.place.line)
            ],
            group=f"{path}:{check.kind}",
        )

    def _unfilled(self, need: Unfilled, plugin: str | None) -> Finding:
        name = need.place.subject
        proof = Evidence(f"no fixture is called `{name}`, and no `parametrize` on this test names it")
        if place := need.undecorated:
            proof = Evidence(f"this `{name}` has no `@pytest.fixture`", place.path, place.line)
        elif place := need.out_of_reach:
            proof = Evidence("pytest does not look for this test's fixtures here", place.path, place.line)
        doubts = [Evidence(f"`{plugin}` may supply it")] if plugin and not place else []
        return self.finding(
            need.place,
            f'This test never runs: pytest stops with "fixture `{name}` not found".',
            suspected=bool(doubts),
            evidence=[proof, *doubts],
            group=name,
        )


def _left_without_a_fixture(change: Change) -> Iterator[str]:
    """The tests that name a fixture which a `conftest.py` above them has lost."""
    edited = [diff.old_path for diff in change.files if diff.old_path and posixpath.basename(diff.old_path) == CONFTEST]
    now = change.head.readable_facts(PYTEST_FILE, filter(change.head.snapshot.__contains__, edited))
    for path, before in change.base.readable_facts(PYTEST_FILE, edited).items():
        if lost := before.fixtures.keys() - (now[path].fixtures if path in now else {}):
            below = (one for one in change.head.paths(".py") if is_within(one, posixpath.dirname(path)))
            yield from change.head.mentioning(lost, filter(is_collected, below))
