"""TOML and JSON as the same nodes that YAML gives, each with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any

import tomli

from reviewer.core.errors import UnreadableError
from reviewer.core.limits import MEGABYTE
from reviewer.syntax.source import Source
from reviewer.syntax.yaml import MOST_LEVELS, read_yaml
from reviewer.syntax.yaml_nodes import Keys, Kind, Node

MOST_CHARACTERS = MEGABYTE // 4
"""A larger file is data, and no config."""

_TOML_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[\[\]{}\n]''', re.DOTALL
)
_KINDS: dict[type, Kind] = {str: "string", int: "int", float: "float", bool: "bool"}


def read_toml(source: Source) -> Node:
    """The file's table. All within an array or an inline table has the line of its key. Raises UnreadableError."""
    _refuse_data(source)
    try:
        return _node(tomli.loads(source.text), (), dict(_toml_lines(source)), 1)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not valid TOML: {error}") from None


def read_json(source: Source) -> Node:
    """The file's value. Raises UnreadableError."""
    _refuse_data(source)
    try:
        json.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not valid JSON: {error}") from None
    # YAML reads JSON, but for tabs that indent.
    documents = read_yaml(Source(source.text.replace("\t", " ").encode())).documents
    return documents[0] if documents else Node("null", 1, 1, "null")


def _refuse_data(source: Source) -> None:
    if len(source.text) > MOST_CHARACTERS:
        raise UnreadableError(f"it is larger than the limit of {MOST_CHARACTERS // 1024} KB for a config")


def _node(value: Any, keys: Keys, lines: dict[Keys, int], around: int) -> Node:
    line = lines.get(keys, around)
    if len(keys) > MOST_LEVELS:
        raise UnreadableError(f"it is nested more than {MOST_LEVELS} levels deep")
    if isinstance(value, dict):
        entries = {key: _node(inner, (*keys, key), lines, line) for key, inner in value.items()}
        return Node("mapping", line, line, entries=entries)
    if isinstance(value, list):
        items = (_node(inner, (*keys, str(index)), lines, line) for index, inner in enumerate(value))
        return Node("list", line, line, items=tuple(items))
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return Node(_KINDS.get(type(value), "opaque"), line, line, text)


def _toml_lines(source: Source) -> Iterator[tuple[Keys, int]]:
    """The line that first names each key. A statement's keys are found by parsing it alone."""
    table: Keys = ()
    lengths: dict[Keys, int] = {}
    seen: set[Keys] = set()
    for statement, line in _toml_statements(source):
        is_header = statement.startswith("[")
        keys, value = () if is_header else table, tomli.loads(statement)
        while isinstance(value, dict) and len(value) == 1:
            ((name, value),) = value.items()
            keys = named = (*keys, name)
            if is_header and isinstance(value, list):
                lengths[keys] = lengths.get(keys, 0) + 1
            if is_header and keys in lengths:
                keys = (*keys, str(lengths[keys] - 1))
            yield from ((one, line) for one in {named, keys} - seen)
            seen |= {named, keys}
        table = keys if is_header else table


def _toml_statements(source: Source) -> Iterator[tuple[str, int]]:
    start = depth = 0
    for token in _TOML_TOKEN.finditer(f"{source.text}\n"):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and not depth:
            yield source.text[start : token.start()].strip(), source.line_at(start)
            start = token.end()
