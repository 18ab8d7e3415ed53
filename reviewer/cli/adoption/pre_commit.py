"""Adding our hook to a pre-commit config, as one insertion that leaves every byte of it in place."""

import textwrap
from typing import Any

import yaml

from reviewer.core.errors import UnreadableError
from reviewer.syntax.source import Source, line_starts

HOOK_ID = "reviewer"


def with_hook(data: bytes, entry: str) -> bytes | None:
    """The config with `entry` among its `repos`, or None if it has our hook. Raises UnreadableError."""
    source = Source(data)
    config = _loaded(source.text)
    if config is None:
        config = {}
    if not isinstance(config, dict) or not isinstance(repos := config.get("repos") or [], list):
        raise UnreadableError("it is not a pre-commit config")
    if any(map(has_hook, repos)):
        return None
    wanted = [config | {"repos": order} for order in (repos + _loaded(entry), _loaded(entry) + repos)]
    text, newline = source.text, "\r\n" if "\r\n" in source.text else "\n"
    for offset, lines in _insertions(text, entry):
        opening = "" if text[:offset].endswith("\n") or not offset else "\n"
        edited = text[:offset] + (opening + lines).replace("\n", newline) + text[offset:]
        if _means(edited, wanted) and source.encode(text) == data:
            return source.encode(edited)
    raise UnreadableError("its `repos` cannot be added to without rewriting it")


def _insertions(text: str, entry: str) -> list[tuple[int, str]]:
    """Where the entry could go, and as what. The caller checks that one of them does what is meant."""
    root = yaml.compose(text, yaml.SafeLoader)
    key, repos = next((pair for pair in root.value if pair[0].value == "repos"), (None, None)) if root else (None, None)
    if key is None or repos is None:
        return [(len(text), "repos:\n" + textwrap.indent(entry, "  "))]
    starts = line_starts(text)
    after_key = next((start for start in starts if start > key.end_mark.index), len(text))
    if not repos.value:
        return [(after_key, entry)]
    first_dash = text.rfind("-", 0, repos.value[0].start_mark.index)
    entry = textwrap.indent(entry, text[:first_dash].rpartition("\n")[2])
    # To YAML the list runs on through the comments above the next key, but they are that key's.
    end = repos.end_mark.index
    last_line = max((start for start in starts if start < end and text[start] not in "#\r\n"), default=0)
    after_list = next((start for start in starts if start > last_line), end)
    # A block of text at the end can change with what follows it. The top of the list is safe then.
    return [(after_list, entry), (after_key, entry)]


def has_hook(repo: object) -> bool:
    """Whether an item of `repos` holds our hook."""
    hooks = repo.get("hooks") if isinstance(repo, dict) else None
    return isinstance(hooks, list) and any(isinstance(hook, dict) and hook.get("id") == HOOK_ID for hook in hooks)


def _means(text: str, wanted: list[dict[str, Any]]) -> bool:
    try:
        return _loaded(text) in wanted
    except UnreadableError:
        return False


def _loaded(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        raise UnreadableError("it is not valid YAML") from None
