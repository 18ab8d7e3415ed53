"""All that the model says about a definition, in a form that two trees can compare: with no line numbers."""

from collections.abc import Hashable, Iterator

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.decorators import effects_of, relays_of
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import (
    Class,
    Coroutine,
    Foreign,
    Function,
    Instance,
    Module,
    Partial,
    Value,
    Written,
)
from reviewer.semantics.values.results import returned_by
from reviewer.semantics.values.terms import UNKNOWN, Term, item

_RUN_BY_AN_OBJECT = ("__call__", "forward")
# Whoever holds a class can make an object of it.
_RUN_BY_A_CALL = {Class: ("__init__", "__new__", "__post_init__", *_RUN_BY_AN_OBJECT), Instance: _RUN_BY_AN_OBJECT}
_DEEPEST = 3


def answers_about(name: str, path: str, program: Program) -> dict[str, Hashable]:
    """The answer about a top-level name and, if it is a class of this file, about each member by its own name.

    What is run without being named, such as a constructor, counts towards the class's.
    """
    term = program.bodies.summary(path).variables.get(name)
    if term is None:
        return {}
    answers: dict[str, Hashable] = {name: _answer(term, path, program, 0)}
    for qualified, bodies in program.bodies.summary(path).classes.items():
        if qualified.partition(".")[0] == name:
            for member, writes in (pair for body in bodies for pair in body.members.items()):
                key = name if member.startswith("__") and member.endswith("__") else member
                answers[key] = (answers.get(key), tuple(_answer(write.value, path, program, 0) for write in writes))
    return answers


def _answer(term: Term, path: str, program: Program, depth: int) -> Hashable:
    if depth > _DEEPEST:
        return None
    return frozenset(_described(value, program, depth + 1) for value in program.values(term, path))


def _described(value: Value, program: Program, depth: int) -> Hashable:
    match value:
        case Class() | Instance():
            return type(value), value.exact, tuple(_lineage(value, program))
        case Function():
            results = returned_by(value, Written(UNKNOWN, ""), program.evaluator) if depth <= _DEEPEST else ()
            body = program.bodies.of_function(value.symbol)
            described = frozenset(_described(one, program, depth + 1) for one in results)
            return _way_in(value.symbol, program), body and (body.is_async, body.is_stub, body.ways_out), described
        case Partial() | Coroutine():
            callee = value.callee if isinstance(value, Partial) else value.function
            return _described(callee, program, depth + 1), tuple(_shape(value.call.term))
        case Written():
            parts = value.term.parts
            return value.term.kind, value.term.text, tuple(_answer(one, value.path, program, depth) for one in parts)
        case Foreign(origin=Written(term=Term(kind="subscript") as annotation, path=path), declared=True):
            return value.name, _answer(item(Term("declared", parts=(annotation, UNKNOWN))), path, program, depth)
        case Foreign():
            return value.name, value.origin and tuple(_shape(value.origin.term))
    return value if isinstance(value, Module) else None


def _lineage(value: Class | Instance, program: Program) -> Iterator[Hashable]:
    """The classes in its order, with what decides how it is called."""
    for owner in program.classes.order(value.symbol):
        if not isinstance(owner, Symbol):
            yield owner
        elif body := program.bodies.of_class(owner):
            yield _signature(owner)
            methods = program.bodies.summary(owner.path).functions
            for name in _RUN_BY_A_CALL[type(value)]:
                qualified = f"{owner.definition.name if owner.definition else ''}.{name}"
                symbols = (program.bodies.symbol(owner.path, qualified, one.line) for one in methods.get(qualified, ()))
                yield from (_way_in(one, program) for one in symbols if one)
            if isinstance(value, Class):
                fields = ((name, one) for name, writes in body.members.items() for one in writes if not one.method)
                yield from ((name, tuple(_shape(one.value))) for name, one in fields if one.value.kind == "declared")


def _way_in(function: Symbol, program: Program) -> Hashable:
    """What a call to a function meets: its wrappers, its own parameters, and those to which it hands keywords."""
    body, evaluator = program.bodies.of_function(function), program.evaluator
    layers = (effects_of(one, function.path, evaluator) or () for one in (body.decorators if body else ()))
    wrappers = tuple(
        (one.wrapper and _signature(one.wrapper), one.relay and (*_shape(one.relay.call), one.relay.removed))
        for layer in layers
        for one in layer
    )
    takes_keywords = function.definition and any(one.kind == "**" for one in function.definition.parameters)
    relays = (one for one in relays_of(function, evaluator) if one.unpacks_kwargs) if takes_keywords else ()
    onward = (one for relay in relays for one in program.tree.shared(Calls).reached(relay.call, function.path))
    return _signature(function), wrappers, tuple(one.declared for one in onward)


def _signature(symbol: Symbol) -> Hashable:
    definition = symbol.definition
    return definition and (
        symbol.path,
        definition.name,
        definition.parameters,
        definition.annotation,
        definition.decorators,
    )


def _shape(term: Term) -> Iterator[Hashable]:
    return ((one.kind, one.name or one.text) for one in term.walk())
