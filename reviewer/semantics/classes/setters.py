"""The ways in which a file gives objects attributes, other than by assigning them on a method's receiver."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import is_target, last_name, spelling
from reviewer.semantics.libraries.members import SET_BY_NAME, SET_ON_THEIR_FIRST
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, string_value

CONSTRUCTORS = ("__init__", "__post_init__")


class Setter(Struct, frozen=True, array_like=True):
    """`pattern` is the attribute's name, with `*` for each part that is computed, and `name` is then its term."""

    receiver: Term
    pattern: str
    line: int
    name: Term = UNKNOWN


class Handover(Struct, frozen=True, array_like=True):
    """The constructor of the class `owner` passes its object to `callee`."""

    owner: str
    callee: Term


class Setters(Struct, frozen=True):
    """`called` has the last name of everything that the file calls."""

    setters: list[Setter]
    handovers: list[Handover]
    called: set[str]


def _setters_of(file: PythonFile) -> Setters:
    calls = file.find(cst.Call)
    setters = [*_assigned(file), *(one for call in calls for one in _set_by(call, file))]
    return Setters(setters, list(_handovers(file)), {last_name(call.func) for call in calls})


def _assigned(file: PythonFile) -> Iterator[Setter]:
    for node in file.find(cst.Attribute):
        if node.attr.value == "__dict__":
            yield from _through_the_namespace(node, node.value, file)
        elif is_target(node, file) and type(file.parent(node)) not in (cst.AugAssign, cst.Del):
            receiver = term_of(node.value, file)
            # After a change of class, it may have anything.
            if node.attr.value in ("__class__", "__bases__"):
                yield Setter(receiver, "*", file.line(node))
            elif receiver.kind not in ("self", "cls"):
                yield Setter(receiver, node.attr.value, file.line(node))


def _set_by(call: cst.Call, file: PythonFile) -> Iterator[Setter]:
    callee, arguments = last_name(call.func), [one.value for one in call.args]
    if callee == "vars" and arguments:
        yield from _through_the_namespace(call, arguments[0], file)
    elif callee in SET_ON_THEIR_FIRST and len(arguments) > 1 + (callee == "__setattr__"):
        if not _is_also_read(call, file):
            yield _setter(arguments[0], arguments[1], file)
    elif callee in SET_BY_NAME and arguments and isinstance(call.func, cst.Attribute):
        named = (one.value for one in call.args if dotted_name(one.keyword) == "name")
        yield _setter(call.func.value, next(named, arguments[0]), file)


def _is_also_read(call: cst.Call, file: PythonFile) -> bool:
    """`setattr(a, key, f(getattr(a, key)))` adds nothing to what `a` has."""
    wanted = [spelling(one.value, file) for one in call.args[:2]]
    function = file.enclosing(call, cst.FunctionDef)
    reads = (one for one in file.find(cst.Call, function) if dotted_name(one.func) == "getattr")
    return any([spelling(one.value, file) for one in read.args] == wanted for read in reads)


def _through_the_namespace(namespace: cst.CSTNode, owner: cst.CSTNode, file: PythonFile) -> Iterator[Setter]:
    match use := file.parent(namespace):
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]) if is_target(use, file):
            yield _setter(owner, key, file)
        case cst.Attribute(attr=cst.Name(value="update" | "setdefault")):
            yield Setter(term_of(owner, file), "*", file.line(namespace))
        case _ if is_target(namespace, file):
            yield Setter(term_of(owner, file), "*", file.line(namespace))


def _setter(owner: cst.CSTNode, name: cst.BaseExpression, file: PythonFile) -> Setter:
    return Setter(term_of(owner, file), _pattern(name), file.line(name), term_of(name, file))


def _pattern(name: cst.BaseExpression) -> str:
    if isinstance(name, cst.FormattedString):
        return "".join(part.value if isinstance(part, cst.FormattedStringText) else "*" for part in name.parts)
    if isinstance(name, cst.BinaryOperation) and isinstance(name.operator, cst.Add):
        return _pattern(name.left) + _pattern(name.right)
    return string_value(name) or "*"


def _handovers(file: PythonFile) -> Iterator[Handover]:
    for function in file.find(cst.FunctionDef):
        for call in file.find(cst.Call, function) if function.name.value in CONSTRUCTORS else ():
            passed = (term_of(one.value, file) for one in call.args if type(one.value) is cst.Name)
            owner = next((one.text for one in passed if one.kind == "self"), None)
            if owner and last_name(call.func) not in (*CONSTRUCTORS, *SET_ON_THEIR_FIRST):
                yield Handover(owner, term_of(call.func, file))


SETTERS: Fact[Setters] = Fact(_setters_of, Setters)
