"""An annotation as the shapes and bounds that it allows."""

from collections.abc import Iterator

from reviewer.semantics.classes.fields import record_of
from reviewer.semantics.libraries import declarations
from reviewer.semantics.libraries.typing import FIRST_ARGUMENT, MAPPINGS, SEQUENCES, canonical
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.schema import ANY, Bound, Scalar, Shape
from reviewer.semantics.tracing.formulas import Constant, constant_of
from reviewer.semantics.values.kinds import Foreign, Instance, Value, Written
from reviewer.semantics.values.terms import Term

_DEEPEST = 4


def shapes_of(annotation: Term, path: str, program: Program, depth: int = 0) -> tuple[Shape, ...]:
    """The members of an annotation's union, with all of a Literal's values as one choice."""
    if depth > _DEEPEST:
        return ANY
    shapes = [_shape(value, program, depth) for value in program.allowed(annotation, path)]
    literals = [shape for shape in shapes if shape.kind == "choice" and not shape.names]
    joined = [Shape("choice", tuple(one for shape in literals for one in shape.choices))] if literals else []
    return (*joined, *(shape for shape in shapes if shape not in literals)) or ANY


def scalar_of(term: Term, path: str, program: Program) -> tuple[Scalar] | None:
    """The one literal that a term is, in a tuple."""
    match program.values(term, path):
        case (Written(term=literal),):
            return _literal(literal)
    return None


def extras_of(annotation: Term, path: str, program: Program, depth: int = 0) -> Iterator[Written]:
    """All that `Annotated` adds to an annotation or to a member of its union, through aliases."""
    if depth > _DEEPEST:
        return
    if annotation.kind == "operation":
        yield from (extra for part in annotation.parts for extra in extras_of(part, path, program, depth))
    elif annotation.kind == "subscript":
        form = library_name(annotation.parts[0], path, program)
        if form == "typing.Annotated":
            yield from (Written(extra, path) for extra in annotation.parts[2:])
        inner = annotation.parts[1:2] if form in FIRST_ARGUMENT else annotation.parts[1:]
        yield from (extra for part in inner for extra in extras_of(part, path, program, depth + 1))
    else:
        for value in program.values(annotation, path):
            if isinstance(value, Foreign) and value.origin and value.name.endswith("[]"):
                yield from extras_of(value.origin.term, value.origin.path, program, depth + 1)


def bounds_of(call: Written, program: Program) -> Iterator[Bound]:
    """The bounds that a call such as `Field(gt=0)` sets."""
    for keyword, relation in declarations.BOUND_KEYWORDS.items():
        term = call.term.argument(None, keyword) if call.term.kind == "call" else None
        match scalar_of(term, call.path, program) if term else None:
            case (int(limit) | float(limit),):
                yield Bound(relation, limit)


def library_name(term: Term, path: str, program: Program) -> str:
    """The canonical name of a library's thing. Empty for any other."""
    return next((canonical(one.name) for one in program.values(term, path) if isinstance(one, Foreign)), "")


def _shape(value: Value, program: Program, depth: int) -> Shape:
    if isinstance(value, Written):
        literal = _literal(value.term)
        return ANY[0] if literal is None else Shape("none") if literal == (None,) else Shape("choice", literal)
    if isinstance(value, Instance):
        return _of_class(value.symbol, program)
    if not isinstance(value, Foreign):
        return ANY[0]
    name = value.name.removesuffix("()")
    arguments = value.origin.term.parts[1:] if value.origin and value.origin.term.kind == "subscript" else ()
    if name in SEQUENCES or name in MAPPINGS:
        inner = arguments[name in MAPPINGS :]
        items = shapes_of(inner[0], value.origin.path, program, depth + 1) if inner and value.origin else ANY
        return Shape("mapping" if name in MAPPINGS else "list", items=items)
    if name == "tuple":
        return Shape("list", items=ANY)
    if name in declarations.BOUNDED:
        kind, relation = declarations.BOUNDED[name]
        return Shape(kind, bounds=(Bound(relation, 0),))
    return Shape(declarations.SCALARS.get(name, "any"))


def _of_class(symbol: Symbol, program: Program) -> Shape:
    order, body = program.classes.order(symbol), program.bodies.of_class(symbol)
    if record_of(symbol, program):
        return Shape("section", symbol=symbol)
    is_enum = any(isinstance(one, Foreign) and one.name in declarations.ENUMS for one in order)
    if not (is_enum and body) or any(program.classes.members(symbol, "_missing_")) or "__new__" in body.members:
        return Shape("any", symbol=symbol)
    members = {
        name: writes[-1].value
        for name, writes in body.members.items()
        if not (name.startswith("_") or writes[-1].method or writes[-1].value.kind == "definition")
    }
    values = [scalar_of(term, symbol.path, program) for term in members.values()]
    if not members or None in values:
        return ANY[0]
    return Shape("choice", tuple(value[0] for value in values if value), tuple(members))


def _literal(term: Term) -> tuple[Scalar] | None:
    constant = constant_of(term)
    return (constant.value,) if isinstance(constant, Constant) else None
