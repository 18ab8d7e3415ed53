"""Fields of one class that belong together, by their names and types."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from reviewer.semantics.flow.names import words_of
from reviewer.semantics.libraries.typing import PLAIN_TYPES
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Instance
from reviewer.semantics.values.summary import Write
from reviewer.syntax.python.outline import Definition, Outline

Fields = dict[str, Definition]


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


def left_out(listed: Collection[str], fields: Fields, owner: Symbol, program: Program) -> tuple[list[str], bool]:
    """The other fields that are named and typed like the listed ones, and whether both name and type are telling."""
    body = program.bodies.of_class(owner)
    types = {name: _types(body.members.get(name, []) if body else [], owner.path, program) for name in fields}
    words = {name: {word for one in named for word in words_of(one)} for name, named in types.items()}
    shared_name = set.intersection(*(set(words_of(name)) for name in listed))
    shared_type = set.intersection(*(words[name] for name in listed))
    # Any field may be an `int`, and a `data_config` a `Config`.
    telling = bool(shared_type - shared_name - {one.lower() for one in PLAIN_TYPES})
    if not shared_type or not (shared_name or telling):
        return [], False
    others = [
        name
        for name in fields
        if name not in listed and shared_name <= set(words_of(name)) and shared_type <= words[name]
    ]
    return others, telling and bool(shared_name)


def _types(writes: list[Write], path: str, program: Program) -> set[str]:
    """The names of the classes that a field's annotation allows."""
    annotations = (write.value.parts[0] for write in writes if write.value.kind == "declared")
    allowed = [one for annotation in annotations for one in program.allowed(annotation, path)]
    names = [one.name for one in allowed if isinstance(one, Foreign)]
    names += [one.symbol.definition.name for one in allowed if isinstance(one, Instance) and one.symbol.definition]
    return {name.removesuffix("()").rpartition(".")[2] for name in names}
