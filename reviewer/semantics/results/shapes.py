"""The shapes of what a function gives: a tuple of three, a dict with these keys, one object, None."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from reviewer.semantics.calls.decorators import keeps_its_result
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.classes.members import Members
from reviewer.semantics.classes.overrides import overrides_reached
from reviewer.semantics.libraries.results import CONTEXT_MANAGERS
from reviewer.semantics.libraries.typing import canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import Demand
from reviewer.semantics.results.returns import Exit, returns_of
from reviewer.semantics.results.runs import run_by
from reviewer.semantics.values.kinds import Class, Foreign, Written
from reviewer.semantics.values.summary import FunctionBody
from reviewer.semantics.values.terms import NONE, UNKNOWN, Term

Kind = Literal["tuple", "named tuple", "dict", "single", "none", "unknown"]

_DEEPEST = 4
_MOST_SHAPES = 32


class Shape(NamedTuple):
    """One thing that `function` gives, at `exit`. It is `declared` if only an annotation says so."""

    kind: Kind
    function: Symbol
    exit: Exit
    value: Written
    size: int = 0
    keys: frozenset[str] = frozenset()
    declared: bool = False

    @property
    def outline(self) -> tuple[Kind, int, frozenset[str]]:
        """What two shapes that suit the same callers have in common."""
        return self.kind, self.size, self.keys

    def error(self, demand: Demand) -> str:
        """What a demand raises for this shape. Empty if it may be met."""
        is_unpacked = demand.kind in ("unpack", "unpack some")
        if self.kind == "none":
            return "AttributeError" if demand.kind == "attribute" else "TypeError"
        if self.kind in ("unknown", "single"):
            return "TypeError" if self.kind == "single" and (is_unpacked or demand.kind == "index") else ""
        if is_unpacked:
            fits = self.size == demand.size or (demand.kind == "unpack some" and self.size > demand.size)
            return "" if fits else "ValueError"
        if demand.kind == "attribute":
            has_it = self.kind == "named tuple" or hasattr({} if self.kind == "dict" else (), demand.name)
            return "" if has_it else "AttributeError"
        if self.kind == "dict":
            return "" if demand.name in self.keys or demand.kind == "arithmetic" else "KeyError"
        return "TypeError" if demand.kind != "index" else "IndexError" if demand.size > self.size else ""


def gives(function: Symbol, program: Program) -> tuple[bool, str]:
    """Whether a function's values must be waited for, and whether a `for` or a `with` takes them."""
    body, definition = program.bodies.of_function(function), function.definition
    if body is None or definition is None or not body.yields:
        return bool(body and body.is_async), ""
    return False, "with" if CONTEXT_MANAGERS.intersection(definition.decorators) else "for"


def is_plain(function: Symbol, program: Program) -> bool:
    """Whether a function's decorators are known to leave its values as they are."""
    decorators = function.definition.decorators if function.definition else ()
    is_a_manager = bool(decorators) and CONTEXT_MANAGERS.issuperset(decorators)
    return is_a_manager or keeps_its_result(function, program.evaluator)


def shapes_of(function: Symbol, program: Program, call: Reached | None = None, depth: int = 0) -> list[Shape]:
    """All that a function may give, less what the flags of a `call` rule out. A stub gives what it declares."""
    body, path = program.bodies.of_function(function), function.path
    if body is None:
        return []
    nowhere = Exit(UNKNOWN, body.line, ())
    declared = _declared(Shape("unknown", function, nowhere, Written(UNKNOWN, path)), body)
    if body.is_stub or body.is_placeholder:
        return [declared] if declared else []
    written = returns_of(function, program.tree).exits
    ends = (one for one in body.returns if one.kind in ("after", "unmatched") or one == NONE)
    falls = not body.yields and all(one.value != NONE for one in written) and any(program.values(e, path) for e in ends)
    exits = [one for one in written if not (call and _is_ruled_out(one, body, call, program))]
    found = [
        shape
        for one in [*exits, *[Exit(NONE, body.line, ())] * falls]
        for shape in _followed(Shape("unknown", function, one, Written(one.value, path)), program, depth)
    ]
    if len(found) > _MOST_SHAPES:
        return [Shape("unknown", function, nowhere, Written(UNKNOWN, path))]
    is_handed_on = len(found) == 1 and found[0].kind == "unknown" and _is_handed_on(found[0].exit.value)
    return [declared] if declared and is_handed_on else found


def _is_handed_on(value: Term) -> bool:
    """Whether a value is another function's result. Over one that is worked out on the spot, annotations go stale."""
    call = value.parts[0] if value.kind == "awaited" else value
    return call.kind == "call" and not any(one.kind in ("variable", "call") for one in call.parts[0].parts)


def _followed(shape: Shape, program: Program, depth: int, is_named: bool = False) -> Iterator[Shape]:
    term, path = shape.value.term, shape.value.path

    def onward(part: Term, is_named: bool) -> list[Shape]:
        return list(_followed(shape._replace(value=Written(part, path)), program, depth + 1, is_named))

    if depth > _DEEPEST:
        yield shape
    elif term.kind == "either":
        yield from (one for part in term.parts for one in onward(part, is_named))
    elif term.kind in ("variable", "declared"):
        given = term.parts[1] if term.parts else program.bodies.bound_to(term, path)
        yield from (shape if one.kind == "unknown" else one for one in onward(given, True))
    elif term.kind == "call" or (term.kind == "awaited" and term.parts[0].kind == "call"):
        # Once a dict is in a variable, anything may add to it.
        yield from (shape if one.kind == "dict" and is_named else one for one in _of_a_call(shape, program, depth))
    elif term.kind == "display" and term.text == "tuple" and all(one.kind != "star" for one in term.parts):
        yield shape._replace(kind="tuple", size=len(term.parts))
    elif term.kind == "display" and term.text == "dict" and not is_named:
        keys = frozenset(
            one.parts[0].text for one in term.parts if one.kind == "pair" and one.parts[0].kind == "string"
        )
        yield shape._replace(kind="dict", size=len(keys), keys=keys) if len(keys) == len(term.parts) else shape
    elif term.kind in ("constant", "number"):
        yield shape._replace(kind="none" if term == NONE else "single")
    else:
        yield shape


def _of_a_call(shape: Shape, program: Program, depth: int) -> list[Shape]:
    term, path = shape.value.term, shape.value.path
    is_awaited = term.kind == "awaited"
    term = term.parts[0] if is_awaited else term
    match program.values(term.parts[0], path):
        case (Class(symbol=symbol, exact=True),):
            return [_of_an_object(shape, symbol, program)]
    calls = [] if term.parts[0].name == "remote" else run_by(CallSite(term, -1, "", 0), path, program, by_name=False)
    found: list[Shape] = []
    for call in calls:
        function = call.reached.callee
        if call.reached.doubt or gives(function, program) != (is_awaited, "") or not is_plain(function, program):
            return [shape]
        inner = shapes_of(function, program, call.reached, depth + 1)
        if all(one.kind == "unknown" for one in inner) or any(overrides_reached(call, program)):
            return [shape]
        found += inner
    return found or [shape]


def _of_an_object(shape: Shape, symbol: Symbol, program: Program) -> Shape:
    members, record = program.tree.shared(Members), record_of(symbol, program)
    names = members.names(symbol)
    if record and program.classes.bases(symbol) == [Foreign("typing.NamedTuple")]:
        return shape._replace(kind="named tuple", size=len(record.parameters))
    is_bare = symbol.definition and set(symbol.definition.decorators) <= {"dataclasses.dataclass"}
    is_ours = all(isinstance(one, Symbol) for one in program.classes.order(symbol))
    is_single = is_bare and is_ours and names.isdisjoint({"__iter__", "__getitem__", "__new__"})
    return shape._replace(kind="single") if is_single else shape


def _declared(shape: Shape, body: FunctionBody) -> Shape | None:
    annotation = body.annotation
    if annotation.kind != "subscript" or canonical(annotation.parts[0].text) != "tuple" or body.yields:
        return None
    # `tuple[Tensor]` is commonly written for a tuple of any length.
    items = annotation.parts[1:]
    is_fixed = len(items) > 1 and all(one.text != "..." and one.kind != "unknown" for one in items)
    return shape._replace(kind="tuple", size=len(items), declared=True) if is_fixed else None


def _is_ruled_out(way: Exit, body: FunctionBody, call: Reached, program: Program) -> bool:
    """Whether a test on the way is of a parameter to which the call gives a constant that fails it."""
    for test, holds in way.tests:
        is_comparison = test.kind == "operation" and test.text in ("is", "is not") and test.parts[1] == NONE
        flag = test.parts[0] if is_comparison else test
        if flag not in body.parameters.values() or flag.kind != "parameter":
            continue
        default = UNKNOWN if call.binding.unpacks else program.bodies.declaration(flag, call.callee.path)[1]
        value = call.passed[flag.name].value if flag.name in call.passed else default
        outcome = (value == NONE) == (test.text == "is") if is_comparison else value.text == "True"
        if value.kind == "constant" and value.text != "..." and outcome != holds:
            return True
    return False
