"""Tests and fallbacks whose outcome follows from how they are written."""

import builtins
from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from reviewer.semantics.flow.names import spelling
from reviewer.semantics.flow.places import Place, place_of
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, string_value

Shape = Literal["object", "fallback", "or True", "contradiction", "repeat", "itself", "length"]

_TESTING = (cst.If, cst.IfExp, cst.While, cst.Assert, cst.CompIf)
_PURE = ("isinstance", "issubclass", "hasattr", "len", "type")
_ERRORS = {name for name, one in vars(builtins).items() if isinstance(one, type) and issubclass(one, BaseException)}
_NEVER_NAN = ("shape", "ndim", "dtype", "device")
_OBJECTS = {cst.GeneratorExp: "a generator", cst.Lambda: "a function"}
_DISPLAYS = {cst.Tuple: "a tuple with items", cst.List: "a list with items", cst.Set: "a set with items"}


class Settled(NamedTuple):
    """`node` is always `outcome`. `proof` is the code that settles it, and `what` says what kind of object that is."""

    shape: Shape
    node: cst.BaseExpression
    outcome: bool
    proof: cst.CSTNode
    what: str = ""


def settled_in(file: PythonFile) -> Iterator[Settled]:
    """`True`, `False` and a number on its own are switches, and are not among them."""
    for test in truth_tests(file):
        is_switch = type(test) in (cst.Integer, cst.Float) and not _follows_a_comparison(test, file)
        # Ruff reports a tuple that is the whole of an `assert` or `if`, whatever its config.
        is_said = type(test) is cst.Tuple and type(file.parent(test)) in (cst.Assert, cst.If)
        if not (is_switch or is_said) and (what := _true_object(test, file)):
            yield Settled("object", test, True, test, what)
    for operation in file.find(cst.BooleanOperation):
        if not _is_tested(operation, file):
            yield from _fallbacks(operation, file)
        if not _continues(operation, file):
            yield from _contradictions(operation, file)
    for comparison in file.find(cst.Comparison):
        yield from _comparisons(comparison, file)
    for branch in file.find(cst.If):
        if type(branch.orelse) is cst.If and type(file.parent(branch)) is not cst.If:
            yield from _repeats(branch, file)


def truth_tests(file: PythonFile) -> Iterator[cst.BaseExpression]:
    """The expressions that decide a branch, a loop or an assertion, with `not`, `and` and `or` taken apart."""
    owners: list[cst.If | cst.IfExp | cst.While | cst.Assert | cst.CompIf] = file.find(_TESTING)
    pending = [one.test for one in reversed(owners)]
    while pending:
        match test := pending.pop():
            case cst.BooleanOperation():
                pending += [test.right, test.left]
            case cst.UnaryOperation(operator=cst.Not()):
                pending.append(test.expression)
            case _:
                yield test


def _true_object(node: cst.BaseExpression, file: PythonFile) -> str:
    match node:
        case cst.SimpleString() | cst.ConcatenatedString() | cst.FormattedString():
            return "a string with text" if string_value(node) or _has_text(node) else ""
        case cst.Integer() | cst.Float():
            return "a number other than zero" if node.evaluated_value else ""
        case cst.Tuple() | cst.List() | cst.Set():
            return _DISPLAYS[type(node)] if any(type(one) is cst.Element for one in node.elements) else ""
        case cst.Call() if dotted_name(node.func) in _ERRORS and file.name_of(node.func):
            return "an exception"
    return _OBJECTS.get(type(node), "")


def _has_text(node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.ConcatenatedString):
        return any(string_value(one) or _has_text(one) for one in (node.left, node.right))
    return isinstance(node, cst.FormattedString) and any(type(one) is cst.FormattedStringText for one in node.parts)


def _follows_a_comparison(node: cst.BaseExpression, file: PythonFile) -> bool:
    parent = file.parent(node)
    return isinstance(parent, cst.BooleanOperation) and parent.right is node and type(parent.left) is cst.Comparison


def _is_tested(operation: cst.BooleanOperation, file: PythonFile) -> bool:
    node: cst.CSTNode = operation
    while isinstance(parent := file.parent(node), cst.BooleanOperation | cst.UnaryOperation):
        node = parent
    return isinstance(parent, _TESTING) and parent.test is node


def _continues(operation: cst.BooleanOperation, file: PythonFile) -> bool:
    parent = file.parent(operation)
    return isinstance(parent, cst.BooleanOperation) and type(parent.operator) is type(operation.operator)


def _operands(operation: cst.BooleanOperation) -> list[cst.BaseExpression]:
    found, pending = [], [operation.right, operation.left]
    while pending:
        node = pending.pop()
        if isinstance(node, cst.BooleanOperation) and type(node.operator) is type(operation.operator):
            pending += [node.right, node.left]
        else:
            found.append(node)
    return found


def _fallbacks(operation: cst.BooleanOperation, file: PythonFile) -> Iterator[Settled]:
    """In a value: an operand that hides those after it, `"a" or "b"`, or a default that hides `False`."""
    left, right = operation.left, operation.right
    is_or = isinstance(operation.operator, cst.Or)
    last = left.right if isinstance(left, cst.BooleanOperation) and isinstance(left.operator, cst.Or) else left
    if not is_or:
        if type(right) is cst.Comparison and type(left) is cst.SimpleString and (what := _true_object(left, file)):
            yield Settled("object", left, True, left, what)
    elif type(last) not in (cst.Integer, cst.Float) and (what := _true_object(last, file)):
        yield Settled("fallback", last, True, right, what)
    elif dotted_name(right) == "True" and not _is_run_for_effect(operation, file):
        yield Settled("or True", operation, True, left)
    elif type(left) is cst.Comparison and string_value(left.comparisons[-1].comparator) and string_value(right):
        yield Settled("object", right, True, right, "a string with text")


def _is_run_for_effect(operation: cst.BooleanOperation, file: PythonFile) -> bool:
    """A lambda has no other way to make a call and then give a value."""
    owner = type(file.parent(operation))
    return owner is cst.Expr or (owner is cst.Lambda and type(operation.left) is cst.Call)


def _contradictions(operation: cst.BooleanOperation, file: PythonFile) -> Iterator[Settled]:
    """`x != "a" or x != "b"`, and `x == "a" and x == "b"`."""
    is_or = isinstance(operation.operator, cst.Or)
    first: dict[Place, object] = {}
    for operand in _operands(operation):
        match operand:
            case cst.Comparison(left, [cst.ComparisonTarget(operator, cst.SimpleString() | cst.Integer() as value)]):
                if isinstance(operator, cst.NotEqual if is_or else cst.Equal) and (place := place_of(left)):
                    constant = string_value(value) if isinstance(value, cst.SimpleString) else value.evaluated_value
                    if first.setdefault(place, constant) != constant:
                        yield Settled("contradiction", operation, is_or, left)
                        return
            case _ if file.find((cst.Call, cst.NamedExpr, cst.Await), operand):
                first.clear()


def _comparisons(comparison: cst.Comparison, file: PythonFile) -> Iterator[Settled]:
    match comparison:
        case cst.Comparison(left, [cst.ComparisonTarget(operator, right)]):
            is_length = type(left) is cst.Call and dotted_name(left.func) == "len" and file.name_of(left.func) == "len"
            is_zero = type(right) is cst.Integer and right.value == "0"
            if is_length and is_zero and isinstance(operator, cst.GreaterThanEqual | cst.LessThan):
                yield Settled("length", comparison, isinstance(operator, cst.GreaterThanEqual), left)
            # `x != x` is how code asks for NaN, which a length or a shape cannot be.
            elif type(left) is type(right) and isinstance(operator, cst.Equal | cst.NotEqual):
                measured = left.args[0].value if is_length and isinstance(left, cst.Call) and left.args else None
                is_exact = place_of(measured) or any(step[1:] in _NEVER_NAN for step in place_of(left)[1:])
                if is_exact and spelling(left, file) == spelling(right, file):
                    yield Settled("itself", comparison, isinstance(operator, cst.Equal), left)


def _repeats(first: cst.If, file: PythonFile) -> Iterator[Settled]:
    """An `elif` whose test has already failed. A call may answer differently the second time."""
    failed: dict[str, cst.BaseExpression] = {}
    branch: cst.If | cst.Else | None = first
    while isinstance(branch, cst.If):
        test, calls = branch.test, file.find(cst.Call, branch.test)
        if file.find((cst.NamedExpr, cst.Await), test) or any(dotted_name(one.func) not in _PURE for one in calls):
            failed.clear()
        elif dotted_name(test) != "False" and (earlier := failed.setdefault(spelling(test, file), test)) is not test:
            yield Settled("repeat", test, False, earlier)
        branch = branch.orelse
