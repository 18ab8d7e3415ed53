"""Worker processes that survive a parser's crash and name the file that caused it.

The standard pools cannot say which task killed a worker, nor stop one that runs too long.
"""

import contextlib
import faulthandler
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from reviewer.core import limits

Label = TypeVar("Label")

# Forking skips the imports, but only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

_MOST_WORKERS = 8
# So little work is done sooner than a second process is started.
_BYTES_FOR_ONE_WORKER = 30_000
# How a process ends whose stack has overflowed: by a signal, or with Windows' own status.
_STACK_OVERFLOW = (-signal.SIGSEGV, -getattr(signal, "SIGBUS", signal.SIGSEGV), 0xC00000FD)
_SECONDS_TO_EXIT = 5


class Lost(NamedTuple):
    """A task whose worker crashed or ran out of time. `too_deep` means that its input is to blame."""

    reason: str
    too_deep: bool = False


class _Worker:
    def __init__(self, work: Callable[..., Any]) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, work), daemon=True)
        with _signals_held(), contextlib.nullcontext() if START_METHOD == "fork" else _away_from_the_tree():
            self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


class Workers:
    """A pool that calls `work`. Processes start when first needed and last until `close`."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self._work = work
        self._sent = 0
        self._idle: list[_Worker] = []
        self._homes: dict[str | None, _Worker] = {}

    def run(
        self, tasks: Iterable[tuple[Label, tuple[Any, ...]]], topic_of: Callable[[Label], str | None] = lambda _: None
    ) -> Iterator[tuple[Label, Any]]:
        """Yield each task's label with `work(*arguments)`, or with Lost, as results arrive.

        A task with a topic goes to the worker that last had it, which may have kept something of use.
        """
        pending = iter(tasks)
        busy: dict[_Worker, tuple[Label, float]] = {}
        cores = usable_cores()
        task = next(pending, None)
        try:
            while task or busy:
                while (
                    task
                    and len(busy) < (cores if self._sent > _BYTES_FOR_ONE_WORKER else 1)
                    and self._homes.get(topic := topic_of(task[0])) not in busy
                ):
                    worker = self._take(topic)
                    busy[worker] = task[0], time.monotonic() + limits.SECONDS_PER_FILE
                    message = pickle.dumps(task[1])
                    self._sent += len(message)
                    with contextlib.suppress(OSError):
                        worker.connection.send_bytes(message)
                    task = next(pending, None)
                patience = min(deadline for _, deadline in busy.values()) - time.monotonic()
                ready = wait([worker.connection for worker in busy], max(patience, 0))
                for worker, (label, deadline) in list(busy.items()):
                    if worker.connection in ready or time.monotonic() >= deadline:
                        result = _collect(worker)
                        del busy[worker]
                        if not isinstance(result, Lost):
                            self._idle.append(worker)
                        yield label, result
        finally:
            for worker in busy:
                worker.stop()

    def _take(self, topic: str | None) -> _Worker:
        if (worker := self._homes.get(topic)) and worker in self._idle:
            self._idle.remove(worker)
        else:
            worker = self._idle.pop(0) if self._idle else _Worker(self._work)
        if topic:
            self._homes[topic] = worker
        return worker

    def close(self) -> None:
        """Stop every process."""
        while self._idle:
            self._idle.pop().stop()
        # A process keeps two pipes open for as long as anything refers to it.
        self._homes.clear()


@contextlib.contextmanager
def _away_from_the_tree() -> Iterator[None]:
    """A new interpreter imports from its current folder and from PYTHONPATH before it is given our import path."""
    python_path = os.environ.pop("PYTHONPATH", None)
    try:
        with contextlib.chdir(Path(os.__file__).parent):
            yield
    finally:
        if python_path is not None:
            os.environ["PYTHONPATH"] = python_path


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """A worker inherits the mask, so Ctrl-C cannot reach it before it is ready to ignore that."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _collect(worker: _Worker) -> Any:
    try:
        if worker.connection.poll():
            return worker.connection.recv()
        lost = Lost(f"it took longer than the limit of {limits.SECONDS_PER_FILE} seconds")
    except (EOFError, OSError):
        worker.process.join(_SECONDS_TO_EXIT)
        if (status := worker.process.exitcode) in _STACK_OVERFLOW:
            lost = Lost("it crashed the parser: it is nested too deeply", too_deep=True)
        else:
            lost = Lost(f"it crashed the parser, or the worker ran out of memory or was stopped (status {status})")
    worker.stop()
    return lost


def usable_cores() -> int:
    """How many workers run at once."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def _serve(connection: Connection, work: Callable[..., Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A crash is reported by the parent; the parser's own last words would only confuse.
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)
    parent = multiprocessing.parent_process()
    assert parent
    if sys.platform == "linux":
        _close_inherited_files(keep=(connection.fileno(), parent.sentinel))
        _limit_memory()
    # Collecting while a tree of a million objects is being built more than doubles the parse time.
    # So the work collects for itself, between files.
    gc.disable()
    gc.freeze()
    with contextlib.suppress(EOFError, OSError):
        while parent.sentinel not in wait([connection, parent.sentinel]):
            connection.send(work(*connection.recv()))


def _close_inherited_files(keep: tuple[int, ...]) -> None:
    """A pipe that another thread was opening at the fork would otherwise never reach its end."""
    for entry in Path("/proc/self/fd").glob("*"):
        if int(entry.name) not in (0, 1, 2, *keep):
            with contextlib.suppress(OSError):
                os.close(int(entry.name))


def _limit_memory() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(OSError, ValueError):
        inherited = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (inherited + limits.WORKER_MEMORY_BYTES,) * 2)
