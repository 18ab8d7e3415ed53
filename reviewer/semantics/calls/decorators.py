"""What a decorator does to a call: a library's by a table, and a first-party one by its structure."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewer.semantics.calls.relays import RELAYS, Relay
from reviewer.semantics.libraries.decorators import (
    KEEP_THE_FUNCTION,
    KEEP_THE_SIGNATURE,
    SUPPLY_KEYWORDS,
    SUPPLY_THE_FIRST,
    TAKE_THE_FIRST_IF_GIVEN,
)
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Foreign, Function, Partial, Unknown, Value, Written, present
from reviewer.semantics.values.summary import FunctionBody
from reviewer.semantics.values.terms import NONE, Term, either

_DEEPEST = 3


class Effect(NamedTuple):
    """One way in which a call may get through a decorator. By default nothing changes.

    A first-party `wrapper` takes the call and makes the `relay`. A library's may put `supplied` arguments first.
    """

    wrapper: Symbol | None = None
    relay: Relay | None = None
    supplied: int = 0
    supplies_keywords: bool = False
    keeps_result: bool = True


def effects_of(decorator: Term, path: str, evaluator: Evaluator) -> list[Effect] | None:
    """All the ways through a decorator. None if it is not understood."""
    values = present(evaluator.values(decorator, path))
    # Where `@retry` and `@retry(3)` are both allowed, the latter seems to give the former's wrapper too.
    decorators = [one for one in values if not (isinstance(one, Function) and _relays_in(one.symbol, evaluator))]
    found = [one for value in decorators or values for one in _effects(value, evaluator, 0)]
    return None if None in found else list(dict.fromkeys(one for one in found if one is not None)) or None


def keeps_its_result(function: Symbol, evaluator: Evaluator) -> bool:
    """Whether a call gives what the function's body returns, whatever decorates it."""
    body = evaluator.bodies.of_function(function)
    if body is None:
        return False
    layers = (effects_of(one, function.path, evaluator) for one in body.decorators)
    return all(effects and all(one.keeps_result for one in effects) for effects in layers)


def relays_of(function: Symbol, evaluator: Evaluator) -> list[Relay]:
    """The calls by which a function may hand its arguments on."""
    by_line = evaluator.tree.readable_facts(RELAYS, [function.path]).get(function.path, {})
    return by_line.get(function.definition.line, []) if function.definition else []


def _effects(decorator: Value, evaluator: Evaluator, depth: int) -> Iterator[Effect | None]:
    if isinstance(decorator, Foreign):
        name = canonical(decorator.name.removesuffix("()"))
        yield _of_a_library(name)
        if name in TAKE_THE_FIRST_IF_GIVEN:
            yield Effect()
    elif isinstance(decorator, Partial) and not decorator.call.term.positional:
        yield from _effects(decorator.callee, evaluator, depth + 1)
    elif not isinstance(decorator, Function) or not (body := evaluator.bodies.of_function(decorator.symbol)):
        yield None
    elif depth < _DEEPEST:
        # Deeper, it is `partial(itself, ...)`, by which a decorator takes options, and has nothing to add.
        for value in present(evaluator.values(either(body.returns), decorator.symbol.path)):
            yield from _of_a_replacement(value, decorator.symbol.path, body, evaluator, depth)


def _of_a_library(name: str) -> Effect | None:
    if name in SUPPLY_THE_FIRST:
        return Effect(supplied=1)
    if name in SUPPLY_KEYWORDS:
        return Effect(supplies_keywords=True)
    return Effect(keeps_result=name in KEEP_THE_FUNCTION) if name in KEEP_THE_SIGNATURE else None


def _of_a_replacement(
    value: Value, path: str, decorator: FunctionBody, evaluator: Evaluator, depth: int
) -> Iterator[Effect | None]:
    """What follows from one thing that a decorator returns."""
    if isinstance(value, Unknown | Foreign):
        yield Effect() if value.origin == Written(_first(decorator), path) else None
    elif isinstance(value, Function) and (body := evaluator.bodies.of_function(value.symbol)):
        relays = _relays_in(value.symbol, evaluator)
        layers = [effects_of(one, value.symbol.path, evaluator) for one in body.decorators]
        if not relays:
            # This is the decorator that it gives when it is called with options.
            yield from _effects(value, evaluator, depth + 1)
        elif any(layer != [Effect()] for layer in layers):
            yield None
        else:
            keeps_result = _returns_only(relays, body, value.symbol.path, evaluator)
            yield from (Effect(value.symbol, one, keeps_result=keeps_result) for one in relays)
    elif isinstance(value, Partial):
        yield from _effects(value, evaluator, depth)
    else:
        yield None


def _relays_in(wrapper: Symbol, evaluator: Evaluator) -> list[Relay]:
    """A wrapper's calls of what is decorated, which is the first parameter of the function around it."""
    outer = wrapper.definition.name.rpartition(".")[0] if wrapper.definition else ""
    decorated = [_first(body) for body in evaluator.bodies.summary(wrapper.path).functions.get(outer, ())]
    return [one for one in relays_of(wrapper, evaluator) if one.call.parts[0] in decorated] if decorated else []


def _first(body: FunctionBody) -> Term:
    return next((one for one in body.parameters.values() if one.kind == "parameter"), NONE)


def _returns_only(relays: list[Relay], wrapper: FunctionBody, path: str, evaluator: Evaluator) -> bool:
    calls = [Term("awaited", parts=(one.call,)) if wrapper.is_async else one.call for one in relays]
    results = [value for one in wrapper.returns for value in evaluator.values(one, path)]
    origins = (value.origin if isinstance(value, Unknown | Foreign) else None for value in results)
    return bool(results) and not wrapper.yields and all(one and one.term in calls for one in origins)
