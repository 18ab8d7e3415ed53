"""Adding our hook to a `prek.toml`, as one insertion that leaves every byte of it in place."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from reviewer.cli.adoption.pre_commit import has_hook
from reviewer.core.errors import UnreadableError
from reviewer.syntax.source import Source

PREK_CONFIG = "prek.toml"

_ARRAY_OPENING = re.compile(r"""^[ \t]*["']?repos["']?[ \t]*=[ \t]*\[""", re.MULTILINE)


def with_prek_hook(data: bytes, entry: str) -> bytes | None:
    """The config with `entry` among its `repos`, or None if it has our hook. Raises UnreadableError.

    `entry` is a `[[repos]]` table with one line for each key.
    """
    source = Source(data)
    config = _loaded(source.text)
    if config is None:
        raise UnreadableError("it is not valid TOML")
    if not isinstance(repos := config.get("repos", []), list):
        raise UnreadableError("it is not a prek config")
    if any(map(has_hook, repos)):
        return None
    ours = tomllib.loads(entry)["repos"]
    wanted = [config | {"repos": order} for order in (repos + ours, ours + repos)]
    for edited in _insertions(source.text, entry):
        if _loaded(edited) in wanted and source.encode(source.text) == data:
            return source.encode(edited)
    raise UnreadableError("its `repos` cannot be added to without rewriting it")


def _insertions(text: str, entry: str) -> Iterator[str]:
    """As a last table or, since none may follow a written-out array, as that array's first item."""
    newline = "\r\n" if "\r\n" in text else "\n"
    gap = "\n" if text.endswith("\n") else "\n\n" if text else ""
    yield text + (gap + entry).replace("\n", newline)
    item = ", ".join(entry.splitlines()[1:])
    for opening in _ARRAY_OPENING.finditer(text):
        yield f"{text[: opening.end()]}{newline}    {{ {item} }},{text[opening.end() :]}"


def _loaded(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return None
