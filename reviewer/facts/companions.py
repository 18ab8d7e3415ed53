"""The facts that are taken from a file unasked, to spare reading and parsing it again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reviewer.facts.fact import OUTLINE, Fact
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import Snapshot

Facts = Sequence[Fact[Any]]


class Companions:
    """All the rules' facts together cost twice the parse, and most files are only consulted for a definition.

    `of_text` has, by suffix, the facts about a file's text that are all taken when one of them is asked for.
    """

    def __init__(self) -> None:
        self.of_any_file: Facts = ()
        self.of_text: Mapping[str, Facts] = {}
        self._of_rules: dict[Snapshot, tuple[Facts, Facts]] = {}
        self._checked: defaultdict[Snapshot, set[str]] = defaultdict(set)

    def set_for_rules(self, snapshot: Snapshot, in_code: Facts, in_tests: Facts) -> None:
        """Say what the rules that are about to run on a snapshot ask of the files that they check."""
        self._of_rules[snapshot] = in_code, in_tests

    def expect_checks(self, snapshot: Snapshot, paths: Iterable[str]) -> None:
        """Say that the rules will check these files."""
        self._checked[snapshot].update(paths)

    def is_checked(self, snapshot: Snapshot, path: str) -> bool:
        """Whether the rules will check a file, so that it is parsed in any case."""
        return path in self._checked[snapshot]

    def of(self, snapshot: Snapshot, path: str) -> Facts:
        """What to take if this file is parsed."""
        in_code, in_tests = self._of_rules.get(snapshot, ((), ())) if self.is_checked(snapshot, path) else ((), ())
        return [OUTLINE, *self.of_any_file, *(in_tests if is_test(path) else in_code)]
