"""Reading a project's TOML and INI files. One that is absent or malformed says nothing."""

import contextlib
import re
from collections.abc import Callable
from configparser import ConfigParser, Error
from functools import cache, lru_cache
from typing import Any

from reviewer.core.errors import UnreadableError
from reviewer.settings.loading import parse_toml
from reviewer.syntax.source import with_lf_endings
from reviewer.tree import Tree

# Both sides of a review have nearly all their manifests in common.
_parsed = lru_cache(128)(parse_toml)


def toml_of(path: str, tree: Tree) -> dict[str, Any]:
    """The document in a TOML file."""
    return tree.shared(_toml_reader)(path)


def _toml_reader(tree: Tree) -> Callable[[str], dict[str, Any]]:
    @cache
    def read(path: str) -> dict[str, Any]:
        with contextlib.suppress(UnreadableError):
            return _parsed(tree.snapshot.read(path))
        return {}

    return read


def ini_of(path: str, tree: Tree) -> ConfigParser:
    """The sections of a file such as `setup.cfg`."""
    config = ConfigParser(interpolation=None, strict=False)
    try:
        config.read_string(with_lf_endings(source.text) if (source := tree.source(path)) else "")
    except Error:
        return ConfigParser()
    return config


def value_at(value: Any, dotted_key: str) -> Any:
    """What a document holds under a key, or None. From a list of tables it takes what each holds."""
    for key in dotted_key.split("."):
        if isinstance(value, list):
            value = [table.get(key) for table in value if isinstance(table, dict)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def strings_at(document: dict[str, Any], *dotted_keys: str) -> list[str]:
    """The strings under some keys, each of which may hold one or a list."""
    values = (value_at(document, key) for key in dotted_keys)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str)]


def as_import(distribution: str) -> str:
    """A distribution's name as most are imported."""
    return re.sub(r"[-.]", "_", distribution.lower())
