"""One step towards a value, for each kind of term that is not one already."""

from collections.abc import Iterable, Iterator

from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.attributes import attribute_of
from reviewer.semantics.values.containers import contents, is_container
from reviewer.semantics.values.evaluation import Evaluator, Step
from reviewer.semantics.values.exits import never_returns
from reviewer.semantics.values.kinds import (
    Class,
    Coroutine,
    Foreign,
    Function,
    Instance,
    Unknown,
    Value,
    Written,
    present,
)
from reviewer.semantics.values.narrowing import is_covered, narrowed
from reviewer.semantics.values.results import entered, fetched, result_of_call, returned_by
from reviewer.semantics.values.terms import NONE, UNKNOWN, Term, attribute


def _imported(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    symbol = evaluator.modules.resolve(term.text, path)
    if symbol and not (symbol.definition and "." in symbol.definition.name):
        return evaluator.named(symbol)
    module, _, name = term.text.rpartition(".")
    module = module if module.strip(".") else f"{module}." * term.text.startswith(".")
    if module and evaluator.modules.resolve(module, path):
        return evaluator.values(attribute(Term("import", module), name), path)
    if term.text.startswith("."):
        return [Unknown("its module was not found", Written(term, path))]
    return [Foreign(term.text)]


def _builtin(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    starred = evaluator.modules.member(Symbol(path), term.text) if evaluator.bodies.has_star_import(path) else None
    return evaluator.named(starred) if starred else [Foreign(term.text)]


def _definition(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    symbol = evaluator.bodies.symbol(path, term.text, term.line)
    if symbol is None or symbol.definition is None:
        return [Unknown("its file could not be read")]
    if symbol.definition.kind == "class":
        return [Class(symbol)]
    return [] if symbol.definition.is_overload or symbol.definition.is_accessor else [Function(symbol)]


def _variable(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    return evaluator.values(evaluator.bodies.bound_to(term, path), path)


def _parameter(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    annotation, default = evaluator.bodies.declaration(term, path)
    passed = Unknown("it is a parameter with no annotation that names a class", Written(term, path))
    yield from evaluator.declared(annotation, lambda: [passed], path)
    if default == NONE:
        yield Written(default, path)


def _receiver(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    bodies = evaluator.bodies.summary(path).classes.get(term.text, [])
    symbol = evaluator.bodies.symbol(path, term.text, bodies[0].line) if len(bodies) == 1 else None
    if symbol is None:
        return [Unknown("its class is defined more than once")]
    return [Class(symbol, exact=False) if term.kind == "cls" else Instance(symbol)]


def _attribute(evaluator: Evaluator, term: Term, path: str) -> Iterator[Value]:
    for owner in present(evaluator.values(term.parts[0], path)):
        yield from attribute_of(owner, Written(term, path), evaluator)


def _taken_out(evaluator: Evaluator, term: Term, path: str) -> Iterator[Value]:
    key = _key(evaluator, term, path) if term.kind == "subscript" else None
    for owner in present(evaluator.values(term.parts[0], path)):
        if is_container(owner) and key == Term("operation", ":"):
            yield owner
        elif is_container(owner):
            yield from (value for one in contents(owner, key) for value in evaluator.values(one.term, one.path))
        elif isinstance(owner, Foreign) and key:
            yield Foreign(f"{owner.name}[]", Written(term, path))
        elif isinstance(owner, Class) and key and key.kind != "string":
            yield owner
        else:
            yield Unknown("what it is taken from is not known", Written(term, path))


def _key(evaluator: Evaluator, subscript: Term, path: str) -> Term:
    if len(subscript.parts) != 2:
        return UNKNOWN
    match evaluator.values(subscript.parts[1], path):
        case (Written(term=key),):
            return key
    return UNKNOWN


def _awaited(evaluator: Evaluator, term: Term, path: str) -> Iterator[Value]:
    for value in evaluator.values(term.parts[0], path):
        if isinstance(value, Coroutine):
            yield from returned_by(value.function, value.call, evaluator)
        else:
            yield from fetched(value, Written(term, path), evaluator)


def _operation(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    if term.text != "or":
        return [Written(term, path)]
    left, right = (evaluator.values(part, path) for part in term.parts)
    return [*present(left), *right]


def _after(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    return [] if never_returns(term.parts[0], path, evaluator) else [Written(NONE, path)]


def _filled(evaluator: Evaluator, term: Term, path: str) -> Iterable[Value]:
    """Tensors and first-party objects have methods called `add` and `update` too."""
    values = evaluator.values(term.parts[0], path)
    return [Written(term, path) if isinstance(one, Written) and is_container(one) else one for one in values]


STEPS: dict[str, Step] = {
    "import": _imported,
    "builtin": _builtin,
    "definition": _definition,
    "variable": _variable,
    "parameter": _parameter,
    **dict.fromkeys(("self", "cls", "super"), _receiver),
    "attribute": _attribute,
    "call": lambda evaluator, term, path: result_of_call(Written(term, path), evaluator),
    "subscript": _taken_out,
    "item": _taken_out,
    "entered": lambda evaluator, term, path: entered(Written(term, path), evaluator),
    "awaited": _awaited,
    "operation": _operation,
    "filled": _filled,
    "after": _after,
    "unmatched": lambda evaluator, term, path: [] if is_covered(term, path, evaluator) else [Written(NONE, path)],
    "narrowed": lambda evaluator, term, path: narrowed(term, path, evaluator),
    "either": lambda evaluator, term, path: [value for part in term.parts for value in evaluator.values(part, path)],
    "declared": lambda evaluator, term, path: evaluator.declared(
        term.parts[0], lambda: evaluator.values(term.parts[1], path), path
    ),
    "unknown": lambda evaluator, term, path: [Unknown("it is computed in a way that is not followed")],
}
