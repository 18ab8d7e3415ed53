"""Ending on a signal by unwinding, so that scratch copies are removed and child processes stopped."""

import signal
import threading
from collections.abc import Callable

from reviewer.core.signals import ENDING_SIGNALS, Ended

_STATUS_BEFORE_SIGNALS = 128


def unwinding_on_signals(run: Callable[[], int]) -> int:
    """The status of `run` or, as shells give it, that of the signal which ended it."""
    received: list[int] = []

    def end(number: int, frame: object) -> None:
        received.append(number)
        # A runner that cancels a job sends a second signal, which must not cut the cleaning short.
        if len(received) == 1 or number == signal.SIGINT:
            raise Ended

    can_handle = threading.current_thread() is threading.main_thread()
    # What our parent ignores for us, as nohup does, stays ignored.
    heeded = [number for number in ENDING_SIGNALS if can_handle and signal.getsignal(number) != signal.SIG_IGN]
    earlier = {number: signal.signal(number, end) for number in heeded}
    try:
        status = run()
    except BaseException:
        # An import that is interrupted may raise an error of its own in place of ours.
        if not received:
            raise
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    # The model's step gives way to a signal, so a run can get one and still come to its end.
    return _STATUS_BEFORE_SIGNALS + received[0] if received else status
