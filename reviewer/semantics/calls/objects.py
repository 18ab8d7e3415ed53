"""What runs when a class or an object is called."""

from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.semantics.calls.binding import SUPPLIED, Arguments
from reviewer.semantics.calls.decorators import Effect, effects_of
from reviewer.semantics.calls.functions import call_function
from reviewer.semantics.calls.reached import Reached, Target
from reviewer.semantics.libraries.forwarding import AUTOGRAD_FUNCTIONS
from reviewer.semantics.modules import EMPTY_BASES, Symbol
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, Unknown


def construct(built: Class, arguments: Arguments, evaluator: Evaluator) -> Iterator[Target]:
    """The constructor of a class."""
    doubt = ""
    for owner in evaluator.classes.order(built.symbol):
        if not isinstance(owner, Symbol):
            if isinstance(owner, Unknown) or owner.name not in EMPTY_BASES:
                yield owner
                return
        elif body := evaluator.bodies.of_class(owner):
            if body.keywords or "__new__" in body.members:
                doubt = "its class may be built by other code"
            if "__init__" in body.members:
                found = _method(Instance(built.symbol, built.exact), "__init__", arguments, evaluator)
                yield from (replace(one, doubt=doubt) if doubt and isinstance(one, Reached) else one for one in found)
                return
            if any(effects_of(one, owner.path, evaluator) != [Effect()] for one in body.decorators):
                break
    yield Unknown("its constructor is not written out")


def call_object(instance: Instance, arguments: Arguments, evaluator: Evaluator) -> Iterator[Target]:
    """Its `__call__` or, if it is a library's kind of module, its `forward`."""
    order = evaluator.classes.order(instance.symbol)
    is_a_module = any(isinstance(one, Foreign) and one.name not in EMPTY_BASES for one in order)
    has_its_own = any(evaluator.classes.members(instance.symbol, "__call__"))
    return _method(instance, "forward" if is_a_module and not has_its_own else "__call__", arguments, evaluator)


def apply_autograd(owner: Class, arguments: Arguments, evaluator: Evaluator) -> Iterator[Target]:
    """The `forward` of an autograd function. It is given the context, unless `setup_context` is."""
    order = evaluator.classes.order(owner.symbol)
    if not any(isinstance(one, Foreign) and one.name in AUTOGRAD_FUNCTIONS for one in order):
        return iter([Unknown("no first-party class in its order defines it")])
    is_apart = any(evaluator.classes.members(owner.symbol, "setup_context"))
    return _method(owner, "forward", arguments if is_apart else (SUPPLIED, *arguments), evaluator)


def _method(receiver: Class | Instance, name: str, arguments: Arguments, evaluator: Evaluator) -> Iterator[Target]:
    member = next(evaluator.classes.members(receiver.symbol, name), None)
    if member is None:
        yield Unknown(f"no first-party class in its order defines `{name}`")
        return
    for write in member.writes:
        for value in evaluator.values(write.value, member.owner.path):
            if isinstance(value, Function) and not write.method:
                yield from call_function(Function(value.symbol, receiver), arguments, evaluator)
            else:
                yield Unknown(f"its `{name}` is assigned")
