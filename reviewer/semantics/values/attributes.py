"""What reading an attribute gives."""

from collections.abc import Iterable, Iterator

from reviewer.semantics.classes.hierarchy import Member
from reviewer.semantics.libraries.decorators import PROPERTIES
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance, Module, Unknown, Value, Written
from reviewer.semantics.values.results import returned_by

_LONGEST_ROUTE = 160


def attribute_of(owner: Value, read: Written, evaluator: Evaluator) -> Iterable[Value]:
    """The values of the attribute that `read` names, on one of the things that its owner may be."""
    name = read.term.text
    if isinstance(owner, Module):
        return _of_module(owner, read, evaluator)
    if isinstance(owner, Instance) and name == "__class__":
        return [Class(owner.symbol, owner.exact)]
    if isinstance(owner, Class | Instance):
        return _of_object(owner, read, evaluator)
    if isinstance(owner, Foreign) and len(owner.name) < _LONGEST_ROUTE:
        return [Foreign(f"{owner.name}.{name}", read if owner.origin else None)]
    return [Unknown(owner.because if isinstance(owner, Unknown) else "its owner is of no first-party class", read)]


def _of_module(module: Module, read: Written, evaluator: Evaluator) -> Iterable[Value]:
    variable = evaluator.bodies.summary(module.path).variables.get(read.term.text)
    symbol = evaluator.modules.member(Symbol(module.path), read.term.text)
    if symbol:
        return evaluator.named(symbol)
    # A library's name that the module imports.
    found = evaluator.values(variable, module.path) if variable else ()
    return found or [Unknown("its module does not define it", read)]


def _of_object(owner: Class | Instance, read: Written, evaluator: Evaluator) -> Iterator[Value]:
    after = owner.symbol if read.term.parts[0].kind == "super" else None
    members = list(evaluator.classes.members(owner.symbol, read.term.text, after))
    if not members:
        yield Unknown("no first-party class in its order defines it", read)
        return
    for member in _deciding(members):
        declarations = [write for write in member.writes if write.value.kind == "declared"]
        for write in member.writes:
            for value in evaluator.values(write.value, member.owner.path):
                if isinstance(value, Function) and not write.method and write in declarations:
                    yield Unknown("it is a field, and the function is only its default", read)
                elif isinstance(value, Function) and not write.method and _is_unbound(value):
                    yield from _bound(value, owner, read, evaluator)
                elif (
                    isinstance(value, Instance)
                    and not write.method
                    and any(evaluator.classes.members(value.symbol, "__get__"))
                ):
                    yield Unknown("a descriptor gives it", read)
                elif write in declarations or not (declarations and isinstance(value, Unknown)):
                    yield value


def _deciding(members: list[Member]) -> list[Member]:
    """A method or a declaration hides what bases give. A plain assignment only adds to it."""
    settles = (any(one.value.kind in ("definition", "declared") for one in member.writes) for member in members)
    last = next((position for position, does in enumerate(settles) if does), len(members))
    return members[: last + 1]


def _is_unbound(function: Function) -> bool:
    """A plain method that is read from its class is a function still, and another class may adopt it."""
    decorators = function.symbol.definition.decorators if function.symbol.definition else ()
    is_plain = "classmethod" not in decorators and "staticmethod" not in decorators
    return function.receiver is None or (isinstance(function.receiver, Class) and is_plain)


def _bound(function: Function, owner: Class | Instance, read: Written, evaluator: Evaluator) -> Iterable[Value]:
    method = Function(function.symbol, owner)
    assert function.symbol.definition
    if isinstance(owner, Instance) and not PROPERTIES.isdisjoint(function.symbol.definition.decorators):
        return returned_by(method, read, evaluator)
    return [method]
