"""The keys that a function, a class or a schema accepts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer import Tree
from reviewer.modules import EMPTY_BASES, Modules, Symbol
from reviewer.syntax.python.outline import Definition

from .terms import KeyPath

_SCHEMA_BASES = ("TypedDict", "BaseModel", "BaseSettings", "NamedTuple", "Struct")
_SCHEMA_DECORATORS = re.compile(r"(.*\.)?dataclass|attrs?\.(s|define|frozen)")
_KEEPS_SIGNATURE = re.compile(
    r"staticmethod|classmethod|(abc|functools|typing|typing_extensions|contextlib|torch|dataclasses|attrs?)\..*"
)
_WRAPPERS = re.compile(r"\b(\w+\.)*(NotRequired|Required|Optional|ReadOnly|None)\b|[\[\]|\s\"']")
_TAKES_OTHER_KEYS = re.compile(r"extra\W+(Extra\.)?allow|alias|mode\W+before|pre=True|metaclass")
_DEEPEST_SCHEMA = 8


class Field(NamedTuple):
    """A key that is accepted, and where it is declared."""

    path: str
    line: int
    annotation: str = ""
    has_default: bool = False


class Schema(NamedTuple):
    """`is_strict` says that any other key is refused or dropped. A TypedDict keeps it, and code may read it."""

    name: str
    path: str
    line: int
    fields: dict[str, Field]
    is_strict: bool = True


def signature(target: Symbol, tree: Tree) -> Schema | None:
    """The keywords that calling a function or class takes, unless it may take any."""
    modules, definition = tree.shared(Modules), target.definition
    if not definition or not all(map(_KEEPS_SIGNATURE.fullmatch, definition.decorators)):
        return None
    function = target if definition.kind == "function" else modules.member(target, "__init__")
    if definition.kind == "class" and (
        function is None or (function.path, _owner(function)) != (target.path, definition.name)
    ):
        if declared := schema(target, tree):
            return declared if declared.is_strict else None
        if _is_decorated(definition):
            return None
    if not function or not function.definition or (definition.kind == "class" and modules.member(target, "__new__")):
        return None
    parameters = function.definition.parameters
    if function.definition.kind != "function" or any(item.kind == "**" for item in parameters):
        return None
    if not all(map(_KEEPS_SIGNATURE.fullmatch, function.definition.decorators)):
        return None
    place = Field(function.path, function.definition.line)
    return Schema(definition.name, place.path, place.line, {item.name: place for item in parameters})


def schema(symbol: Symbol, tree: Tree) -> Schema | None:
    """The fields of a dataclass, TypedDict, pydantic model or the like, if all its bases can be seen."""
    classes, foreign = tree.shared(Modules).lineage(symbol)
    kinds = {name.rpartition(".")[2] for name in set(foreign) - EMPTY_BASES}
    is_declared = kinds or any(_is_decorated(item.definition) for item in classes if item.definition)
    if not symbol.definition or not is_declared or not kinds <= set(_SCHEMA_BASES):
        return None
    fields: dict[str, Field] = {}
    is_strict = "TypedDict" not in kinds
    for path, owner in reversed(classes):
        outline, source = tree.outline(path), tree.source(path)
        assert owner and outline and source
        is_strict &= not _TAKES_OTHER_KEYS.search("\n".join(source.lines[owner.line - 1 : owner.end_line]))
        for item in outline.definitions:
            prefix, _, name = item.name.rpartition(".")
            if prefix == owner.name and item.kind == "variable" and item.annotation:
                fields[name] = Field(path, item.line, item.annotation, item.value is not None)
    return Schema(symbol.definition.name, symbol.path, symbol.definition.line, fields, is_strict)


def nested_schemas(key: KeyPath, symbol: Symbol, tree: Tree) -> Iterator[tuple[KeyPath, Schema]]:
    """A section's schema, and those of the sections in it."""
    if len(key) < _DEEPEST_SCHEMA and (found := schema(symbol, tree)):
        yield key, found
        for name, field in found.fields.items():
            type_name = _WRAPPERS.sub(" ", field.annotation).strip()
            is_class = " " not in type_name and type_name.rpartition(".")[2][:1].isupper()
            inner = tree.shared(Modules).resolve_written(type_name, field.path) if is_class else None
            if inner and inner != symbol:
                yield from nested_schemas((*key, name), inner, tree)


def _owner(method: Symbol) -> str:
    return method.definition.name.rpartition(".")[0] if method.definition else ""


def _is_decorated(definition: Definition) -> bool:
    return any(map(_SCHEMA_DECORATORS.fullmatch, definition.decorators))
