"""Fields of one class that belong together, by their names and types."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from reviewer.semantics.flow.names import words_of
from reviewer.syntax.python.outline import Definition, Outline

Fields = dict[str, Definition]

_SAYS_NOTHING = {"optional", "none", "union", "typing", "not", "required"}
_COMMON_TYPES = {"int", "float", "str", "bool", "list", "dict", "tuple", "any", "torch", "tensor", "config", "path"}


def annotated_fields(outline: Outline) -> dict[str, Fields]:
    """The annotated fields of each class, by name."""
    classes: defaultdict[str, Fields] = defaultdict(dict)
    for definition in outline.definitions:
        owner, _, name = definition.name.rpartition(".")
        if owner and definition.kind == "variable" and definition.annotation:
            classes[owner][name] = definition
    return classes


def differ_by_number(names: Iterable[str]) -> bool:
    """Whether the names are one name with several numbers, such as years or versions."""
    return len({re.sub(r"\d+", "0", name) for name in names}) == 1


def left_out(listed: Collection[str], fields: Fields) -> tuple[list[str], bool]:
    """The other fields that are named and typed like the listed ones, and whether that type is a telling one."""
    shared_name = set.intersection(*(set(words_of(name)) for name in listed))
    shared_type = set.intersection(*(_type_words(fields[name]) for name in listed))
    telling = bool(shared_type - _COMMON_TYPES)
    if not shared_type or not (shared_name or telling):
        return [], False
    others = [
        name
        for name, field in fields.items()
        if name not in listed and shared_name <= set(words_of(name)) and shared_type <= _type_words(field)
    ]
    return others, telling and bool(shared_name)


def _type_words(field: Definition) -> set[str]:
    return set(words_of(field.annotation or "")) - _SAYS_NOTHING
