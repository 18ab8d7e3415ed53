"""Whether pytest finds the fixtures that a test asks for."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.core.findings import Location
from reviewer.repo.snapshot import parents
from reviewer.semantics.calls.decorators import Effect, effects_of
from reviewer.semantics.flow.names import words_of
from reviewer.semantics.imports.pytest_paths import CONFTEST, is_collected
from reviewer.semantics.libraries.testing import FIXTURES, PLUGIN_FIXTURES
from reviewer.semantics.program import Program
from reviewer.semantics.requirements import Requirements
from reviewer.semantics.testing.arguments import ANY, PYTEST_FILE, Need, PytestFile
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_INSTALLED = FIXTURES.union(*PLUGIN_FIXTURES.values())


class Unfilled(NamedTuple):
    """A test's parameter. `undecorated` is a plain function of its name, and `out_of_reach` a fixture of it."""

    place: Location
    undecorated: Location | None
    out_of_reach: Location | None


class Fixtures:
    """Get one with `tree.shared(Fixtures)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def unfilled(self, path: str) -> Iterator[Unfilled]:
        """The parameters of a file's tests for which pytest finds nothing."""
        conftests = [
            one for folder in parents(path) if (one := posixpath.join(folder, CONFTEST)) in self._tree.snapshot
        ]
        own = self._tree.facts(PYTEST_FILE, [path]).get(path)
        if own is None or path in conftests or not (conftests or self._tree.mentioning(["pytest"], [path])):
            return
        needs = [
            one for one in own.needs if one.place.subject not in _INSTALLED and not _offers(own, one.place.subject)
        ]
        around = self._tree.readable_facts(PYTEST_FILE, [path, *conftests]) if needs else {}
        for need in needs if len(around) > len(conftests) else ():
            name = need.place.subject
            if any(_offers(one, name) for one in around.values()) or self._may_be_passed(need, path):
                continue
            elsewhere = list(self._defining(name))
            is_open = any(one.takes_others for one in around.values())
            if not any(is_open or not is_collected(one.path) for one in elsewhere):
                plain = (
                    replace(one, path=at) for at, file in around.items() for one in file.plain if one.subject == name
                )
                yield Unfilled(replace(need.place, path=path), next(plain, None), next(iter(elsewhere), None))

    def forgotten(self, path: str) -> Iterator[Location]:
        """The public functions between the fixtures of a `conftest.py` that nothing in the tree names."""
        own = self._tree.facts(PYTEST_FILE, [path]).get(path) if posixpath.basename(path) == CONFTEST else None
        source = self._tree.source(path)
        if own is None or source is None or len(own.fixtures) <= len(own.plain):
            return
        for place in own.plain:
            name = place.subject
            is_among = min(own.fixtures.values()) < place.line
            is_idle = not name.startswith(("_", "pytest_")) and source.text.count(name) == 1
            if is_among and is_idle and self._tree.shared(Words).files_with(name) == {path}:
                yield replace(place, path=path)

    @cached_property
    def unknown_plugin(self) -> str | None:
        """A required plugin whose fixtures we do not know."""
        names = self._tree.shared(Requirements).distributions - PLUGIN_FIXTURES.keys() - {"pytest"}
        return min((name for name in names if "pytest" in words_of(name)), default=None)

    def _may_be_passed(self, need: Need, path: str) -> bool:
        evaluator = self._tree.shared(Program).evaluator
        return any(effects_of(decorator, path, evaluator) != [Effect()] for decorator in need.decorators)

    def _defining(self, name: str) -> Iterator[Location]:
        words = self._tree.shared(Words)
        paths = sorted(words.files_with(name) | words.files_with("pytest_generate_tests"))
        suspects = self._tree.mentioning(["fixture", "parametrize"], paths)
        for path, file in self._tree.readable_facts(PYTEST_FILE, suspects).items():
            if line := file.fixtures.get(name) or (not is_collected(path) and file.fixtures.get(ANY)):
                yield Location(path, line, line)


def _offers(file: PytestFile, name: str) -> bool:
    return name in file.fixtures or name in file.bound or ANY in file.fixtures
