"""A copy of this process that does some work, and is stopped however the caller ends."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection

from reviewer.facts.workers import START_METHOD, usable_cores

_SECONDS_TO_UNWIND = 5


def spare_cores() -> int:
    """How many copies are worth making. A fork copies no other thread, so a lock that one holds would stay held."""
    return usable_cores() - 1 if START_METHOD == "fork" and threading.active_count() == 1 else 0


@contextmanager
def forked(work: Callable[[], object]) -> Iterator[Connection]:
    """The connection yields the work's result. If the work fails in any way, or cannot start, it ends with none."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_carry_out, args=(work, ours, theirs))
    with closing(ours):
        try:
            with closing(theirs), suppress(OSError):
                process.start()
            yield ours
        finally:
            if process.pid:
                process.terminate()
                process.join(_SECONDS_TO_UNWIND)
                process.kill()
                process.join()


def _carry_out(work: Callable[[], object], parents: Connection, own: Connection) -> None:
    parents.close()
    try:
        own.send(work())
    finally:
        # Whatever went wrong happens again in the first process, which knows how to say so.
        os._exit(0)
