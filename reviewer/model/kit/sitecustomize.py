"""Notes each file of the repository that is run. Python imports this first, in a script's child processes too."""

from __future__ import annotations

import os
import sys

_ROOT = "/repo/"


def note(kind: str, text: str) -> None:
    """Add a line to the record, which is read once the script has ended."""
    record = os.open("/record", os.O_WRONLY | os.O_APPEND)
    os.write(record, os.fsencode(f"{kind} {text}\n"))
    os.close(record)


def _watch(event: str, arguments: tuple[object, ...]) -> None:
    if event == "exec":
        path = os.path.realpath(getattr(arguments[0], "co_filename", "/"))
        if path.startswith(_ROOT):
            note("ran", path[len(_ROOT) :])


if __name__ == "sitecustomize":
    sys.addaudithook(_watch)
