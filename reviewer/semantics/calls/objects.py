"""What runs when a class or an object is called."""

from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.semantics.calls.binding import ANY_KEYWORDS, SUPPLIED, Arguments
from reviewer.semantics.calls.decorators import Effect, effects_of
from reviewer.semantics.calls.functions import call_function
from reviewer.semantics.calls.reached import Reached, Target, reach
from reviewer.semantics.classes.fields import Record, record_of
from reviewer.semantics.libraries.forwarding import AUTOGRAD_FUNCTIONS
from reviewer.semantics.libraries.members import EMPTY_BASES
from reviewer.semantics.libraries.records import RECORD_DECORATORS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, Unknown
from reviewer.semantics.values.summary import ClassBody, Write
from reviewer.syntax.python.outline import Parameter


def construct(built: Class, arguments: Arguments, evaluator: Evaluator) -> Iterator[Target]:
    """The constructor of a class: the first in its order that is written out or generated."""
    program, instance, doubt = evaluator.tree.shared(Program), Instance(built.symbol, built.exact), ""
    for owner in evaluator.classes.order(built.symbol):
        if not isinstance(owner, Symbol):
            if isinstance(owner, Unknown) or owner.name not in EMPTY_BASES:
                yield owner
                return
        elif body := evaluator.bodies.of_class(owner):
            record = record_of(owner, program)
            effects = _effects_on(owner, body, evaluator)
            arguments = (*arguments, *(ANY_KEYWORDS for one in effects or () if one.supplies_keywords))
            if effects is None or "__new__" in body.members or _has_a_metaclass(body, owner.path, evaluator):
                doubt = "its class may be built by other code"
            if "__init__" in body.members:
                found = call_method(instance, "__init__", arguments, evaluator)
            elif record and record.maker == owner and record.makes_init:
                found = iter([_generated(record, instance, arguments, evaluator)])
            elif body.decorators and (effects is None or any(map(_declares, body.members.values()))):
                break
            else:
                continue
            yield from (replace(one, doubt=doubt) if doubt and isinstance(one, Reached) else one for one in found)
            return
    yield Unknown("its constructor is not written out")


def call_object(instance: Instance, arguments: Arguments, evaluator: Evaluator) -> Iterator[Target]:
    """Its `__call__` or, if it is a library's kind of module, its `forward`."""
    order = evaluator.classes.order(instance.symbol)
    is_a_module = any(isinstance(one, Foreign) and one.name not in EMPTY_BASES for one in order)
    has_its_own = any(evaluator.classes.members(instance.symbol, "__call__"))
    return call_method(instance, "forward" if is_a_module and not has_its_own else "__call__", arguments, evaluator)


def apply_autograd(owner: Class, arguments: Arguments, evaluator: Evaluator) -> Iterator[Target]:
    """The `forward` of an autograd function. It is given the context, unless `setup_context` is."""
    order = evaluator.classes.order(owner.symbol)
    if not any(isinstance(one, Foreign) and one.name in AUTOGRAD_FUNCTIONS for one in order):
        return iter([Unknown("no first-party class in its order defines it")])
    is_apart = any(evaluator.classes.members(owner.symbol, "setup_context"))
    return call_method(owner, "forward", arguments if is_apart else (SUPPLIED, *arguments), evaluator)


def call_method(
    receiver: Class | Instance, name: str, arguments: Arguments, evaluator: Evaluator, after: Symbol | None = None
) -> Iterator[Target]:
    """A method by its name. With `after`, the one that this class's `super()` finds."""
    member = next(evaluator.classes.members(receiver.symbol, name, after), None)
    if member is None:
        yield Unknown(f"no first-party class in its order defines `{name}`")
        return
    for write in member.writes:
        for value in evaluator.values(write.value, member.owner.path):
            if isinstance(value, Function) and not write.method:
                yield from call_function(Function(value.symbol, receiver), arguments, evaluator)
            else:
                yield Unknown(f"its `{name}` is assigned")


def _generated(record: Record, built: Instance, arguments: Arguments, evaluator: Evaluator) -> Reached:
    """Pydantic and TypedDict raise no `TypeError` for a key that is missing or unknown."""
    decorators = record.maker.definition.decorators if record.maker.definition else ()
    is_a_dict = Foreign("typing.TypedDict") in evaluator.classes.order(built.symbol)
    is_lenient = is_a_dict or record.kind == "pydantic" or any(one.startswith("pydantic.") for one in decorators)
    parameters = [
        Parameter(
            one.keyword,
            "keyword-only" if one.keyword_only else "ordinary",
            "..." if one.has_default or is_lenient else None,
            one.annotation.name or None,
        )
        for one in record.parameters
    ]
    anything = [Parameter("others", "*", None, None), Parameter("others", "**", None, None)] * is_lenient
    reached = reach(built.symbol, [*parameters, *anything], arguments, built)
    return reached if record.is_complete else replace(reached, doubt="a base that we cannot see may add fields")


def _effects_on(owner: Symbol, body: ClassBody, evaluator: Evaluator) -> list[Effect] | None:
    """What the decorators that make no record do to a class. None if one of them may put anything in its place."""
    names = owner.definition.decorators if owner.definition else ()
    others = (term for term, name in zip(body.decorators, names, strict=False) if name not in RECORD_DECORATORS)
    layers = [effects_of(one, owner.path, evaluator) for one in others]
    effects = [one for layer in layers for one in layer or ()]
    return None if None in layers or any(one.wrapper or one.supplied for one in effects) else effects


def _has_a_metaclass(body: ClassBody, path: str, evaluator: Evaluator) -> bool:
    metaclass = body.keywords.get("metaclass")
    return metaclass is not None and evaluator.values(metaclass, path) != (Foreign("abc.ABCMeta"),)


def _declares(writes: list[Write]) -> bool:
    """A decorator of ours may make a constructor from a class's annotations."""
    return any(one.value.kind == "declared" and not one.method for one in writes)
