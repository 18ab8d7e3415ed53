"""What a worker does with one file."""

import gc
import pickle
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from reviewer.core import limits
from reviewer.core.errors import UnreadableError
from reviewer.facts.fact import Fact
from reviewer.facts.workers import usable_cores
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.parsing import parse_python
from reviewer.syntax.source import Source

FAILURE_MARK = b"!"

_MOST_OBJECTS_LEFT = 400_000


class Failure(msgspec.Struct, frozen=True):
    """Why a fact is missing. `of_file` means that no fact can be had.

    `unfinished` means that the work broke off, so this is no answer about the file, and is never cached.
    """

    reason: str
    of_file: bool = True
    syntax_line: int | None = None
    unfinished: bool = False

    def encode(self) -> bytes:
        """The cached form, which no JSON value can be mistaken for."""
        return FAILURE_MARK + msgspec.json.encode(self)


class _Trees:
    """The trees that this worker used last, so that a fact that is asked for later costs no second parse."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, bytes], PythonFile] = {}
        self._room = limits.KEPT_SOURCE_BYTES // usable_cores()
        self._dropped = self._left_by_text = 0

    def parse(self, source: Source, data: bytes, keep: bool) -> PythonFile:
        """A file's tree, which is good until the next call."""
        key = source.path, data
        if (file := self._kept.pop(key, None)) is None:
            self._shrink_to(self._room - len(data) if keep else 0)
            file = parse_python(source)
        self._kept[key] = file
        return file

    def _shrink_to(self, size: int) -> None:
        while self._kept and sum(len(data) for _, data in self._kept) > size:
            oldest = next(iter(self._kept))
            # What rules keep on a file refers back to it, and a tree is far cheaper to free than to collect.
            vars(self._kept.pop(oldest)).clear()
            self._dropped += len(oldest[1])
        # A collection goes through every kept tree, and only a third of a dropped one is left for it.
        if not self._kept or self._dropped > 3 * self._room:
            gc.collect()
            self._dropped = 0

    def note_text(self, objects: int) -> None:
        """Collect what the facts about text have left, once there is much of it."""
        self._left_by_text += objects
        if self._left_by_text > _MOST_OBJECTS_LEFT:
            gc.collect(0)
            self._left_by_text = 0


_TREES = _Trees()
_unpacked = lru_cache(16)(pickle.loads)


def extract_each(files: Sequence[tuple[bytes, str]], facts: bytes, keep: bool) -> list[list[bytes]]:
    """For each file's bytes and name, the JSON or the failure of each of some pickled facts.

    A file is parsed once, and one fact's crash does not cost the others. With `keep`, the trees of earlier files are
    kept as far as there is room.
    """
    return [_extract(data, file_name, _unpacked(facts), keep) for data, file_name in files]


def _extract(data: bytes, file_name: str, facts: Sequence[Fact[Any]], keep: bool) -> list[bytes]:
    objects = gc.get_count()[0]
    try:
        source = Source(data, file_name)
        file = _TREES.parse(source, data, keep) if any(fact.needs_a_tree for fact in facts) else None
    except Exception as error:
        return [_failure(error, of_file=True)] * len(facts)
    source.path = ""
    results = []
    for fact in facts:
        options = () if fact.options is None else (fact.options,)
        try:
            subject = (file or (fact.excerpt and fact.excerpt(source))) if fact.python else source
            results.append(msgspec.json.encode(fact.extract(subject, *options)))
        except Exception as error:
            results.append(_failure(error, of_file=False))
    if file is None:
        _TREES.note_text(gc.get_count()[0] - objects)
    return results


def _failure(error: Exception, of_file: bool) -> bytes:
    match error:
        case UnreadableError():
            return Failure(error.reason, of_file, error.syntax_line).encode()
        case RecursionError():
            return Failure("it is nested too deeply", of_file).encode()
        case MemoryError():
            return Failure("it needs more memory than one file may use", of_file, unfinished=True).encode()
    return Failure(crash_reason(error), of_file, unfinished=True).encode()


def crash_reason(error: BaseException) -> str:
    """One line on an exception that is our fault, or a custom rule's."""
    detail = str(error).partition("\n")[0][:200].encode(errors="replace").decode()
    return f"the check crashed ({type(error).__name__}: {detail})"
