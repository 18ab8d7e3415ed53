"""What comes out of a container, by key or in a loop."""

from collections.abc import Iterator

from reviewer.semantics.libraries.typing import MAPPINGS, SEQUENCES
from reviewer.semantics.values.kinds import Foreign, Value, Written
from reviewer.semantics.values.terms import UNKNOWN, Term, entry, item

_LITERALS = ("string", "number", "constant")


def is_container(value: Value) -> bool:
    """Whether a value is a container whose contents are written out or declared."""
    if isinstance(value, Foreign):
        return value.declared and value.name.removesuffix("()") in (*MAPPINGS, *SEQUENCES, "tuple")
    return isinstance(value, Written) and value.term.kind in ("display", "comprehension", "filled")


def contents(container: Value, key: Term | None) -> Iterator[Written]:
    """The terms for what stands under a key, or with none for what a loop gives. See `is_container`."""
    if isinstance(container, Foreign) and container.origin:
        annotations = _declared(container.name.removesuffix("()"), container.origin.term, key)
        yield from (Written(Term("declared", parts=(one, UNKNOWN)), container.origin.path) for one in annotations)
    elif isinstance(container, Written):
        yield from (Written(one, container.path) for one in _written(container.term, key))


def _declared(name: str, annotation: Term, key: Term | None) -> tuple[Term, ...]:
    arguments = annotation.parts[1:] if annotation.kind == "subscript" else ()
    if name in MAPPINGS:
        return (arguments[key is not None],) if len(arguments) == 2 else (UNKNOWN,)
    if name == "tuple" and arguments and arguments[-1].text != "...":
        return _at(arguments, key)
    return arguments[:1] or (UNKNOWN,)


def _written(container: Term, key: Term | None) -> Iterator[Term]:
    parts = container.parts
    if container.kind == "filled":
        parts = (Term("star", "*", parts[:1]), *parts[1:])
    elif container.kind == "display" and all(part.kind not in ("star", "pair") for part in parts):
        parts = _at(parts, key)
    for part in parts:
        if part.kind == "star":
            # Positions shift when one sequence is spread into another.
            yield item(part.parts[0]) if key is None else entry(part.parts[0], UNKNOWN if key.kind == "number" else key)
        elif part.kind != "pair":
            yield part
        elif key is None:
            yield part.parts[0]
        elif key == part.parts[0] or not (key.kind in _LITERALS and part.parts[0].kind in _LITERALS):
            yield part.parts[1]


def _at(elements: tuple[Term, ...], key: Term | None) -> tuple[Term, ...]:
    if key is None or key.kind != "number" or not key.text.removeprefix("-").isdecimal():
        return elements
    position = int(key.text)
    return (elements[position],) if -len(elements) <= position < len(elements) else (UNKNOWN,)
