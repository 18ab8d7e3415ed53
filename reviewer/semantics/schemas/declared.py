"""The schema that a class or a function's signature declares."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from reviewer.semantics.calls.binding import ANY_OTHERS
from reviewer.semantics.calls.functions import call_function
from reviewer.semantics.calls.objects import construct
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.classes.fields import Field, Record, record_of
from reviewer.semantics.libraries import declarations
from reviewer.semantics.libraries.records import BASES_WITHOUT_FIELDS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.schema import Opening, Option, Schema, Shape
from reviewer.semantics.schemas.shapes import bounds_of, extras_of, library_name, scalar_of, shapes_of
from reviewer.semantics.tracing.formulas import OPAQUE, Constant, Formula
from reviewer.semantics.tracing.tracer import scopes_of
from reviewer.semantics.values.kinds import Class, Foreign, Function, Written
from reviewer.semantics.values.terms import NONE, UNKNOWN, Term

_ANY_FIELD = "*"


def declared_by(target: Class | Function, program: Program) -> Schema | None:
    """A record's fields, or else the keywords that a call takes. None if what it runs cannot be seen."""
    record = record_of(target.symbol, program) if isinstance(target, Class) else None
    if record and not _has_own_constructor(target.symbol, record, program):
        return _of_record(target.symbol, record, program)
    call = partial(construct, target) if isinstance(target, Class) else partial(call_function, target)
    reached = list(call(ANY_OTHERS, program.evaluator))
    is_one = len({one.callee for one in reached if isinstance(one, Reached)}) == 1
    return _of_signature(target.symbol, reached[0], program) if is_one and isinstance(reached[0], Reached) else None


def default_of(term: Term, path: str, program: Program) -> Formula:
    """A default, as a constant if it is one."""
    scalar = scalar_of(term, path, program)
    return Constant(scalar[0]) if scalar else OPAQUE


def _has_own_constructor(symbol: Symbol, record: Record, program: Program) -> bool:
    order, written = program.classes.order(symbol), next(program.classes.members(symbol, "__init__"), None)
    is_nearer = written is not None and order.index(written.owner) <= order.index(record.maker)
    return record.kind != "pydantic" and (is_nearer or not record.makes_init)


def _of_signature(symbol: Symbol, reached: Reached, program: Program) -> Schema | None:
    body, path = program.bodies.of_function(reached.callee), reached.callee.path
    if body is None or symbol.definition is None:
        return None
    found = {}
    for parameter in reached.parameters:
        if parameter.kind not in ("*", "**"):
            annotation, default = program.bodies.declaration(body.parameters.get(parameter.name, UNKNOWN), path)
            found[parameter.name] = Option(
                parameter.name,
                path,
                body.line,
                keys=(parameter.name,),
                shapes=shapes_of(annotation, path, program) + (Shape("none"),) * (default == NONE),
                default=None if parameter.default is None else default_of(default, path, program),
                required=parameter.default is None,
            )
    opening = Opening(reached.doubt, "a library") if reached.doubt else None
    if any(parameter.kind == "**" for parameter in reached.parameters):
        opening = Opening("it takes any keyword", "design")
    return Schema(symbol.definition.name, "signature", path, body.line, found, opening, symbol=symbol)


def _of_record(symbol: Symbol, record: Record, program: Program) -> Schema:
    assert symbol.definition
    if (settings_call := _pydantic_decorator(record.maker, program)) is not None:
        record = record._replace(kind="pydantic")
    order = program.classes.order(symbol)
    owners = [one for one in order if isinstance(one, Symbol)]
    settings = dict(pair for owner in reversed(owners) for pair in _settings(owner, program))
    settings |= {"extra": ""} if settings_call and settings_call.argument(None, "config") else {}
    early = {name for owner in owners for name in _validated_early(owner, program)}
    members = {name for body in map(program.bodies.of_class, owners) if body for name in body.members}
    found = {}
    for field in record.fields.values():
        is_reassigned = any(write.method for one in program.classes.members(symbol, field.name) for write in one.writes)
        is_converted = field.name in early or _ANY_FIELD in early or (is_reassigned and record.kind != "pydantic")
        if field.in_init:
            found[field.name] = _option(field, is_converted, program)
    is_settings = any(isinstance(one, Foreign) and one.name in declarations.SETTINGS_BASES for one in order)
    extra = settings.get("extra", "forbid" if is_settings else "ignore")
    unknown: Literal["refused", "dropped", "kept"] = "refused"
    if record.kind == "typeddict" or (record.kind == "pydantic" and extra == "allow"):
        unknown = "kept"
    elif record.kind == "pydantic" and extra != "forbid":
        unknown = "dropped"
    opening = None
    if not record.is_complete:
        bases = [one.name for one in order if isinstance(one, Foreign) and one.name not in BASES_WITHOUT_FIELDS]
        opening = Opening(f"its base {f'`{bases[0]}` ' if bases else ''}may have more fields", "a library")
    elif record.kind == "pydantic" and (extra not in ("ignore", "forbid", "allow") or "alias_generator" in settings):
        opening = Opening("its settings may allow other names", "a library")
    elif record.kind == "pydantic" and extra == "allow":
        opening = Opening("it allows extra keys", "design")
    elif record.kind == "pydantic" and ("" in early or "__init__" in members):
        opening = Opening("its own code sees the keys before they are checked", "our code")
    name, line = symbol.definition.name, symbol.definition.line
    return Schema(name, record.kind, symbol.path, line, found, opening, unknown, frozenset(members), symbol=symbol)


def _pydantic_decorator(symbol: Symbol, program: Program) -> Term | None:
    """pydantic's `dataclass` makes a class that takes its keys and values as a model does."""
    body = program.bodies.of_class(symbol)
    calls = (one if one.kind == "call" else Term("call", parts=(one,)) for one in (body.decorators if body else ()))
    named = ((call, library_name(call.parts[0], symbol.path, program)) for call in calls)
    return next((call for call, name in named if name == declarations.PYDANTIC_DATACLASS), None)


def _option(field: Field, is_converted: bool, program: Program) -> Option:
    path = field.owner.path
    extras = list(extras_of(field.annotation, path, program))
    callees = {library_name(one.term.parts[0], one.path, program) for one in extras if one.term.kind == "call"}
    calls = [Written(field.specifier, path), *extras]
    specified = field.specifier.kind == "call"
    given = field.value
    if specified and field.value == field.specifier:
        given = field.specifier.argument(0, "default") or UNKNOWN
    shapes = shapes_of(field.annotation, path, program)
    # Which member of a union an `Annotated` belongs to is not kept.
    if len([shape for shape in shapes if shape.kind != "none"]) == 1 and shapes[0].kind in ("int", "float"):
        bounds = (*shapes[0].bounds, *(one for call in calls for one in bounds_of(call, program)))
        shapes = (shapes[0]._replace(bounds=tuple(dict.fromkeys(bounds))), *shapes[1:])
    return Option(
        field.name,
        path,
        field.line,
        keys=tuple(dict.fromkeys([field.keyword, *_aliases(calls, program), field.name])),
        shapes=shapes + (Shape("none"),) * (given == NONE),
        default=default_of(given, path, program) if field.has_default else None,
        required=not field.has_default,
        converted=is_converted
        or not callees <= declarations.HARMLESS_EXTRAS
        or (specified and field.specifier.argument(None, "converter") is not None),
    )


def _aliases(calls: list[Written], program: Program) -> Iterator[str]:
    for call in calls:
        for keyword in declarations.ALIAS_KEYWORDS if call.term.kind == "call" else ():
            alias = call.term.argument(None, keyword) or UNKNOWN
            for term in alias.walk() if alias.kind == "call" else [alias]:
                match scalar_of(term, call.path, program):
                    case (str(name),):
                        yield name


def _settings(owner: Symbol, program: Program) -> Iterator[tuple[str, str]]:
    """A pydantic model's own settings: in `model_config`, in an inner `Config`, or as the class's keywords."""
    body, summary = program.bodies.of_class(owner), program.bodies.summary(owner.path)
    if body is None or owner.definition is None:
        return
    given = dict(body.keywords)
    for inner in summary.classes.get(f"{owner.definition.name}.Config", ()):
        given |= {name: writes[-1].value for name, writes in inner.members.items()}
    for write in body.members.get("model_config", ()):
        term = write.value.parts[1] if write.value.kind == "declared" else write.value
        value = next(iter(program.values(term, owner.path)), None)
        origin = value.origin if isinstance(value, Foreign) else value
        parts = origin.term.parts if isinstance(origin, Written) else (Term("star"),)
        given |= {"extra": UNKNOWN} if any(part.kind == "star" for part in parts) else {}
        given |= {part.text: part.parts[0] for part in parts if part.kind == "keyword"}
        given |= {part.parts[0].text: part.parts[1] for part in parts if part.kind == "pair"}
    yield from ((name, term.text if term.kind == "string" else term.name) for name, term in given.items())


def _validated_early(owner: Symbol, program: Program) -> Iterator[str]:
    """The fields that validators may change before they are checked, and the empty name if one sees all the keys."""
    body, functions = program.bodies.of_class(owner), program.bodies.summary(owner.path).functions
    for name in body.members if body and owner.definition else ():
        assert owner.definition
        for method in functions.get(f"{owner.definition.name}.{name}", ()):
            for call in (one for one in method.decorators if one.kind == "call"):
                mode, pre = call.argument(None, "mode"), call.argument(None, "pre")
                if (mode is None or mode.text == "after") and (pre is None or pre.text == "False"):
                    continue
                kind = library_name(call.parts[0], owner.path, program).rpartition(".")[2]
                if kind in declarations.FIELD_VALIDATORS:
                    named = (one for one in call.parts[1:] if one.kind != "keyword")
                    yield from (one.text if one.kind == "string" else _ANY_FIELD for one in named)
                elif kind in declarations.MODEL_VALIDATORS:
                    yield ""
                    yield from _assigned_keys(owner.path, method.line, program)


def _assigned_keys(path: str, line: int, program: Program) -> Iterator[str]:
    """The keys that a function sets in any mapping."""
    scope = scopes_of(path, program.tree).get(line)
    for use in scope.uses if scope else ():
        if use.value and use.term.kind == "subscript":
            keys = program.values(use.term.parts[-1], path)
            yield from (key.term.text for key in keys if isinstance(key, Written))
