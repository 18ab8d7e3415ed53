"""What a value is made from, as a path is from a folder and a name, and a stream from its path."""

from collections.abc import Iterator

from reviewer.semantics.calls.callers import passed_for
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Function, Instance, Written
from reviewer.semantics.values.terms import Term

_MOST_INGREDIENTS = 200


def ingredients(term: Term, path: str, program: Program) -> list[Written]:
    """A term and those that go into it, nearest first: through variables, attributes, helpers and a file's calls."""
    found = [Written(term, path)]
    for one in found:
        if len(found) < _MOST_INGREDIENTS:
            found += [part for part in dict.fromkeys(_parts(one, program)) if part not in found]
    return found


def _parts(whole: Written, program: Program) -> Iterator[Written]:
    term, path = whole.term, whole.path
    if term.kind == "variable" and (value := program.bodies.summary(path).bindings.get(term.text)):
        yield Written(value, path)
    yield from passed_for(term, path, program)
    if term.kind in ("call", "attribute"):
        for head in program.values(term.parts[0], path):
            if term.kind == "call" and isinstance(head, Function):
                body = program.bodies.of_function(head.symbol)
                yield from (Written(one, head.symbol.path) for one in (body.returns if body else ()))
            elif term.kind == "attribute" and isinstance(head, Instance):
                for member in program.classes.members(head.symbol, term.text):
                    yield from (Written(write.value, member.owner.path) for write in member.writes)
    yield from (Written(part, path) for part in term.parts[term.kind == "declared" :])
