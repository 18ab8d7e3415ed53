"""The schema that calls to an argparse parser declare."""

from collections.abc import Iterator

from reviewer.semantics.libraries import declarations, loaders
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.schema import ANY, Count, Opening, Option, Scalar, Schema, Shape, widest
from reviewer.semantics.schemas.shapes import library_name, scalar_of
from reviewer.semantics.tracing.formulas import NOTHING, OPAQUE, Code, Constant, Formula, Key, elements_of, text_of
from reviewer.semantics.tracing.trace import Arguments, ParserCall, Trace
from reviewer.semantics.values.kinds import Written

_TRUE, _FALSE = Constant(True), Constant(False)
_COUNTS: dict[str | None, Count] = {"?": "?", "*": "*", "+": "+", "...": "..."}
_DEEPEST = 6


def parser_schema(parser: Key, trace: Trace, program: Program, depth: int = 0) -> Schema:
    """A parser's options by their first flag, or a positional one's name, with its parents' and subcommands'."""
    calls = trace.parsers.get(parser, [])
    made = next((call for call in calls if call.method in ("", "add_parser")), ParserCall("", Arguments(), "", 0))
    found: dict[str, Option] = {}
    members: set[str] = set()
    openings = list(_openings(parser, made, trace, program))
    for parent in elements_of(made.arguments.get(None, "parents")) or () if depth < _DEEPEST else ():
        inherited = parser_schema(parent, trace, program, depth + 1) if isinstance(parent, Key) else None
        found |= inherited.options if inherited else {}
        members |= inherited.members if inherited else set()
        openings.append(inherited.opening if inherited else Opening("one of its parents is not known", "a library"))
    if made.arguments.get(None, "add_help") != _FALSE:
        found["-h"] = Option("help", made.path, made.line, flags=("-h", "--help"), takes=0)
    for call in calls:
        if call.method == "add_argument" and (option := _option(call, program)):
            found[(*option.flags, option.name)[0]] = option
        elif call.method == "set_defaults" and not call.arguments.spread:
            members.update(name for name, _ in call.arguments.keywords)
        elif call.method == "add_subparsers":
            members.update(filter(None, [text_of(call.arguments.get(None, "dest"))]))
        elif not (call is made or _declares_nothing(call.method)):
            by_ours = call.method in ("add_argument", "set_defaults")
            because = f"what `{call.method}` adds at {call.path}:{call.line} is not known"
            openings.append(Opening(because, "design" if by_ours else "a library"))
    commands = dict(_commands(parser, trace, program, depth))
    if "" in commands:
        openings.append(Opening("the name of a subcommand is computed", "design"))
    return Schema(
        " ".join([made.path.rpartition("/")[2], *parser.keys]),
        "parser",
        made.path,
        made.line,
        found,
        widest(openings),
        members=frozenset(members),
        commands=commands,
        allows_prefixes=made.arguments.get(None, "allow_abbrev") != _FALSE,
    )


def constants_in(formula: Formula | None, program: Program) -> tuple[Scalar, ...] | None:
    """The items of a list, or the keys of a dict, if they are all literals."""
    if isinstance(formula, Code):
        match program.values(formula.written.term, formula.written.path):
            case (Written(term=term, path=path),) if term.kind == "display":
                parts = (part.parts[0] if part.kind == "pair" else part for part in term.parts)
                scalars = [scalar_of(part, path, program) for part in parts]
                return None if None in scalars else tuple(one[0] for one in scalars if one)
    items = elements_of(formula)
    constants = [one.value for one in items or () if isinstance(one, Constant)]
    return tuple(constants) if items and len(constants) == len(items) else None


def _openings(parser: Key, made: ParserCall, trace: Trace, program: Program) -> Iterator[Opening | None]:
    if place := trace.handed_on.get(parser):
        yield Opening(f"it is handed to other code at {place[0]}:{place[1]}", "a library")
    parents = made.arguments.get(None, "parents")
    if made.arguments.spread or (parents and elements_of(parents) is None):
        yield Opening("it is made with arguments that are not known", "a library")
    if made.arguments.get(None, "prefix_chars") or made.arguments.get(None, "fromfile_prefix_chars"):
        yield Opening("it has prefixes of its own", "design")
    if made.owner and made.owner.symbol.definition:
        yield Opening(f"`{made.owner.symbol.definition.name}` may add options, or take some out", "our code")


def _commands(parser: Key, trace: Trace, program: Program, depth: int) -> Iterator[tuple[str, Schema]]:
    for key, calls in list(trace.parsers.items()):
        if key.keys and Key(key.source, key.keys[:-1]) == parser:
            schema = parser_schema(key, trace, program, depth + 1)
            aliases = constants_in(calls[0].arguments.get(None, "aliases"), program) or ()
            yield from ((str(name), schema) for name in (key.keys[-1], *aliases))


def _option(call: ParserCall, program: Program) -> Option | None:
    arguments = call.arguments
    names = [_text(one, program) for one in arguments.positional]
    dest = arguments.get(None, "dest")
    if not (arguments.whole and (names or dest)) or "" in names or (dest and not _text(dest, program)):
        return None
    flags = [name for name in names if name.startswith("-")]
    first = next((flag for flag in flags if flag.startswith("--")), names[0] if names else "")
    name = _text(dest, program) if dest else first.lstrip("-").replace("-", "_") if flags else first
    given = arguments.get(None, "action")
    action = (_text(given, program) or _library(given, program)) if given else "store"
    takes = _count(arguments.get(None, "nargs"), program) if action in declarations.VALUED_ACTIONS else "*"
    if action == declarations.NEGATABLE:
        flags += [f"--no-{flag[2:]}" for flag in flags if flag.startswith("--")]
    if action in declarations.SWITCHES or action == declarations.NEGATABLE:
        takes = 0
    is_seen = action in declarations.VALUED_ACTIONS and not arguments.spread
    implied = {"store_true": _FALSE, "store_false": _TRUE}.get(action, NOTHING)
    return Option(
        name,
        call.path,
        call.line,
        keys=(name,),
        flags=tuple(flags),
        shapes=_shapes(arguments, program) if is_seen else (Shape("bool"),) if implied != NOTHING else ANY,
        default=OPAQUE if arguments.spread else arguments.get(None, "default") or implied,
        required=arguments.get(None, "required") == _TRUE if flags else is_seen and takes not in ("?", "*", "..."),
        positional=not flags,
        takes="*" if arguments.spread else takes,
        sets={"store_true": _TRUE, "store_false": _FALSE}.get(action),
    )


def _count(nargs: Formula | None, program: Program) -> Count:
    if nargs is None or nargs == NOTHING:
        return 1
    if isinstance(nargs, Constant) and isinstance(nargs.value, int):
        return nargs.value
    return "..." if _library(nargs, program) == declarations.REMAINDER else _COUNTS.get(text_of(nargs), "*")


def _shapes(arguments: Arguments, program: Program) -> tuple[Shape, ...]:
    """`type=bool` takes any text, and so may a function of the project's."""
    converter = arguments.get(None, "type")
    name = _library(converter, program) if converter else "str"
    if name not in ("int", "float", "str"):
        return ANY
    choices = constants_in(arguments.get(None, "choices"), program)
    return (Shape("choice", choices),) if choices else (Shape(declarations.SCALARS[name]),)


def _text(formula: Formula, program: Program) -> str:
    if isinstance(formula, Code) and (scalar := scalar_of(formula.written.term, formula.written.path, program)):
        formula = Constant(scalar[0])
    return text_of(formula) or ""


def _library(formula: Formula, program: Program) -> str:
    return library_name(formula.written.term, formula.written.path, program) if isinstance(formula, Code) else ""


def _declares_nothing(method: str) -> bool:
    return method in (*loaders.PARSER_PARTS, "add_parser", "") or method.startswith("parse")
