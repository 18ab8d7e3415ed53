"""The schema of a click or typer command."""

from dataclasses import replace

from reviewer.semantics.libraries import declarations, loaders
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.declared import default_of
from reviewer.semantics.schemas.parsers import constants_in
from reviewer.semantics.schemas.schema import ANY, Count, Opening, Option, Schema, Shape
from reviewer.semantics.schemas.shapes import extras_of, library_name, shapes_of
from reviewer.semantics.tracing.formulas import NOTHING, Code
from reviewer.semantics.values.kinds import Written
from reviewer.semantics.values.terms import UNKNOWN, Term

_TRUE = Term("constant", "True")
_NO_CALL = Term("call", parts=(UNKNOWN,))
_MAKERS = (*loaders.SUBCOMMANDS, "callback")


def click_schema(function: Symbol, program: Program) -> Schema:
    """The options that a function's decorators declare."""
    schema, path = _bare(function, program), function.path
    body, found, opening = program.bodies.of_function(function), dict(schema.options), schema.opening
    for decorator in body.decorators if body else ():
        callee = decorator.parts[0] if decorator.kind == "call" else decorator
        name = library_name(callee, path, program)
        if name in declarations.CLICK_PARAMETERS and (option := _click_option(decorator, path, program)):
            found[option.name] = option
        elif flag := declarations.CLICK_FLAGS.get(name):
            found[flag] = Option(flag[2:], path, decorator.line, flags=(flag,), takes=0)
        elif name not in declarations.CLICK_NEUTRAL and callee.name not in _MAKERS:
            opening = Opening(f"its decorator `{callee.name}` may add options", "a library")
    return replace(schema, options=found, opening=opening)


def typer_schema(function: Symbol, program: Program) -> Schema:
    """The options that typer makes of a function's parameters."""
    schema, path = _bare(function, program), function.path
    body, found = program.bodies.of_function(function), dict(schema.options)
    for parameter in function.definition.parameters if function.definition and body else ():
        assert body
        annotation, default = program.bodies.declaration(body.parameters[parameter.name], path)
        if library_name(annotation, path, program) == "typer.Context":
            continue
        calls = [default, *(extra.term for extra in extras_of(annotation, path, program))]
        call = next((one for one in calls if _callee(one, path, program) in declarations.TYPER_PARAMETERS), _NO_CALL)
        is_the_default = call is default
        given = call.argument(0, "default") if is_the_default else default if parameter.default else None
        is_required = given is None or given.text == "..."
        is_positional = call.parts[0].name == "Argument" or (call is _NO_CALL and is_required)
        shapes = shapes_of(annotation, path, program)
        is_switch = any(shape.kind == "bool" for shape in shapes) or (given or UNKNOWN).text in ("True", "False")
        made = f"--{parameter.name.lower().replace('_', '-')}"
        flags = _flags(call.positional[is_the_default:]) or (made, *[f"--no-{made[2:]}"] * is_switch)
        is_list = any(shape.kind == "list" for shape in shapes)
        found[parameter.name] = Option(
            parameter.name,
            path,
            call.line or body.line,
            flags=() if is_positional else flags,
            shapes=ANY if is_list else shapes,
            default=None if given is None or is_required else default_of(given, path, program),
            required=is_required and not any(call.argument(None, name) for name in ("envvar", "prompt")),
            positional=is_positional,
            takes="*" if is_list else 0 if is_switch or call.argument(None, "count") else 1,
        )
    return replace(schema, options=found)


def _bare(function: Symbol, program: Program) -> Schema:
    """A command with no options but `--help`, under the name by which it is run."""
    body, path = program.bodies.of_function(function), function.path
    assert body
    assert function.definition
    made = next((one for one in body.decorators if one.kind == "call" and one.parts[0].name in _MAKERS), _NO_CALL)
    named = made.argument(0, "name")
    name = named.text if named and named.kind == "string" else function.definition.name.lower().replace("_", "-")
    is_custom = made.argument(None, "context_settings") or made.argument(None, "cls")
    opening = Opening("it has settings of its own", "a library") if is_custom else None
    found = {"--help": Option("help", path, body.line, flags=("--help",), takes=0)}
    return Schema(name, "parser", path, body.line, found, opening, symbol=function)


def _click_option(call: Term, path: str, program: Program) -> Option | None:
    if any(part.kind not in ("string", "keyword") for part in call.parts[1:]) or not call.positional:
        return None
    flags, words = _flags(call.positional), [one.text for one in call.positional]
    longest = next((flag for flag in flags if flag.startswith("--")), words[0])
    name = next((word for word in words if word.isidentifier()), longest.lstrip("-").replace("-", "_")).lower()
    default, nargs, required = (call.argument(None, keyword) for keyword in ("default", "nargs", "required"))
    is_switch = any("/" in word for word in words) or any(
        call.argument(None, keyword) for keyword in ("is_flag", "count", "flag_value")
    )
    takes: Count = 1 if nargs is None else int(nargs.text) if nargs.text.isdecimal() else "*"
    is_supplied = default or any(call.argument(None, keyword) for keyword in ("envvar", "prompt"))
    return Option(
        name,
        path,
        call.line,
        flags=flags,
        shapes=_click_shapes(call.argument(None, "type") or UNKNOWN, path, program),
        default=default_of(default, path, program) if default else NOTHING,
        required=not is_supplied and (required == _TRUE if required or flags else takes != "*"),
        positional=not flags,
        takes=0 if is_switch else takes,
    )


def _click_shapes(kind: Term, path: str, program: Program) -> tuple[Shape, ...]:
    name = _callee(kind, path, program) or library_name(kind, path, program)
    if name == "click.Choice" and len(kind.parts) == 2:
        choices = constants_in(Code(Written(kind.parts[1], path)), program)
        return (Shape("choice", choices),) if choices else ANY
    return (Shape(declarations.SCALARS.get(name, "any")),)


def _flags(declared: list[Term]) -> tuple[str, ...]:
    parts = (part.strip() for one in declared if one.kind == "string" for part in one.text.split("/"))
    return tuple(part for part in parts if part.startswith("-"))


def _callee(term: Term, path: str, program: Program) -> str:
    return library_name(term.parts[0], path, program) if term.kind == "call" else ""
