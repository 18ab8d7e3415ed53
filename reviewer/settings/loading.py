"""Reading settings, with errors that say what to write instead."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import inspect

from reviewer.core.errors import ReviewerError, UnreadableError
from reviewer.core.wording import nearest
from reviewer.repo.snapshot import Snapshot
from reviewer.settings.schema import Settings
from reviewer.syntax.source import NEWLINE, Source

SETTINGS_FILE = "reviewer.toml"
PYPROJECT = "pyproject.toml"

_OPERATORS_ONLY = re.compile(r"model\.(.*(url|endpoint|key|ceiling|bind|python|provider|region).*)|sandbox")
_TYPE_WORDS = {
    "object": "a table",
    "array": "a list",
    "str": "a string",
    "int": "a whole number",
    "bool": "true or false",
}


def settings_in(snapshot: Snapshot) -> Settings:
    """A tree's settings, from `reviewer.toml` or `[tool.reviewer]`."""
    own, project = _file(snapshot, SETTINGS_FILE), _file(snapshot, PYPROJECT)
    # A broken pyproject.toml that says nothing to us is no reason to stop.
    speaks = project is not None and b"reviewer" in project.replace(b"\0", b"")
    from_project = parse_settings(project or b"", PYPROJECT) if speaks else Settings()
    if own is not None and from_project != Settings():
        raise ReviewerError(f"both {SETTINGS_FILE} and {PYPROJECT} hold settings; keep them in one")
    return from_project if own is None else parse_settings(own, SETTINGS_FILE)


def _file(snapshot: Snapshot, name: str) -> bytes | None:
    try:
        return snapshot.get(snapshot.resolve(name) or "")
    except UnreadableError as error:
        raise ReviewerError(f"{name}: {error}") from None


def parse_toml(data: bytes) -> dict[str, Any]:
    """A TOML file, however its editor saved it. Raises UnreadableError."""
    try:
        return tomllib.loads(NEWLINE.sub("\n", Source(data).text))
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not valid TOML: {error}") from None


def parse_settings(data: bytes, name: str) -> Settings:
    """Settings from a file's bytes. `name` is what errors call the file."""
    try:
        table = parse_toml(data)
    except UnreadableError as error:
        raise ReviewerError(f"{name}: {error}") from None
    tools = table.get("tool")
    if name.endswith(PYPROJECT) or (isinstance(tools, dict) and len(table) == 1):
        table = tools.get("reviewer", {}) if isinstance(tools, dict) else {}
    if problem := _first_problem(table, inspect.type_info(Settings), ""):
        raise ReviewerError(f"{name}: {problem}")
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        message = re.sub(r"`(\w+)`", lambda word: _TYPE_WORDS.get(word[1], word[0]), str(error))
        raise ReviewerError(f"{name}: {message.replace(' - at `$.', ' at `')}; see docs/settings.md") from None


def _first_problem(value: object, expected: inspect.Type, where: str) -> str | None:
    """msgspec's own errors do not say which keys or values would have been right."""
    children: list[tuple[object, inspect.Type, str]] = []
    match expected, value:
        case inspect.Metadata(type=inner), _:
            children = [(value, inner, where)]
        case inspect.LiteralType(values=choices), _ if value not in choices:
            return f"`{where}` cannot be {value!r}; use one of: {', '.join(map(str, choices))}"
        case inspect.StructType(fields=fields), dict(table):
            types = {field.encode_name: field.type for field in fields}
            if unknown := next((key for key in table if key not in types), None):
                return _unknown_key(where, unknown, types)
            children = [(item, types[key], f"{where}.{key}".lstrip(".")) for key, item in table.items() if key in types]
        case inspect.DictType(value_type=inner), dict(table):
            children = [(item, inner, f"{where}.{key}") for key, item in table.items()]
        case inspect.VarTupleType(item_type=inner), list(items):
            children = [(item, inner, where) for item in items]
    return next(filter(None, (_first_problem(*child) for child in children)), None)


def _unknown_key(table: str, name: str, known: Iterable[str]) -> str:
    key = f"{table}.{name}".lstrip(".")
    if _OPERATORS_ONLY.fullmatch(key):
        return f"`{key}` is not a repository's to set; remove it and use a flag, an Action input or the environment"
    # A line that is added at the end of a file falls into its last table.
    if name in Settings.__struct_encode_fields__:
        return f"unknown setting `{key}`; `{name}` belongs at the top, above the first table"
    return f"unknown setting `{key}`; {nearest(name, known)}"
