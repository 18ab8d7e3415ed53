"""The way of a call through a function's receiver and decorators."""

from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.semantics.calls.binding import ANY_KEYWORDS, RECEIVER, SUPPLIED, Arguments
from reviewer.semantics.calls.decorators import Effect, effects_of
from reviewer.semantics.calls.reached import Reached, reach
from reviewer.semantics.libraries.members import MEMBERS_OF
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Foreign, Function, Instance

_GIVEN_THE_CLASS = ("__init_subclass__", "__class_getitem__")
_MOST_WAYS = 8


def call_function(function: Function, arguments: Arguments, evaluator: Evaluator) -> Iterator[Reached]:
    """One answer for each way through. Where a wrapper cannot take the call, that wrapper is what it reaches."""
    (path, definition), body = function.symbol, evaluator.bodies.of_function(function.symbol)
    assert definition
    ways, doubt = [(RECEIVER, *arguments) if is_bound(function) else arguments], _hidden_by(function, evaluator)
    for decorator, name in zip(body.decorators if body else (), definition.decorators, strict=False):
        effects = effects_of(decorator, path, evaluator)
        if effects is None or len(ways) * len(effects) > _MOST_WAYS:
            doubt = doubt or f"its decorator `{name.rpartition('.')[2]}` may change its arguments"
            continue
        onward = [_through(effect, way, function, evaluator) for way in ways for effect in effects]
        yield from (replace(one, doubt=doubt) for one in onward if isinstance(one, Reached))
        ways = list(dict.fromkeys(one for one in onward if not isinstance(one, Reached)))
    for way in ways:
        yield replace(reach(function.symbol, definition.parameters, way, function.receiver), doubt=doubt)


def as_method(symbol: Symbol, evaluator: Evaluator) -> Function:
    """A function as it is reached through an object of its class, if it has one."""
    outline = evaluator.tree.outline(symbol.path)
    owner = outline.get(symbol.definition.name.rpartition(".")[0]) if outline and symbol.definition else None
    return Function(symbol, Instance(Symbol(symbol.path, owner)) if owner and owner.kind == "class" else None)


def is_bound(function: Function) -> bool:
    """Whether Python passes the object or class through which a function was reached."""
    definition = function.symbol.definition
    if definition is None or function.receiver is None:
        return False
    name, decorators = definition.name.rpartition(".")[2], definition.decorators
    if name in _GIVEN_THE_CLASS or any(one in ("classmethod", "abc.abstractclassmethod") for one in decorators):
        return True
    is_static = name == "__new__" or any(one in ("staticmethod", "abc.abstractstaticmethod") for one in decorators)
    return isinstance(function.receiver, Instance) and not is_static


def _hidden_by(function: Function, evaluator: Evaluator) -> str:
    """The doubt that comes from a library's base that stands before a method's own class."""
    if function.receiver is None or function.symbol.definition is None:
        return ""
    owner, _, name = function.symbol.definition.name.rpartition(".")
    for one in evaluator.classes.order(function.receiver.symbol):
        if isinstance(one, Symbol):
            if one.path == function.symbol.path and one.definition and one.definition.name == owner:
                return ""
        elif not isinstance(one, Foreign) or name in MEMBERS_OF.get(one.name, [name]):
            return f"a base that we cannot see may have its own `{name}`"
    return ""


def _through(effect: Effect, arguments: Arguments, function: Function, evaluator: Evaluator) -> Arguments | Reached:
    wrapper = effect.wrapper
    body = evaluator.bodies.of_function(wrapper) if wrapper else None
    if not (wrapper and wrapper.definition and body and effect.relay):
        return (*[SUPPLIED] * effect.supplied, *arguments, *[ANY_KEYWORDS] * effect.supplies_keywords)
    received = reach(wrapper, wrapper.definition.parameters, arguments, function.receiver)
    return received if received.binding.misfit else effect.relay.passes(received.binding, body.parameters, wrapper.path)
