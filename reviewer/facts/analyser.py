"""Facts about many files: from memory, else from the cache, else from workers."""

import posixpath
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

import msgspec

from reviewer.core.errors import UnreadableError
from reviewer.facts.cache import Cache
from reviewer.facts.extraction import FAILURE_MARK, Failure, extract
from reviewer.facts.fact import OUTLINE, Fact
from reviewer.facts.workers import Lost, Workers
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import Source

Value = TypeVar("Value")

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many items are finished and how many there are."""

_RESULTS_PER_WRITE = 2000


def no_progress(activity: str, done: int, total: int) -> None:
    """Show nothing."""


class Request(NamedTuple):
    """Some facts about one file."""

    snapshot: Snapshot
    path: str
    facts: Sequence[Fact[Any]]


class Analyser:
    """One for a whole run, so that base and head share what they have in common."""

    def __init__(self, cache: Cache, progress: Progress = no_progress) -> None:
        self.cache = cache
        self.progress = progress
        # Parsing is the cost, so whenever a Python file is parsed these facts are taken as well.
        self.companions: list[Fact[Any]] = []
        self.companions_in_tests: list[Fact[Any]] = []
        # For work that goes on in the background, which must end with the run however the run ends.
        self.resources = ExitStack()
        # Why work that any rule may depend on broke off, by snapshot and path.
        self.unfinished: defaultdict[Snapshot, dict[str, str]] = defaultdict(dict)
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

    def facts(self, fact: Fact[Value], snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Value | Failure]:
        """One fact for each path, or why it cannot be had."""
        requests = [Request(snapshot, path, [fact]) for path in paths]
        values = {request.path: value for request, (value,) in zip(requests, self.answer(requests), strict=True)}
        for path, value in values.items():
            if isinstance(value, Failure) and value.unfinished and (value.of_file or fact.is_shared):
                self.unfinished[snapshot][path] = value.reason
        return values

    def answer(self, requests: Sequence[Request]) -> list[list[Any]]:
        """The value or Failure of each fact of each request. Whatever is not known is computed in one batch."""
        contents = list(map(_content, requests))
        readable = [pair for pair in zip(contents, requests, strict=True) if isinstance(pair[0], str)]
        with self._lock:
            if missing := self._missing(readable):
                self._compute(self._missing([(content, self._with_companions(one)) for content, one in missing]))
        return [
            [self._known[content + fact.key] if isinstance(content, str) else content for fact in request.facts]
            for content, request in zip(contents, requests, strict=True)
        ]

    def _with_companions(self, request: Request) -> Request:
        if not any(fact.python for fact in request.facts):
            return request
        companions = self.companions_in_tests if is_test(request.path) else self.companions
        return request._replace(facts=list(dict.fromkeys([*request.facts, OUTLINE, *companions])))

    def _lacks(self, facts: Sequence[Fact[Any]], content: str) -> list[Fact[Any]]:
        return [fact for fact in facts if content + fact.key not in self._known]

    def _missing(self, requests: Sequence[tuple[Any, Request]]) -> list[tuple[str, Request]]:
        """Load what the cache has, and give the requests that are still open: one for each content."""
        wanted = {content + fact.key: fact for content, one in requests for fact in self._lacks(one.facts, content)}
        for key, encoded in self.cache.get_many(wanted).items() if wanted else ():
            self._known[key] = _decode(wanted[key], encoded)
        missing: dict[str, Request] = {}
        for content, request in requests if wanted else ():
            if lacking := self._lacks(request.facts, content):
                earlier = missing[content].facts if content in missing else ()
                missing[content] = request._replace(facts=list(dict.fromkeys([*earlier, *lacking])))
        return list(missing.items())

    def _compute(self, missing: Sequence[tuple[str, Request]]) -> None:
        fresh: dict[str, bytes] = {}
        try:
            results = self._workers.run(self._tasks(missing))
            for done, ((content, lacking), result) in enumerate(results, 1):
                if isinstance(result, Lost):
                    failure = Failure(result.reason, unfinished=not result.too_deep)
                    self._known.update({content + fact.key: failure for fact in lacking})
                else:
                    for fact, encoded in zip(lacking, result, strict=True):
                        value = self._known[content + fact.key] = _decode(fact, encoded)
                        if not (isinstance(value, Failure) and value.unfinished):
                            fresh[content + fact.key] = encoded
                if len(fresh) >= _RESULTS_PER_WRITE:
                    self.cache.put_many(fresh)
                    fresh.clear()
                self.progress("Reading files", done, len(missing))
        finally:
            self.cache.put_many(fresh)

    def _tasks(
        self, missing: Sequence[tuple[str, Request]]
    ) -> Iterator[tuple[tuple[str, Sequence[Fact[Any]]], tuple[Any, ...]]]:
        for content, (snapshot, path, facts) in missing:
            try:
                yield (content, facts), (snapshot.read(path), f"file{posixpath.splitext(path)[1]}", facts)
            except UnreadableError as error:
                self._known.update({content + fact.key: Failure(error.reason) for fact in facts})


def _content(request: Request) -> str | Failure:
    try:
        # The suffix picks the parser and the encoding rules.
        return request.snapshot.blob(request.path) + posixpath.splitext(request.path)[1]
    except UnreadableError as error:
        return Failure(error.reason)


def _decode(fact: Fact[Any], encoded: bytes) -> Any:
    if encoded.startswith(FAILURE_MARK):
        return msgspec.json.decode(encoded[1:], type=Failure)
    try:
        return fact.decoder.decode(encoded)
    except (msgspec.DecodeError, RecursionError) as error:
        return Failure(f"the check gave a result of the wrong shape ({error})", of_file=False, unfinished=True)
