"""The entries of a ruff config that our ruff accepts. One from another version makes it refuse the whole file."""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from reviewer.facts.cache import Cache
from reviewer.facts.versions import code_version
from reviewer.tools.programs import CrashError, ToolError, digest, run, version_of

Table = dict[str, Any]

# Ruff would search the disk for these, and they are plain lists of folders in every version.
FOLDER_KEYS = ("src", "namespace-packages")
_ON_EMPTY_INPUT = ("check", "--config=ruff.toml", "--no-cache", "--exit-zero", "-")


def accepted(table: Table, cache: Cache) -> Table:
    """A config without the keys, values and selectors that ruff refuses. Raises ToolError."""
    asked = {key: value for key, value in table.items() if key not in FOLDER_KEYS}
    key = digest(code_version(__name__), version_of("ruff"), assignments(asked))
    if (kept := cache.get(key)) is None:
        kept = msgspec.json.encode(asked if _accepts(asked) else _pruned_config(asked))
        cache.put(key, kept)
    return msgspec.json.decode(kept, type=Table) | {key: table[key] for key in FOLDER_KEYS if key in table}


def left_out(whole: object, kept: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """The keys and value of each entry that `accepted` dropped."""
    if isinstance(whole, dict) and isinstance(kept, dict):
        for key, value in whole.items():
            yield from left_out(value, kept.get(key), (*keys, key))
    elif isinstance(whole, list) and isinstance(kept, list):
        yield from ((keys, item) for item in whole if item not in kept)
    elif kept is None:
        yield keys, whole


def _pruned_config(table: Table) -> Table:
    # A ruff that fails whatever it is given must not be taken to refuse every entry.
    _try({})
    return dict(_pruned(table, lambda value: value))


def _pruned(refused: Any, placed: Callable[[Any], Table]) -> Any:
    """What ruff accepts of a refused value, found by halving; None if nothing. `placed` puts it under its keys."""
    if not isinstance(refused, dict | list) or not _accepts(placed(type(refused)())):
        return None
    if len(refused) == 1 and isinstance(refused, dict):
        [(key, value)] = refused.items()
        inner = _pruned(value, lambda part: placed({key: part}))
        return {} if inner is None else {key: inner}
    if len(refused) <= 1:
        return type(refused)()
    items = list(refused.items() if isinstance(refused, dict) else refused)
    halves: Iterator[Any] = (type(refused)(half) for half in (items[: len(items) // 2], items[len(items) // 2 :]))
    first, second = (half if _accepts(placed(half)) else _pruned(half, placed) for half in halves)
    return first | second if isinstance(refused, dict) else first + second


def _accepts(table: Table) -> bool:
    try:
        _try(table)
    except CrashError:
        raise
    except ToolError:
        return False
    return True


def _try(table: Table) -> None:
    with tempfile.TemporaryDirectory(prefix="reviewer-") as scratch:
        Path(scratch, "ruff.toml").write_text("\n".join(assignments(table)), encoding="utf-8")
        run("ruff", _ON_EMPTY_INPUT, Path(scratch))


def assignments(table: Table) -> list[str]:
    """A table as lines of TOML."""
    return [f"{as_toml(key)} = {as_toml(value)}" for key, value in table.items()]


def as_toml(value: object) -> str:
    """A value as TOML on one line."""
    if isinstance(value, dict):
        return f"{{{', '.join(assignments(value))}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
