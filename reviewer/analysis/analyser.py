"""Facts about many files: from memory, else from the cache, else from workers."""

import posixpath
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import msgspec

from reviewer.analysis.cache import Cache
from reviewer.analysis.extraction import FAILURE_MARK, Failure, extract
from reviewer.analysis.facts import OUTLINE, Fact
from reviewer.analysis.workers import Lost, Workers
from reviewer.errors import UnreadableError
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import Source

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many items are finished and how many there are."""

_RESULTS_PER_WRITE = 2000


def no_progress(activity: str, done: int, total: int) -> None:
    """Show nothing."""


class Analyser:
    """One for a whole run, so that base and head share what they have in common."""

    def __init__(self, cache: Cache, progress: Progress = no_progress) -> None:
        self.cache = cache
        self.progress = progress
        # Parsing is the cost, so whenever a Python file is parsed these facts are taken as well.
        self.companions: list[Fact[Any]] = []
        # For work that goes on in the background, which must end with the run however the run ends.
        self.resources = ExitStack()
        self._sources: dict[tuple[str, str], Source] = {}
        self._known: dict[str, Any] = {}
        self._workers = Workers(extract)
        self._lock = threading.RLock()

    def close(self) -> None:
        """Stop the workers and close the cache."""
        self.resources.close()
        self._workers.close()
        self.cache.close()

    def source(self, snapshot: Snapshot, path: str) -> Source:
        """A file's text, read once for all the trees in which git knows it to be the same. Raises UnreadableError."""
        if not (blob := snapshot.entries[path].blob):
            return Source(snapshot.read(path), path)
        if (blob, path) not in self._sources:
            self._sources[blob, path] = Source(snapshot.read(path), path)
        return self._sources[blob, path]

    def facts(self, facts: Sequence[Fact[Any]], snapshot: Snapshot, paths: Iterable[str]) -> dict[str, list[Any]]:
        """For each path, the value or Failure of each fact."""
        contents: dict[str, str] = {}
        results: dict[str, list[Any]] = {}
        for path in paths:
            try:
                # The suffix picks the parser and the encoding rules.
                contents[path] = snapshot.blob(path) + posixpath.splitext(path)[1]
            except UnreadableError as error:
                results[path] = [Failure(error.reason)] * len(facts)
        with self._lock:
            self._load(facts, contents.values())
            missing = {content: path for path, content in contents.items() if self._lacks(facts, content)}
            if missing:
                self._compute(facts, snapshot, missing)
        return results | {
            path: [self._known[content + fact.key] for fact in facts] for path, content in contents.items()
        }

    def _lacks(self, facts: Sequence[Fact[Any]], content: str) -> list[Fact[Any]]:
        return [fact for fact in facts if content + fact.key not in self._known]

    def _load(self, facts: Sequence[Fact[Any]], contents: Iterable[str]) -> None:
        wanted = {content + fact.key: fact for content in contents for fact in self._lacks(facts, content)}
        for key, encoded in self.cache.get_many(wanted).items():
            self._known[key] = _decode(wanted[key], encoded)

    def _compute(self, facts: Sequence[Fact[Any]], snapshot: Snapshot, missing: dict[str, str]) -> None:
        if any(fact.python for fact in facts):
            facts = list(dict.fromkeys([*facts, OUTLINE, *self.companions]))
            self._load(facts, missing)
        fresh: dict[str, bytes] = {}
        try:
            results = self._workers.run(self._tasks(facts, snapshot, missing))
            for done, ((content, lacking), result) in enumerate(results, 1):
                encodings = (
                    [Failure(result.reason, passing=True).encode()] * len(lacking)
                    if isinstance(result, Lost)
                    else result
                )
                for fact, encoded in zip(lacking, encodings, strict=True):
                    value = self._known[content + fact.key] = _decode(fact, encoded)
                    if not (isinstance(value, Failure) and value.passing):
                        fresh[content + fact.key] = encoded
                if len(fresh) >= _RESULTS_PER_WRITE:
                    self.cache.put_many(fresh)
                    fresh.clear()
                self.progress("Reading files", done, len(missing))
        finally:
            self.cache.put_many(fresh)

    def _tasks(
        self, facts: Sequence[Fact[Any]], snapshot: Snapshot, missing: dict[str, str]
    ) -> Iterator[tuple[tuple[str, list[Fact[Any]]], tuple[Any, ...]]]:
        for content, path in missing.items():
            lacking = self._lacks(facts, content)
            try:
                yield (content, lacking), (snapshot.read(path), f"file{posixpath.splitext(path)[1]}", lacking)
            except UnreadableError as error:
                self._known.update({content + fact.key: Failure(error.reason) for fact in lacking})


def _decode(fact: Fact[Any], encoded: bytes) -> Any:
    if encoded.startswith(FAILURE_MARK):
        return msgspec.json.decode(encoded[1:], type=Failure)
    try:
        return fact.decoder.decode(encoded)
    except (msgspec.DecodeError, RecursionError) as error:
        return Failure(f"the check gave a result of the wrong shape ({error})", of_file=False)
