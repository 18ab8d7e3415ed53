"""Work on one review in a second process, which starts with all that this one has read so far."""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeVar

from reviewer.core.findings import Skipped
from reviewer.engine.review import Review
from reviewer.facts.workers import START_METHOD, usable_cores
from reviewer.repo.snapshot import Snapshot
from reviewer.tree import PYTHON

Value = TypeVar("Value")

# A smaller tree is done sooner than a second set of workers is started.
_FEWEST_FILES = 40
_SECONDS_TO_UNWIND = 5


class _Done(NamedTuple):
    """A result, and what the work left behind on each of the review's trees and snapshots."""

    value: Any
    skipped: list[list[Skipped]]
    hashed: list[dict[str, str]]
    unavailable: list[dict[str, str]]
    unfinished: list[dict[str, str]]


def has_a_second_lane(review: Review) -> bool:
    """A fork copies no other thread, so a lock that one holds would never be released."""
    can_fork = START_METHOD == "fork" and threading.active_count() == 1
    has_a_core = usable_cores() > 1 and review.analyser.has_the_cores
    return can_fork and has_a_core and len(review.head.paths(*PYTHON)) >= _FEWEST_FILES


@contextmanager
def beside(review: Review, work: Callable[[], Value]) -> Iterator[Callable[[], Value]]:
    """Start the work, and give a way to wait for its result. If it fails in any way, it is done again here."""
    review.analyser.save()
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_carry_out, args=(review, work, ours, theirs))
    with closing(ours):
        with closing(theirs):
            try:
                process.start()
            except OSError:
                yield work
                return
        try:
            yield partial(_result, review, work, ours)
        finally:
            process.terminate()
            process.join(_SECONDS_TO_UNWIND)
            process.kill()
            process.join()


def _carry_out(review: Review, work: Callable[[], object], theirs: Connection, ours: Connection) -> None:
    theirs.close()
    analyser, snapshots = review.analyser, review.snapshots
    # Whatever goes wrong happens again in the first process, which knows how to say so.
    with suppress(BaseException):
        analyser.part_from_parent()
        for tree in review.trees:
            tree.skipped = []
        with closing(analyser):
            value = work()
        ours.send(
            _Done(
                value,
                [tree.skipped for tree in review.trees],
                [one.hashed for one in snapshots],
                [one.unavailable for one in snapshots],
                [analyser.unfinished[one] for one in snapshots],
            )
        )


def _result(review: Review, work: Callable[[], Value], connection: Connection) -> Value:
    try:
        done: _Done = connection.recv()
    except (EOFError, OSError):
        return work()
    # A file on disk that was edited meanwhile would have been read in two states.
    if not all(map(Snapshot.still_holds, review.snapshots, done.hashed)):
        return work()
    for tree, skipped in zip(review.trees, done.skipped, strict=True):
        tree.skipped += skipped
    for snapshot, unavailable, unfinished in zip(review.snapshots, done.unavailable, done.unfinished, strict=True):
        snapshot.unavailable |= unavailable
        review.analyser.unfinished[snapshot] |= unfinished
    value: Value = done.value
    return value
