"""The values that an annotation allows."""

from collections.abc import Callable, Iterator

from reviewer.semantics.libraries.typing import ANYTHING, FIRST_ARGUMENT, canonical
from reviewer.semantics.values.kinds import Answer, Class, Foreign, Instance, Unknown, Value, Written, is_none
from reviewer.semantics.values.terms import NONE, Term

Evaluate = Callable[[Term, str], Answer]

_MOST_ALIASES = 8


def allowed_by(annotation: Term, path: str, evaluate: Evaluate, depth: int = 0) -> Iterator[Value]:
    """One value for each member of a union. A generic's arguments stay in its `origin`, and a Literal's are Written."""
    if annotation.kind == "unknown" or depth > _MOST_ALIASES:
        yield Unknown("it has no annotation that can be read")
    elif annotation.kind == "operation" and annotation.text == "|":
        for part in annotation.parts:
            yield from allowed_by(part, path, evaluate, depth)
    elif annotation.kind == "subscript":
        for generic in evaluate(annotation.parts[0], path):
            yield from _applied(generic, Written(annotation, path), evaluate, depth)
    else:
        for named in evaluate(annotation, path):
            yield from _instances(named, Written(annotation, path), evaluate, depth)


def _instances(named: Value, written: Written, evaluate: Evaluate, depth: int) -> Iterator[Value]:
    if isinstance(named, Class):
        yield Instance(named.symbol)
    elif is_none(named):
        yield named
    elif isinstance(named, Written) and named.term.kind == "operation":
        yield from allowed_by(named.term, named.path, evaluate, depth + 1)
    elif isinstance(named, Foreign) and named.origin and named.name.endswith("[]"):
        yield from allowed_by(named.origin.term, named.origin.path, evaluate, depth + 1)
    elif isinstance(named, Foreign) and "(" not in named.name and canonical(named.name) not in ANYTHING:
        yield Foreign(f"{canonical(named.name)}()", written, declared=True)
    else:
        yield Unknown("its annotation names no class")


def _applied(generic: Value, written: Written, evaluate: Evaluate, depth: int) -> Iterator[Value]:
    name = canonical(generic.name) if isinstance(generic, Foreign) else ""
    arguments, path = written.term.parts[1:], written.path
    if name == "typing.Literal":
        for value in (value for one in arguments for value in evaluate(one, path)):
            yield from _instances(value, written, evaluate, depth) if isinstance(value, Foreign) else [value]
    elif name in ("typing.Union", "typing.Optional", *FIRST_ARGUMENT):
        members = arguments[:1] if name in FIRST_ARGUMENT else arguments
        for member in (*members, NONE) if name == "typing.Optional" else members:
            yield from allowed_by(member, path, evaluate, depth + 1)
    elif name == "type" and arguments:
        for one in allowed_by(arguments[0], path, evaluate, depth + 1):
            yield Class(one.symbol, exact=False) if isinstance(one, Instance) else Unknown("it may be any class")
    else:
        yield from _instances(generic, written, evaluate, depth)
