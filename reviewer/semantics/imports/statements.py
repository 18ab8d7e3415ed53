"""A file's imports as it is parsed: where each stands, and whether the code around it is ready for it to fail."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.expected import IMPORT_ERRORS, expects, is_type_ignored
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.imports.scan import Request
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, string_value
from reviewer.syntax.python.scopes import imported_module

_ABSENCE = ("ImportError", "ModuleNotFoundError")
_CHECKERS_CODES = "import|attr|member"


class Statement(Struct, frozen=True):
    """One request. `place` is that of its whole statement, and `alias` that of its own name there.

    `is_guarded`: it is tried, is a fallback, or runs only once a test has looked for the module.
    `is_ignored`: a comment tells type checkers to pass over it.
    """

    request: Request
    place: Location
    alias: Location
    is_guarded: bool
    is_ignored: bool
    is_for_annotations: bool


class Statements(Struct, frozen=True):
    """`tried_calls` are the last names of what the file calls under `except ImportError`."""

    imports: list[Statement]
    tried_calls: frozenset[str]


def _statements_in(file: PythonFile) -> Statements:
    imports = []
    for request, node, alias in _requests(file):
        place = file.locate(node)
        tests = [part for condition in conditions(node, file, file.module) for part in condition.parts()]
        imports.append(
            Statement(
                request,
                place,
                file.locate(alias),
                _is_tried(node, file) or any(_decides_presence(one.test, request, file) for one in tests),
                is_type_ignored(place.line, place.end_line, _CHECKERS_CODES, file),
                any(one.holds and last_name(one.test) == "TYPE_CHECKING" for one in tests),
            )
        )
    # Not `Exception`: a caller's handler for everything does not say that a module may be absent.
    calls = file.find(cst.Call) if file.mentions(*_ABSENCE) else []
    tried = (file.name_of(call.func) or last_name(call.func) for call in calls if expects(call, _ABSENCE, file))
    return Statements(imports, frozenset(name.rpartition(".")[2] for name in tried))


def _requests(file: PythonFile) -> Iterator[tuple[Request, cst.CSTNode, cst.CSTNode]]:
    for plain in file.find(cst.Import):
        yield from ((Request(dotted_name(alias.name) or ""), plain, alias) for alias in plain.names)
    for statement in file.find(cst.ImportFrom):
        module = imported_module(statement)
        if isinstance(statement.names, cst.ImportStar):
            yield Request(module, "*"), statement, statement
        else:
            yield from ((Request(module, dotted_name(one.name) or ""), statement, one) for one in statement.names)
    for call in file.find(cst.Call) if file.mentions("import_module") else ():
        name = string_value(call.args[0].value) if call.args else None
        if name and not name.startswith(".") and file.name_of(call.func) == "importlib.import_module":
            yield Request(name), call, call


def _is_tried(node: cst.CSTNode, file: PythonFile) -> bool:
    handler = file.enclosing(node, cst.ExceptHandler)
    is_fallback = handler is not None and handler.type and not set(file.tokens(handler.type)).isdisjoint(_ABSENCE)
    return bool(is_fallback) or expects(node, IMPORT_ERRORS, file)


def _decides_presence(test: cst.BaseExpression, request: Request, file: PythonFile) -> bool:
    """Whether a test is a constant, is about the interpreter, or hands the module's name to some function."""
    if file.code(test) in ("False", "0"):
        return True
    if any(file.name_of(node) in ("sys.version_info", "sys.platform") for node in file.find(cst.Attribute, test)):
        return True
    strings = (node.raw_value for call in file.find(cst.Call, test) for node in file.find(cst.SimpleString, call))
    last_parts = {name.rpartition(".")[2] for name in (request.module, request.dotted)}
    return any(text.removesuffix(".py").replace("/", ".").rpartition(".")[2] in last_parts for text in strings)


STATEMENTS: Fact[Statements] = Fact(_statements_in, Statements)
