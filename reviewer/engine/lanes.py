"""Work on one review in a second process, which starts with all that this one has read so far."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeVar

from reviewer.core.findings import Skipped
from reviewer.engine.forks import forked, spare_cores
from reviewer.engine.review import Review
from reviewer.repo.snapshot import Snapshot
from reviewer.tree import PYTHON

Value = TypeVar("Value")

# A smaller tree is done sooner than a second set of workers is started.
_FEWEST_FILES = 40


class _Done(NamedTuple):
    """A result, and what the work left behind on each of the review's trees and snapshots."""

    value: Any
    skipped: list[list[Skipped]]
    hashed: list[dict[str, str]]
    unavailable: list[dict[str, str]]
    unfinished: list[dict[str, str]]


def has_a_second_lane(review: Review) -> bool:
    """Whether one is possible, and worth its cost."""
    return spare_cores() > 0 and review.analyser.has_the_cores and len(review.head.paths(*PYTHON)) >= _FEWEST_FILES


@contextmanager
def beside(review: Review, work: Callable[[], Value]) -> Iterator[Callable[[], Value]]:
    """Start the work, and give a way to wait for its result. If it fails in any way, it is done again here."""
    with forked(partial(_apart, review, work)) as connection:
        yield partial(_result, review, work, connection)


def _apart(review: Review, work: Callable[[], object]) -> _Done:
    analyser, snapshots = review.analyser, review.snapshots
    analyser.part_from_parent()
    for tree in review.trees:
        tree.skipped = []
    with closing(analyser):
        value = work()
    return _Done(
        value,
        [tree.skipped for tree in review.trees],
        [one.hashed for one in snapshots],
        [one.unavailable for one in snapshots],
        [analyser.unfinished[one] for one in snapshots],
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
