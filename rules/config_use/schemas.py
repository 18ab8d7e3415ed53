"""The keys that a function, a class or a schema accepts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer import Tree
from reviewer.semantics.modules import EMPTY_BASES, Modules, Symbol
from reviewer.syntax.python.outline import Definition

from ..breaks.wrappers import may_be_rewritten
from .code_words import CodeWords
from .terms import KeyPath

_SCHEMA_BASES = {"TypedDict", "BaseModel", "BaseSettings", "NamedTuple", "Struct"}
_SCHEMA_DECORATORS = re.compile(r"(.*\.)?dataclass|attrs?\.(s|define|frozen)")
_KEEPS_SIGNATURE = re.compile(
    r"staticmethod|classmethod|(abc|functools|typing|typing_extensions|contextlib|torch|dataclasses|attrs?)\..*"
)
_WRAPPERS = re.compile(r"\b(\w+\.)*(NotRequired|Required|Optional|ReadOnly|None)\b|[\[\]|,\s\"']")
_CLASS_NAME = re.compile(r"(\w+\.)*(?!(Any|Dict|DictConfig|Mapping)$)[A-Z]\w*")
_ATTRS_FIELD = re.compile(r"(attrs?\.)?(ib|attrib|field)\(")
_SUBCLASSED = r"class \w+\(.*\bWORD\b"
_TAKES_OTHER_KEYS = re.compile(
    r"extra\W+(Extra\.)?allow|alias|mode\W+(before|wrap)|pre=True|metaclass|model_config = (?!\{|\S*[dD]ict\()"
)
_DEEPEST_SCHEMA = 8


class Field(NamedTuple):
    """A key that is accepted, and where it is declared."""

    path: str
    line: int
    annotation: str = ""
    has_default: bool = False


class Schema(NamedTuple):
    """`is_strict` says that any other key is refused or dropped. A TypedDict keeps it, and code may read it.

    `kinds` are its bases from libraries, and `members` all the names in its body, which its objects always have.
    """

    name: str
    path: str
    line: int
    fields: dict[str, Field]
    is_strict: bool = True
    kinds: frozenset[str] = frozenset()
    members: frozenset[str] = frozenset()

    def supplies(self, name: str) -> bool:
        """Whether a read of this name works although the config lacks it."""
        if field := self.fields.get(name):
            return field.has_default
        return name in self.members or (name.startswith("model_") and "BaseModel" in self.kinds)


def signature(target: Symbol, tree: Tree) -> Schema | None:
    """The keywords that calling a function or class takes, unless it may take any."""
    if not target.definition or not all(map(_KEEPS_SIGNATURE.fullmatch, target.definition.decorators)):
        return None
    called = _constructor(target, tree) if target.definition.kind == "class" else target
    if not called or not (definition := called.definition):
        return None
    if definition.kind == "class":
        declared = schema(called, tree)
        return declared if declared and declared.is_strict else None
    is_open = any(item.kind == "**" for item in definition.parameters)
    if definition.kind != "function" or is_open or not all(map(_KEEPS_SIGNATURE.fullmatch, definition.decorators)):
        return None
    place = Field(called.path, definition.line)
    return Schema(target.definition.name, place.path, place.line, {item.name: place for item in definition.parameters})


def _constructor(target: Symbol, tree: Tree) -> Symbol | None:
    """The `__init__` that calling a class runs, or the class from whose fields one is made."""
    modules = tree.shared(Modules)
    classes, written = modules.lineage(target)[0], modules.member(target, "__init__")
    if modules.member(target, "__new__"):
        return None
    if not written or not written.definition:
        return target
    # Past the first base of each class, the order depends on classes that we may not see.
    owner: Symbol | None = target
    for _ in classes:
        if not owner or not owner.definition:
            break
        if (written.path, written.definition.name) == (owner.path, f"{owner.definition.name}.__init__"):
            return None if any(may_be_rewritten(one, tree) for one in classes) else written
        if _is_decorated(owner.definition):
            return owner
        first = next((name for name in owner.definition.bases if name not in EMPTY_BASES), "")
        owner = modules.resolve(first, owner.path)
    return None


def schema(symbol: Symbol, tree: Tree) -> Schema | None:
    """The fields of a dataclass, TypedDict, pydantic model or the like, if all its bases can be seen."""
    classes, foreign = tree.shared(Modules).lineage(symbol)
    kinds = frozenset(name.rpartition(".")[2] for name in set(foreign) - EMPTY_BASES)
    is_declared = kinds or any(_is_decorated(item.definition) for item in classes if item.definition)
    if not symbol.definition or not is_declared or not kinds <= _SCHEMA_BASES:
        return None
    fields: dict[str, Field] = {}
    members = set()
    is_strict = "TypedDict" not in kinds
    for path, owner in reversed(classes):
        outline, source = tree.outline(path), tree.source(path)
        assert owner and outline and source
        is_strict &= not _TAKES_OTHER_KEYS.search("\n".join(source.lines[owner.line - 1 : owner.end_line]))
        for item in outline.definitions:
            prefix, _, name = item.name.rpartition(".")
            if prefix == owner.name:
                members.add(name)
                if item.kind == "variable" and (item.annotation or _ATTRS_FIELD.match(item.value or "")):
                    # attrs takes `_size` as `size`.
                    fields[name.lstrip("_")] = Field(path, item.line, item.annotation or "", item.value is not None)
    return Schema(
        symbol.definition.name, symbol.path, symbol.definition.line, fields, is_strict, kinds, frozenset(members)
    )


def nested_schemas(key: KeyPath, symbol: Symbol, tree: Tree) -> Iterator[tuple[KeyPath, Schema | None]]:
    """A section's schema, and those of the sections in it. None stands for a class whose fields are not all known."""
    if len(key) >= _DEEPEST_SCHEMA or not (found := schema(symbol, tree)):
        if not is_wrapper(symbol, tree):
            yield key, None
        return
    makes_objects = "TypedDict" not in found.kinds
    if makes_objects and tree.shared(CodeWords).says(found.name, _SUBCLASSED):
        found = found._replace(is_strict=False)
        yield key, None
    yield key, found
    for name, field in found.fields.items():
        type_names = _WRAPPERS.sub(" ", field.annotation).split()
        classes = [one for one in type_names if _CLASS_NAME.fullmatch(one)]
        inner = tree.shared(Modules).resolve_written(classes[0], field.path) if classes and not type_names[1:] else None
        if inner and inner != symbol and (makes_objects or schema(inner, tree)):
            yield from nested_schemas((*key, name), inner, tree)
        elif classes and makes_objects:
            yield (*key, name), None


def is_wrapper(symbol: Symbol, tree: Tree) -> bool:
    """Whether a class gives the keys of any mapping as attributes."""
    return tree.shared(Modules).member(symbol, "__getattr__") is not None


def _is_decorated(definition: Definition) -> bool:
    return any(map(_SCHEMA_DECORATORS.fullmatch, definition.decorators))
