"""A progress bar on a terminal's standard error, shown only once the work has proved slow."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_BAR = 0.7
_SECONDS_BETWEEN_DRAWS = 0.1


class ProgressBar:
    """It draws only when told to: a refreshing thread would be running while workers are forked."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._next_draw = time.monotonic() + _SECONDS_BEFORE_BAR if sys.stderr.isatty() else float("inf")

    def draw(self, activity: str, done: int, total: int) -> None:
        """Show how far an activity has come."""
        if time.monotonic() < self._next_draw:
            return
        self._next_draw = time.monotonic() + _SECONDS_BETWEEN_DRAWS
        bar = self._bar = self._bar or _started_bar()
        bar.update(bar.task_ids[0], description=activity, completed=done, total=total, refresh=True)

    def close(self) -> None:
        """Remove the bar for good."""
        self._next_draw = float("inf")
        if self._bar:
            self._bar.stop()
            self._bar = None


def _started_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar
