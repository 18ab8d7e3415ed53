"""What a call, or a `with` statement, gives."""

from collections.abc import Iterable, Iterator

from reviewer.semantics.calls.binding import Argument, arguments_of
from reviewer.semantics.calls.decorators import keeps_its_result
from reviewer.semantics.calls.functions import call_function
from reviewer.semantics.calls.remote import REFERENCE, remote_result, run_remotely
from reviewer.semantics.libraries.results import CONTAINER_METHODS, CONTEXT_MANAGERS, RESULTS, RETURN_THEIR_MODULE
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.containers import is_container
from reviewer.semantics.values.evaluation import Evaluator
from reviewer.semantics.values.kinds import (
    Class,
    Coroutine,
    Foreign,
    Function,
    Instance,
    Partial,
    Unknown,
    Value,
    Written,
    present,
)
from reviewer.semantics.values.summary import FunctionBody
from reviewer.semantics.values.terms import Term, attribute, either, item, sequence_of

_UNFETCHED = Unknown("what is waited for is not known")


def result_of_call(call: Written, evaluator: Evaluator) -> Iterator[Value]:
    """The results of everything that a call may reach."""
    if same := _known_method(call, evaluator):
        yield from evaluator.values(same, call.path)
        return
    for callee in present(evaluator.values(call.term.parts[0], call.path)):
        yield from remote_result(callee, call, evaluator) or _result(callee, call, evaluator)


def returned_by(function: Function, call: Written, evaluator: Evaluator) -> Iterable[Value]:
    """What a function's body gives back to a call or, for a property, to a read."""
    body, path = evaluator.bodies.of_function(function.symbol), function.symbol.path
    if body is None or not keeps_its_result(function.symbol, evaluator):
        return [Unknown("a decorator may change its result", call)]
    if function.receiver and _returns_its_receiver(body):
        is_built = isinstance(function.receiver, Class)
        return [Instance(function.receiver.symbol, function.receiver.exact) if is_built else function.receiver]

    def given() -> Iterator[Value]:
        if body.is_stub:
            yield Unknown("its body is a stub", call)
        for term in [sequence_of(either(body.yields))] if body.yields else () if body.is_stub else body.returns:
            for value in evaluator.values(term, path):
                yield from _with_arguments(value, function, body, call, evaluator)

    return evaluator.declared(body.annotation, given, path)


def entered(statement: Written, evaluator: Evaluator) -> Iterator[Value]:
    """What `with` binds: the result of `__enter__`, or what a function under `contextmanager` yields."""
    manager, path = statement.term.parts[0], statement.path
    for callee in evaluator.values(manager.parts[0], path) if manager.kind == "call" else ():
        path_of, definition = callee.symbol if isinstance(callee, Function) else Symbol("")
        body = evaluator.bodies.of_function(Symbol(path_of, definition))
        if body and definition and CONTEXT_MANAGERS.intersection(definition.decorators):
            yield from evaluator.values(either(body.yields), path_of)
            return
    yield from evaluator.values(Term("call", parts=(attribute(manager, "__enter__"),)), path)


def fetched(reference: Value, use: Written, evaluator: Evaluator) -> Iterator[Value]:
    """What `ray.get` or `await` gives for the result of a remote call, or for a list of them."""
    if isinstance(reference, Written) and is_container(reference):
        each = Term("call", parts=(Term("import", "ray.get"), item(reference.term)))
        yield Written(sequence_of(each), reference.path)
    elif isinstance(reference, Foreign) and reference.name == REFERENCE and (call := reference.origin):
        for callee in evaluator.values(call.term.parts[0], call.path):
            for one in run_remotely(callee, evaluator) or [callee]:
                yield from returned_by(one, call, evaluator) if isinstance(one, Function) else [_UNFETCHED]
    else:
        yield Unknown(_UNFETCHED.because, use)


def _known_method(call: Written, evaluator: Evaluator) -> Term | None:
    """The term that stands for a call to a container's method, or to one that gives back its torch module."""
    method = call.term.parts[0]
    if method.kind != "attribute" or not (method.text in CONTAINER_METHODS or method.text in RETURN_THEIR_MODULE):
        return None
    owners = present(evaluator.values(method.parts[0], call.path))
    if method.text in CONTAINER_METHODS:
        return CONTAINER_METHODS[method.text](method.parts[0], call.term) if any(map(is_container, owners)) else None
    inherited = (
        isinstance(owner, Instance)
        and Foreign("torch.nn.Module") in evaluator.classes.order(owner.symbol)
        and not any(evaluator.classes.members(owner.symbol, method.text))
        for owner in owners
    )
    return method.parts[0] if any(inherited) else None


def _result(callee: Value, call: Written, evaluator: Evaluator) -> Iterable[Value]:
    match callee:
        case Class():
            if any(evaluator.classes.members(callee.symbol, "__new__")):
                return [Unknown("its class has a `__new__`, which may give anything", call)]
            return [Instance(callee.symbol, callee.exact)]
        case Function():
            body = evaluator.bodies.of_function(callee.symbol)
            is_coroutine = body and body.is_async and not body.yields
            return [Coroutine(callee, call)] if is_coroutine else returned_by(callee, call, evaluator)
        case Instance():
            return _of_calling_an_object(callee, call, evaluator)
        case Partial():
            # Positions have shifted, so the call's arguments are left out.
            bare = Term("call", "", call.term.parts[:1], call.term.line)
            return _result(callee.callee, Written(bare, call.path), evaluator)
        case Foreign():
            return _of_a_library(callee, call, evaluator)
        case Written(term=Term(kind="lambda")):
            return evaluator.values(callee.term.parts[0], callee.path)
    return [Unknown(callee.because if isinstance(callee, Unknown) else "what is called is not known", call)]


def _of_calling_an_object(instance: Instance, call: Written, evaluator: Evaluator) -> Iterator[Value]:
    names = (name for name in ("__call__", "forward") if any(evaluator.classes.members(instance.symbol, name)))
    for method in evaluator.values(attribute(call.term.parts[0], next(names, "__call__")), call.path):
        if not isinstance(method, Function):
            yield Unknown("what is called is not known", call)
        elif method.receiver == instance:
            yield from _result(method, call, evaluator)


def _of_a_library(callee: Foreign, call: Written, evaluator: Evaluator) -> Iterable[Value]:
    name, first = canonical(callee.name), call.term.argument(0)
    if name in RESULTS:
        return evaluator.values(RESULTS[name](call.term), call.path)
    if name == "functools.partial" and first:
        supplied = Written(Term("call", "", call.term.parts[1:], call.term.line), call.path)
        return [Partial(one, supplied) for one in evaluator.values(first, call.path)]
    if name == "ray.remote" and first:
        return evaluator.values(first, call.path)
    if name == "ray.get" and first:
        return [value for one in evaluator.values(first, call.path) for value in fetched(one, call, evaluator)]
    if name == "type" and first and len(call.term.parts) == 2:
        return evaluator.values(attribute(first, "__class__"), call.path)
    return [Foreign(f"{callee.name}()", call)]


def _returns_its_receiver(body: FunctionBody) -> bool:
    """`return self`, `return cls(...)`, or `-> Self`: the result is of the class through which it was called."""
    made = (term.parts[0].kind == "cls" if term.kind == "call" else term.kind == "self" for term in body.returns)
    return canonical(body.annotation.text) == "typing.Self" or (bool(body.returns) and not body.yields and all(made))


def _with_arguments(
    value: Value, function: Function, body: FunctionBody, call: Written, evaluator: Evaluator
) -> Iterable[Value]:
    """A result that is one of the function's own parameters, or a list of it, is what this call passes."""
    if isinstance(value, Written) and value.term.kind == "comprehension" and value.term.text != "dict":
        match evaluator.values(item(value.term), value.path):
            case (element,) if passed := _passed_for(element, function, body, call, evaluator):
                return [Written(sequence_of(one.value), one.path) for one in passed]
    passed = _passed_for(value, function, body, call, evaluator)
    return [found for one in passed for found in evaluator.values(one.value, one.path)] if passed else [value]


def _passed_for(
    value: Value, function: Function, body: FunctionBody, call: Written, evaluator: Evaluator
) -> list[Argument]:
    origin = value.origin if isinstance(value, Unknown | Foreign) else None
    if origin is None or origin.path != function.symbol.path or origin.term not in body.parameters.values():
        return []
    arguments = arguments_of(call) if call.term.kind == "call" else ()
    given = [one.passed.get(origin.term.name) for one in call_function(function, arguments, evaluator)]
    passed = [one for one in given if one and one.path]
    return passed if len(passed) == len(given) else []
