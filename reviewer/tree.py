"""What rules see: a snapshot with its facts and settings, and a change as two of those."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Location, Skipped
from reviewer.facts.analyser import Analyser
from reviewer.facts.extraction import Failure
from reviewer.facts.fact import OUTLINE, Fact
from reviewer.repo.diff import Difference, FileDiff
from reviewer.repo.git import Git
from reviewer.repo.paths import matches
from reviewer.repo.snapshot import Snapshot, parents
from reviewer.settings.schema import Settings
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.outline import Outline
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX, parse_python
from reviewer.syntax.source import Source

Value = TypeVar("Value")

SCRIPT = "#!python"
"""Stands among suffixes for the files that have none, and start with a Python shebang."""
PYTHON = (".py", NOTEBOOK_SUFFIX, SCRIPT)

_PARSED_FILES_KEPT = 16


class Tree:
    """One side of a review, or the subject of an audit.

    `focus` is None in an audit. In a review it holds the paths that the change added, edited or deleted,
    and is the same on both sides: a rule may leave out any finding that these files cannot affect.
    `policy` is the tree from which tool configs are read, and `change` the change of which this is a side.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        settings: Settings,
        policy: Snapshot,
        analyser: Analyser,
        difference: Difference | None,
        asked_paths: Iterable[str] = (),
    ) -> None:
        self.snapshot = snapshot
        self.settings = settings
        self.policy = policy
        self.analyser = analyser
        self.focus = difference.paths if difference else None
        self._difference = difference
        self._asked_paths = frozenset(asked_paths)
        self._narrowed: frozenset[str] | None = None
        self.change: Change | None = None
        self.git: Git | None = None
        self.skipped: list[Skipped] = []
        self.running_rule: str | None = None
        self._shared: dict[object, Any] = {}
        self._outlines: dict[str, Outline] = {}
        self._paths = cache(lambda suffixes: [path for path in snapshot.files if self.is_of_kind(path, suffixes)])
        self._is_excluded = cache(partial(matches, settings.exclude))
        self._parsed = lru_cache(_PARSED_FILES_KEPT)(self._parse)

    def paths(self, *suffixes: str) -> list[str]:
        """The regular files, or those with one of these endings. Excluded files are read but never reported."""
        return list(self._paths(suffixes or ""))

    def focused(self, *suffixes: str) -> list[str]:
        """The files to report on: the changed ones in a review, those asked for in an audit, less the excluded."""
        return [path for path in self.paths(*suffixes) if self.in_focus(path) and self.reports_on(path)]

    def is_of_kind(self, path: str, suffixes: str | tuple[str, ...]) -> bool:
        """Whether a path has one of these endings or, if `SCRIPT` is among them, names a Python script."""
        return path.endswith(suffixes) or (SCRIPT in suffixes and self.snapshot.is_python_script(path))

    def in_focus(self, path: str) -> bool:
        """Whether the path was changed, or this is an audit."""
        return self.focus is None or path in self.focus

    def edited_words(self, *suffixes: str) -> frozenset[str]:
        """The words on the lines that the change removed or added in such files: the same on both sides."""
        return self._difference.words(suffixes) if self._difference else frozenset()

    def is_excluded(self, path: str) -> bool:
        """Whether the settings leave this file out of reports."""
        return self._is_excluded(path)

    def reports_on(self, path: str) -> bool:
        """Whether a file is among those that were asked for, and is not excluded."""
        is_asked = not self._asked_paths or not self._asked_paths.isdisjoint((path, *parents(path)))
        return is_asked and (self._narrowed is None or path in self._narrowed) and not self.is_excluded(path)

    @contextmanager
    def narrowed_to(self, paths: Iterable[str]) -> Iterator[None]:
        """For a while, report on no other files. This is for the engine, and not for rules."""
        self._narrowed = frozenset(paths)
        try:
            yield
        finally:
            self._narrowed = None

    def forget(self) -> None:
        """Let go of what has been read, and of all that was made of it. This is for the engine too."""
        self.analyser.forget()
        self._outlines.clear()
        self._shared.clear()
        self._parsed.cache_clear()
        gc.collect()

    def source(self, path: str) -> Source | None:
        """A file's text, or None if it is absent or is not text."""
        try:
            return self.analyser.source(self.snapshot, path) if path in self.snapshot else None
        except UnreadableError:
            return None

    def mentioning(self, words: Iterable[str], paths: Iterable[str]) -> list[str]:
        """Those paths whose text holds any of the words: a cheap way to avoid parsing the rest."""
        wanted = list(words)
        sources = filter(None, map(self.source, paths))
        return [source.path for source in sources if any(map(source.text.__contains__, wanted))]

    def facts(self, fact: Fact[Value], paths: Iterable[str]) -> dict[str, Value]:
        """A fact for each path that has it. A file in focus that cannot be read is listed as skipped."""
        found = {}
        present = (path for path in paths if path in self.snapshot)
        for path, value in self.analyser.facts(fact, self.snapshot, present).items():
            if not isinstance(value, Failure):
                found[path] = value
            elif self.in_focus(path) or value.unfinished:
                self._list(path, value)
        return found

    def readable_facts(self, fact: Fact[Value], paths: Iterable[str]) -> dict[str, Value]:
        """As `facts`, for a rule that only passes over the files: one that cannot be read is others' to list."""
        read = self.analyser.facts(fact, self.snapshot, paths)
        for path, value in read.items():
            if isinstance(value, Failure) and value.unfinished:
                self._list(path, value)
        return {path: value for path, value in read.items() if not isinstance(value, Failure)}

    def outline(self, path: str) -> Outline | None:
        """What a Python file defines and imports."""
        if path not in self._outlines:
            self._outlines |= self.facts(OUTLINE, [path])
        return self._outlines.get(path)

    def python(self, path: str) -> PythonFile | None:
        """A Python file's whole syntax tree. This is not cached between runs: keep it for a few files."""
        return self._parsed(path)

    def shared(self, analyse: Callable[["Tree"], Value]) -> Value:
        """`analyse(self)`, computed once however many rules ask for it."""
        if analyse not in self._shared:
            self._shared[analyse] = analyse(self)
        result: Value = self._shared[analyse]
        return result

    def skip(self, path: str | None, reason: str) -> None:
        """Say that the running rule could not check a file or, with no path, could not run at all."""
        self.skipped.append(Skipped(path, reason, self.running_rule))

    def fail(self, path: str | None, reason: str) -> None:
        """As `skip`, for work that broke off. If the running rule could have blocked, the gate fails."""
        self.skipped.append(Skipped(path, reason, self.running_rule, required=True))

    def _list(self, path: str, failure: Failure) -> None:
        rule = None if failure.of_file else self.running_rule
        self.skipped.append(Skipped(path, failure.reason, rule, required=failure.unfinished))

    def _parse(self, path: str) -> PythonFile | None:
        # An outline proves that a worker survived parsing these bytes.
        if self.outline(path) is None or (source := self.source(path)) is None:
            return None
        file = parse_python(source)
        file.path = path
        return file


class Change:
    """`base` is the merge base. `date` is the head commit's, or today's for uncommitted work."""

    def __init__(self, base: Tree, head: Tree, files: Sequence[FileDiff], date: date) -> None:
        self.base = base
        self.head = head
        self.files = files
        self.date = date
        self.by_path = {diff.path: diff for diff in files if diff.path}
        self.renames = {diff.old_path: diff.path for diff in files if diff.old_path and diff.path}
        base.change = head.change = self

    def adds(self, location: Location) -> bool:
        """Whether the change wrote any line of a place at head."""
        diff = self.by_path.get(location.path)
        return diff is not None and diff.adds(location.line, location.end_line)
