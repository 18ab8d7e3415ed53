"""Where the program starts. It imports nothing until the reviewed tree is off the import path."""

import gc
import sys

from reviewer.cli.isolation import shut_out_reviewed_tree

_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 3_000_000


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        words = sys.argv[1:] if arguments is None else list(arguments)
        shut_out_reviewed_tree(words)
        from reviewer.cli.signals import unwinding_on_signals

        return unwinding_on_signals(lambda: _load_and_run(words))
    except KeyboardInterrupt:
        return _INTERRUPTED


def _load_and_run(arguments: list[str]) -> int:
    # Imports and a run build many long-lived objects and few cycles, so frequent collection is wasted.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from reviewer.cli.commands import run_command

    return run_command(arguments)
