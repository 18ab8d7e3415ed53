"""A file's comparisons with None, and the uses of a value on the side where it is None."""

import re
from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer import Fact, Location, PythonFile, dotted_name
from reviewer.semantics.flow.branches import LOOPS, Condition, conditions, leaves
from reviewer.semantics.flow.names import is_target, quoted, reads, spelling

from ..calls.references import Reference, reference_to
from .booleans import Boolean, boolean

_FLAG = re.compile(r"_?((is|has|use|enable|should|do)_\w+|\w+_enabled)")
_NEED_A_VALUE = ("len", "int", "float", "list", "tuple", "sorted", "enumerate", "zip", "range", "open", "sum", "iter")


class NoneTest(Struct, frozen=True, array_like=True):
    """`value is None`, or with `negated` its opposite. `proof` or else `reference` may show that it is a bool.

    It is `defensive` when the branch goes on to use or replace the value, as code does that expects a None.
    `flag` is the name of an attribute that reads like a bool's.
    """

    location: Location
    value: str
    negated: bool
    defensive: bool
    proof: Boolean | None
    reference: Reference | None
    flag: str


class NoneUse(Struct, frozen=True, array_like=True):
    """A use of a value that the test on `test_line` has shown to be None. It raises, or only hands the None on."""

    location: Location
    value: str
    test_line: int
    raises: bool


class NoneFacts(Struct, frozen=True):
    """Both kinds, for one file."""

    tests: list[NoneTest]
    uses: list[NoneUse]


def none_facts(file: PythonFile) -> NoneFacts:
    """Extract them."""
    found = NoneFacts([], [])
    for comparison in file.find(cst.Comparison):
        match comparison.comparisons:
            case [cst.ComparisonTarget(cst.Is() | cst.IsNot() | cst.Equal() | cst.NotEqual() as how, cst.Name("None"))]:
                negated = isinstance(how, cst.IsNot | cst.NotEqual)
                found.tests.extend(_test(comparison, negated, file))
                found.uses.extend(_use(comparison, negated, file))
    return found


def _decision(comparison: cst.Comparison, file: PythonFile) -> cst.CSTNode:
    """The `if` or conditional expression that a comparison decides, or else the whole test."""
    test: cst.CSTNode = comparison
    while isinstance(outer := file.parent(test), cst.BooleanOperation | cst.UnaryOperation):
        test = outer
    return outer if outer and getattr(outer, "test", None) is test else test


def _mentions(value: cst.BaseExpression, within: cst.CSTNode, file: PythonFile) -> list[cst.BaseExpression]:
    if isinstance(value, cst.Name):
        return [*reads(value.value, within, file)]
    written = spelling(value, file)
    return [node for node in file.find(type(value), within) if spelling(node, file) == written]


def _test(comparison: cst.Comparison, negated: bool, file: PythonFile) -> Iterator[NoneTest]:
    value, decision = comparison.left, _decision(comparison, file)
    proof = boolean(value, file)
    reference = None if proof or isinstance(value, cst.Name) else reference_to(value, file)
    flag = value.attr.value if isinstance(value, cst.Attribute) and _FLAG.fullmatch(value.attr.value) else ""
    if (proof or reference or flag) and not isinstance(decision, cst.Assert):
        mentions = file.tokens(decision).count(file.tokens(value)[-1])
        defensive = mentions > 1 or (isinstance(decision, cst.If) and not negated and leaves(decision.body, file))
        yield NoneTest(file.locate(comparison), quoted(value, file), negated, defensive, proof, reference, flag)


def _use(comparison: cst.Comparison, negated: bool, file: PythonFile) -> Iterator[NoneUse]:
    value, decision = comparison.left, _decision(comparison, file)
    if dotted_name(value) is None or isinstance(decision, cst.Assert):
        return
    is_clause = isinstance(decision, cst.If) and leaves(decision.body if negated else decision.orelse, file)
    region = file.parent(decision) if is_clause else decision
    if isinstance(decision, cst.If) and not is_clause and negated and not decision.orelse:
        region = decision.test
    for use in _mentions(value, region or decision, file):
        raises = _raises_on_none(use, file)
        if file.order(use) <= file.order(value) or not (raises or _is_all_that_is_done(use, decision, file)):
            continue
        parts = [part for condition in conditions(use, file) for part in condition.parts()]
        if any(part.test is comparison and part.holds != negated for part in parts):
            if not _may_be_set(value, use, parts, file):
                yield NoneUse(file.locate(use), quoted(value, file), file.line(comparison), raises)
            return


def _raises_on_none(use: cst.BaseExpression, file: PythonFile) -> bool:
    if is_target(use, file):
        return False
    match parent := file.parent(use):
        case cst.Attribute():
            return not parent.attr.value.startswith("__")
        case cst.Subscript() | cst.Call() | cst.For() | cst.CompFor():
            return True
        case cst.BinaryOperation():
            return not isinstance(parent.operator, cst.Modulo | cst.BitOr)
        case cst.Comparison():
            return isinstance(parent.comparisons[0].operator, cst.LessThan | cst.GreaterThan)
        case cst.Arg(keyword=None) if isinstance(call := file.parent(parent), cst.Call):
            return bool(parent.star) or dotted_name(call.func) in _NEED_A_VALUE
    return False


def _is_all_that_is_done(use: cst.BaseExpression, decision: cst.CSTNode, file: PythonFile) -> bool:
    """`if x is None: options["x"] = x`, where the test can only be the wrong way round."""
    match decision:
        case cst.If(orelse=None, body=cst.IndentedBlock(body=[cst.SimpleStatementLine(body=[only])])):
            match only:
                case cst.Assign(value=value):
                    return value is use
                case cst.Expr(value=cst.Call(args=[argument])):
                    return argument.value is use
    return False


def _may_be_set(value: cst.BaseExpression, use: cst.CSTNode, parts: list[Condition], file: PythonFile) -> bool:
    """Whether the value may change between the test and the use, or a nearer test asks about it again."""
    loop = file.enclosing(use, LOOPS)
    end = file.walk(loop)[-1] if loop and not file.contains(loop, value) else use
    scope = file.enclosing(value, cst.FunctionDef) or file.module
    between = [node for node in file.walk(scope) if file.order(value) < file.order(node) < file.order(end)]
    name = dotted_name(value) or ""
    if any(file.order(part.test) > file.order(value) and _mentions(value, part.test, file) for part in parts):
        return True
    for node in between:
        written = dotted_name(node)
        if written and f"{name}.".startswith(f"{written}.") and is_target(node, file) and not _awaits(node, use, file):
            return True
    bindings = file.scopes.lookup(name, value)
    if any(binding.node in between and not isinstance(binding.node, cst.Assign) for binding in bindings):
        return True
    # Any call can fill in an attribute or a global, as lazy initialisation does.
    is_local = bool(bindings) and scope is not file.module and name in file.scopes.bound_in(scope)
    shared = not is_local or bool(file.find(cst.Nonlocal, scope))
    return shared and any(isinstance(node, cst.Call | cst.Await) and not file.contains(node, use) for node in between)


def _awaits(target: cst.CSTNode, use: cst.CSTNode, file: PythonFile) -> bool:
    """In `x = x.y` the target is written first and set last."""
    statement = file.enclosing(target, cst.Assign)
    return statement is not None and file.contains(statement, use)


NONE_FACTS: Fact[NoneFacts] = Fact(none_facts, NoneFacts)
