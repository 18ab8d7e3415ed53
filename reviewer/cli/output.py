"""Showing progress and delivering the report."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from reviewer.analysis.analyser import Progress, no_progress
from reviewer.cli.options import Invocation
from reviewer.findings import Report
from reviewer.report.formats import render
from reviewer.review import Review

_SECONDS_BEFORE_BAR = 0.7
_SECONDS_BETWEEN_DRAWS = 0.1


def deliver(report: Report, review: Review, invocation: Invocation) -> int:
    """Write the report where it was asked for, and return the exit status."""
    if invocation.output:
        invocation.output.write_bytes(render(invocation.format_name, report, review).encode(errors="backslashreplace"))
    elif invocation.format_name == "text":
        from rich.console import Console

        from reviewer.report.text import show

        show(report, review, Console())
    else:
        sys.stdout.buffer.write(render(invocation.format_name, report, review).encode(errors="backslashreplace"))
    return 0 if report.gate.passed else 1


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal's standard error, shown only once the work has proved slow."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    import rich.console
    import rich.progress

    # A refreshing thread would be running while workers are forked.
    bar = rich.progress.Progress(
        console=rich.console.Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    task = bar.add_task("")
    next_draw = time.monotonic() + _SECONDS_BEFORE_BAR

    def draw(activity: str, done: int, total: int) -> None:
        nonlocal next_draw
        if time.monotonic() >= next_draw:
            next_draw = time.monotonic() + _SECONDS_BETWEEN_DRAWS
            bar.update(task, description=activity, completed=done, total=total)
            bar.start()
            bar.refresh()

    try:
        yield draw
    finally:
        if bar.live.is_started:
            bar.stop()
