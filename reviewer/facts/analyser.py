"""Facts about many files: from memory, else from the cache, else from workers."""

import gc
import pickle
import posixpath
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import msgspec

from reviewer.core import limits
from reviewer.core.errors import UnreadableError
from reviewer.facts.cache import Cache
from reviewer.facts.companions import Companions
from reviewer.facts.extraction import FAILURE_MARK, Failure, extract_each
from reviewer.facts.fact import Fact
from reviewer.facts.workers import Lost, Workers
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.python.shortcuts import take_shortcuts
from reviewer.syntax.source import Source

Value = TypeVar("Value")

Progress = Callable[[str, int, int], None]
"""Told what is being done, how many items are finished and how many there are."""

_RESULTS_PER_WRITE = 2000
# The trees of a larger batch would only push each other out of a worker's memory.
_MOST_FILES_KEPT = 150
# Most facts about text take less time than a message to a worker.
_FILES_PER_TASK = 16
_BYTES_PER_TASK = 60_000
_SETS_OF_FACTS_KEPT = 16
# About how many bytes of memory each byte takes, with its lines or as decoded objects.
_ROOM_FOR_TEXT, _ROOM_FOR_JSON = 2, 6


def no_progress(activity: str, done: int, total: int) -> None:
    """Show nothing."""


class Request(NamedTuple):
    """Some facts about one file."""

    snapshot: Snapshot
    path: str
    facts: Sequence[Fact[Any]]


class _Task(NamedTuple):
    """The same facts about some files, each with its content's id."""

    facts: Sequence[Fact[Any]]
    files: list[tuple[str, Request]]


class Analyser:
    """One for a whole run, so that base and head share what they have in common.

    Unless it `has_the_cores`, other runs go on beside it.
    """

    def __init__(self, cache: Cache, progress: Progress = no_progress, has_the_cores: bool = True) -> None:
        self.has_the_cores = has_the_cores
        self.cache = cache
        self.progress = progress
        self.companions = Companions()
        # Whether workers are likely to be asked again about a file that they have parsed.
        self.keeps_trees = True
        # For work that goes on in the background, which must end with the run however the run ends.
        self.resources = ExitStack()
        # Why work that any rule may depend on broke off, by snapshot and path.
        self.unfinished: defaultdict[Snapshot, dict[str, str]] = defaultdict(dict)
        self._sources: dict[tuple[str | Snapshot, str], Source] = {}
        # By a fact's key, and then by content. Most companions are never asked for, so they stay encoded until then.
        self._known: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self._encoded: dict[str, bytes] = {}
        self._unsaved: dict[str, bytes] = {}
        self._is_all_cached = True
        # The memory that texts and facts have taken since they were last forgotten.
        self._held_bytes = 0
        self._shared: dict[object, Any] = {}
        # Freeing what belongs to a parent would close it.
        self._inherited: list[object] = []
        self._packed = lru_cache(_SETS_OF_FACTS_KEPT)(pickle.dumps)
        self._workers = Workers(extract_each)
        self._lock = threading.RLock()

    def close(self) -> None:
        """Stop the workers and close the cache."""
        self.resources.close()
        self._workers.close()
        self._save()
        self.cache.close()

    def part_from_parent(self) -> None:
        """After a fork: keep what is known, and leave the parent its workers, its connection and the terminal."""
        self._inherited += [self._workers, self.resources, self.cache]
        self._workers, self.resources = Workers(extract_each), ExitStack()
        self.cache, self.progress = self.cache.for_another_process(), no_progress

    def _save(self) -> None:
        self._is_all_cached &= self.cache.put_many(self._unsaved)
        self._unsaved.clear()

    def forget(self) -> None:
        """Let go of all that can be read again."""
        with self._lock:
            self._sources.clear()
            self._held_bytes = 0
            if self._is_all_cached:
                self._encoded = {key: one for key, one in self._encoded.items() if one.startswith(FAILURE_MARK)}
                for key, known in self._known.items():
                    self._known[key] = {content: one for content, one in known.items() if isinstance(one, Failure)}

    def shared(self, make: Callable[[], Value]) -> Value:
        """`make()`, made once for all the trees."""
        with self._lock:
            if make not in self._shared:
                self._shared[make] = make()
            result: Value = self._shared[make]
            return result

    def source(self, snapshot: Snapshot, path: str) -> Source:
        """A file's text, read once for all the trees in which git knows it to be the same. Raises UnreadableError."""
        key = snapshot.entries[path].blob or snapshot, path
        if (source := self._sources.get(key)) is None:
            self._make_room()
            source = self._sources[key] = Source(snapshot.read(path), path)
            self._held_bytes += len(source.text) * _ROOM_FOR_TEXT
        return source

    def _make_room(self) -> None:
        if self._held_bytes > limits.HELD_BYTES:
            self.forget()
            # Traces that were dropped are cycles, and hold on to their facts until they are collected.
            gc.collect()

    def facts(self, fact: Fact[Value], snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Value | Failure]:
        """One fact for each path, or why it cannot be had."""
        contents = {path: _content(snapshot, path) for path in paths}
        with self._lock:
            self._make_room()
            known = self._known[fact.key]
            if unknown := [path for path, one in contents.items() if isinstance(one, str) and one not in known]:
                self.answer([Request(snapshot, path, [fact]) for path in unknown])
        values = {path: known[content] if isinstance(content, str) else content for path, content in contents.items()}
        for path, value in values.items():
            if isinstance(value, Failure) and value.unfinished and (value.of_file or fact.is_shared):
                self.unfinished[snapshot][path] = value.reason
        return values

    def answer(self, requests: Sequence[Request]) -> list[list[Any]]:
        """The value or Failure of each fact of each request. Whatever is not known is computed in one batch."""
        contents = [_content(request.snapshot, request.path) for request in requests]
        readable = [pair for pair in zip(contents, requests, strict=True) if isinstance(pair[0], str)]
        with self._lock:
            if missing := self._missing(readable):
                self._compute(self._missing([(content, self._with_companions(one)) for content, one in missing]))
            return [
                [self._value(fact, content) if isinstance(content, str) else content for fact in request.facts]
                for content, request in zip(contents, requests, strict=True)
            ]

    def _value(self, fact: Fact[Any], content: str) -> Any:
        known = self._known[fact.key]
        if content not in known:
            known[content] = _decode(fact, encoded := self._encoded.pop(content + fact.key))
            self._held_bytes += len(encoded) * _ROOM_FOR_JSON
        return known[content]

    def _with_companions(self, request: Request) -> Request:
        if any(fact.needs_a_tree for fact in request.facts):
            companions = self.companions.of(request.snapshot, request.path)
        elif request.facts[0] not in (companions := self.companions.of_text.get(_suffix(request.path), ())):
            return request
        return request._replace(facts=list(dict.fromkeys([*request.facts, *companions])))

    def _lacks(self, facts: Sequence[Fact[Any]], content: str) -> list[Fact[Any]]:
        undecoded = (fact for fact in facts if content not in self._known[fact.key])
        return [fact for fact in undecoded if content + fact.key not in self._encoded]

    def _missing(self, requests: Sequence[tuple[Any, Request]]) -> list[tuple[str, Request]]:
        """Load what the cache has, and give the requests that are still open: one for each content."""
        if wanted := {content + fact.key for content, one in requests for fact in self._lacks(one.facts, content)}:
            self._encoded |= self.cache.get_many(wanted)
        missing: dict[str, Request] = {}
        for content, request in requests if wanted else ():
            if lacking := self._lacks(request.facts, content):
                earlier = missing[content].facts if content in missing else ()
                missing[content] = request._replace(facts=list(dict.fromkeys([*earlier, *lacking])))
        return list(missing.items())

    def _compute(self, missing: Sequence[tuple[str, Request]], files_per_task: int = _FILES_PER_TASK) -> None:
        if any(fact.python for _, request in missing[:1] for fact in request.facts):
            # Once here, and not again in each process that is forked from this one.
            take_shortcuts()
        done, suspects = 0, []
        for task, results in self._workers.run(self._tasks(missing, files_per_task), _parsed_content):
            if not isinstance(results, Lost):
                for (content, _), result in zip(task.files, results, strict=True):
                    self._keep(task.facts, content, result)
            elif len(task.files) > 1:
                suspects += task.files
            else:
                self._fail(task.facts, task.files[0][0], Failure(results.reason, unfinished=not results.too_deep))
            if len(self._unsaved) >= _RESULTS_PER_WRITE:
                self._save()
            self.progress("Reading files", done := done + len(task.files), len(missing))
        # Another process of this run may be about to ask.
        self._save()
        if suspects:
            self._compute(suspects, files_per_task=1)

    def _keep(self, facts: Sequence[Fact[Any]], content: str, result: Sequence[bytes]) -> None:
        for fact, encoded in zip(facts, result, strict=True):
            self._encoded[content + fact.key] = encoded
            if not (encoded.startswith(FAILURE_MARK) and _decode(fact, encoded).unfinished):
                self._unsaved[content + fact.key] = encoded

    def _tasks(
        self, missing: Sequence[tuple[str, Request]], files_per_task: int
    ) -> Iterator[tuple[_Task, tuple[Any, ...]]]:
        keep = self.keeps_trees and len(missing) <= _MOST_FILES_KEPT
        for facts, alike in groupby(missing, lambda one: one[1].facts):
            packed = self._packed(tuple(facts))
            most = 1 if any(fact.needs_a_tree for fact in facts) else files_per_task
            task, files, size = _Task(facts, []), [], 0
            for content, request in alike:
                try:
                    data = request.snapshot.read(request.path)
                except UnreadableError as error:
                    self._fail(facts, content, Failure(error.reason))
                    continue
                task.files.append((content, request))
                files.append((data, f"file{_suffix(request.path)}"))
                if len(files) == most or (size := size + len(data)) > _BYTES_PER_TASK:
                    yield task, (files, packed, keep)
                    task, files, size = _Task(facts, []), [], 0
            if files:
                yield task, (files, packed, keep)

    def _fail(self, facts: Sequence[Fact[Any]], content: str, failure: Failure) -> None:
        for fact in facts:
            self._known[fact.key][content] = failure


def _parsed_content(task: _Task) -> str | None:
    return task.files[0][0] if any(fact.needs_a_tree for fact in task.facts) else None


def _content(snapshot: Snapshot, path: str) -> str | Failure:
    try:
        # The suffix picks the parser and the encoding rules.
        return snapshot.blob(path) + _suffix(path)
    except UnreadableError as error:
        return Failure(error.reason)


@cache
def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def _decode(fact: Fact[Any], encoded: bytes) -> Any:
    if encoded.startswith(FAILURE_MARK):
        return msgspec.json.decode(encoded[1:], type=Failure)
    try:
        return fact.decoder.decode(encoded)
    except (msgspec.DecodeError, RecursionError) as error:
        return Failure(f"the check gave a result of the wrong shape ({error})", of_file=False, unfinished=True)
