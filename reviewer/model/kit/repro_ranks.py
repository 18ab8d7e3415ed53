"""Running a function as several ranks on the CPU, so that a hang or a wrong split is seen."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any

_SECONDS_TO_START = 30


def ranks(function: Callable[[int], Any], count: int = 2, seconds: float = 10) -> list[Any]:
    """What `function(rank)` returns in each process of a gloo group. Raises AssertionError if one hangs or fails."""
    distributed = import_module("torch.distributed")
    context, store = multiprocessing.get_context("fork"), f"file://{tempfile.mkdtemp()}/store"

    def work(rank: int, parent: Connection) -> None:
        os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE=str(count), LOCAL_WORLD_SIZE=str(count))
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=count)
        watchdog = threading.Timer(seconds, lambda: parent.send((f"hangs at\n{_where()}", b"")))
        watchdog.start()
        try:
            outcome = "", pickle.dumps(function(rank))
        except BaseException:
            outcome = f"fails:\n{traceback.format_exc()}", b""
        watchdog.cancel()
        parent.send(outcome)
        # A rank that left would turn its peer's wait into a lost connection, which no real job sees.
        threading.Event().wait()

    pipes = [context.Pipe(duplex=False) for _ in range(count)]
    processes = [context.Process(target=work, args=(rank, pipes[rank][1]), daemon=True) for rank in range(count)]
    for process in processes:
        process.start()
    deadline, outcomes = time.monotonic() + _SECONDS_TO_START + seconds, []
    for rank, process in enumerate(processes):
        reader = pipes[rank][0]
        wait([reader, process.sentinel], max(deadline - time.monotonic(), 0))
        outcomes.append(reader.recv() if reader.poll() else ("gave no answer", b""))
    for process in processes:
        process.kill()
    if any(fault for fault, _ in outcomes):
        raise AssertionError("\n".join(f"rank {n} {fault or 'returned'}" for n, (fault, _) in enumerate(outcomes)))
    return [pickle.loads(result) for _, result in outcomes]


def _where() -> str:
    frames = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
    entry = max(n for n, frame in enumerate(frames) if frame.filename == __file__ and frame.name == "work")
    own = [frame for frame in frames[entry:] if frame.filename.startswith("/repo/")]
    return "".join(traceback.format_list(own)).rstrip()
