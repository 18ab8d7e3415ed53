"""What is left of a value's possibilities after tests of it."""

from collections.abc import Iterator

from reviewer.semantics.libraries.typing import ENUMS
from reviewer.semantics.values.annotations import allowed_by
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Answer, Class, Foreign, Instance, Unknown, Value, Written
from reviewer.semantics.values.terms import Term

_BOTH_BOOLS = {Term("constant", "True"), Term("constant", "False")}


def narrowed(term: Term, path: str, evaluator: Evaluator) -> Iterator[Value]:
    """The values of a "narrowed" term: those that pass an `isinstance` test or, for `not`, that fail it."""
    values = evaluator.values(term.parts[0], path)
    classes = tuple(one for part in term.parts[1:] for one in allowed_by(part, path, evaluator.values))
    fitting = [value for value in values if _is_among(value, classes, evaluator)]
    if term.text == "not":
        yield from [value for value in values if value not in fitting] or [Unknown("its tests leave no class for it")]
        return
    yield from fitting
    others = [value for value in values if value not in fitting]
    # What a library or a parameter gives says more by its origin than by a library's class.
    if not any(isinstance(one, Instance) for one in classes):
        yield from [value for value in others if not isinstance(value, Instance)] or ([] if fitting else classes)
    elif not fitting or any(not isinstance(value, Written) for value in others):
        yield from classes


def is_covered(term: Term, path: str, evaluator: Evaluator) -> bool:
    """For an "unmatched" term: whether its cases take every value of its subject."""
    subject, *cases = term.parts
    values = evaluator.values(subject, path)
    named = [value for case in cases for value in evaluator.values(case, path)]
    constants = {one.term for one in named if isinstance(one, Written)}
    classes = tuple(
        Instance(one.symbol) if isinstance(one, Class) else Foreign(f"{one.name}()")
        for one in named
        if isinstance(one, Class | Foreign)
    )

    def is_taken(value: Value) -> bool:
        if isinstance(value, Written):
            return value.term in constants
        if isinstance(value, Foreign) and value.name == "bool()" and constants >= _BOTH_BOOLS:
            return True
        members = _enum_members(value, evaluator)
        return _is_among(value, classes, evaluator) or (bool(members) and members <= {case.name for case in cases})

    return bool(values) and all(map(is_taken, values))


def _is_among(value: Value, classes: Answer, evaluator: Evaluator) -> bool:
    if isinstance(value, Foreign):
        return any(isinstance(one, Foreign) and one.name == value.name for one in classes)
    order = evaluator.classes.order(value.symbol) if isinstance(value, Instance) else ()
    return any(
        one.symbol in order if isinstance(one, Instance) else Foreign(one.name.removesuffix("()")) in order
        for one in classes
        if isinstance(one, Instance | Foreign)
    )


def _enum_members(value: Value, evaluator: Evaluator) -> set[str]:
    if not isinstance(value, Instance) or (body := evaluator.bodies.of_class(value.symbol)) is None:
        return set()
    if not any(isinstance(one, Foreign) and one.name in ENUMS for one in evaluator.classes.order(value.symbol)):
        return set()
    plain = (
        name for name, writes in body.members.items() if writes[0].value.kind != "definition" and not writes[0].method
    )
    return {name for name in plain if not name.startswith("_")}
