"""Integer expressions as small terms that can be evaluated, with a function's own assignments filled in."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import libcst as cst

from reviewer import PythonFile, dotted_name

_OPERATORS: dict[type, str] = {
    cst.Add: "+",
    cst.Subtract: "-",
    cst.Multiply: "*",
    cst.Divide: "/",
    cst.FloorDivide: "//",
    cst.Modulo: "%",
    cst.Equal: "==",
    cst.NotEqual: "!=",
    cst.LessThan: "<",
    cst.LessThanEqual: "<=",
    cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=",
    cst.And: "and",
    cst.Or: "or",
    cst.Not: "not",
    cst.Minus: "negate",
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"int": int, "math.floor": math.floor, "math.ceil": math.ceil}
_MEANINGS: dict[str, Callable[..., Any]] = _FUNCTIONS | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": lambda *values: all(values),
    "or": lambda *values: any(values),
    "not": operator.not_,
    "negate": operator.neg,
}
_MOST_ASSIGNMENTS_FOLLOWED = 5


class Term(NamedTuple):
    """An operator and its operands, or a "number" or "variable" whose `atom` is its code. `node` is its use."""

    operator: str
    operands: tuple["Term", ...]
    node: cst.BaseExpression
    atom: str = ""

    def walk(self) -> Iterator["Term"]:
        """This term and all below it."""
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def atoms(self, kind: str) -> set[str]:
        """The numbers or the variables in the term."""
        return {term.atom for term in self.walk() if term.operator == kind}

    def divisions(self) -> list["Term"]:
        """The quotients and remainders in the term."""
        return [term for term in self.walk() if term.operator in ("/", "//", "%")]

    def value(self, variables: Mapping[str, int]) -> Any:
        """The term's value. Raises ArithmeticError."""
        if self.atom:
            return int(self.atom) if self.operator == "number" else variables[self.atom]
        return _MEANINGS[self.operator](*(operand.value(variables) for operand in self.operands))


def term_of(node: cst.BaseExpression, file: PythonFile, depth: int = 0) -> Term:
    """Whatever is not plain arithmetic becomes a variable, named by its code."""
    operands: list[cst.BaseExpression] = []
    name = None
    match node:
        case cst.Integer() if node.value.isdecimal():
            return Term("number", (), node, node.value)
        case cst.BinaryOperation() | cst.BooleanOperation():
            name, operands = _OPERATORS.get(type(node.operator)), [node.left, node.right]
        case cst.UnaryOperation():
            name, operands = _OPERATORS.get(type(node.operator)), [node.expression]
        case cst.Comparison(comparisons=[only]):
            name, operands = _OPERATORS.get(type(only.operator)), [node.left, only.comparator]
        case cst.Call(args=[argument]) if file.name_of(node.func) in _FUNCTIONS:
            name, operands = file.name_of(node.func), [argument.value]
        case cst.Name() | cst.Attribute() if depth < _MOST_ASSIGNMENTS_FOLLOWED and (found := _assigned(node, file)):
            return _through(found, node, file, depth + 1)
    if name is None:
        return Term("variable", (), node, "".join(file.tokens(node)))
    return Term(name, tuple(term_of(operand, file, depth) for operand in operands), node)


class _Assignment(NamedTuple):
    """`position` is the target's place in a tuple."""

    statement: cst.CSTNode
    value: cst.BaseExpression | None
    position: int | None = None


def _through(assignment: _Assignment, use: cst.BaseExpression, file: PythonFile, depth: int) -> Term:
    match assignment:
        case _, cst.Call(func=cst.Name("divmod"), args=[left, right]), 0 | 1:
            operands = (term_of(left.value, file, depth), term_of(right.value, file, depth))
            return Term("%" if assignment.position else "//", operands, use)
        case _, cst.BaseExpression() as value, None:
            return term_of(value, file, depth)._replace(node=use)
    return Term("variable", (), use, "".join(file.tokens(use)))


def _assigned(use: cst.BaseExpression, file: PythonFile) -> _Assignment | None:
    """The one assignment that gives a name or an attribute its value here."""
    scope = file.scopes.scope_of(use)
    name = dotted_name(use) or ""
    found = file.shared(_assignments).get((id(scope), name), [])
    if len(found) != 1 or len(file.scopes.bound_in(scope).get(name, [])) > 1:
        return None
    statement = found[0].statement
    return found[0] if file.order(statement) < file.order(use) and not file.contains(statement, use) else None


def _assignments(file: PythonFile) -> dict[tuple[int, str], list[_Assignment]]:
    found = defaultdict(list)
    for node in [*file.find(cst.AssignTarget), *file.find(cst.AnnAssign), *file.find(cst.AugAssign)]:
        assert isinstance(node, cst.AssignTarget | cst.AnnAssign | cst.AugAssign)
        statement = file.parent(node) if isinstance(node, cst.AssignTarget) else node
        value = statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) else None
        targets: dict[int | None, cst.BaseExpression] = {None: node.target}
        if isinstance(node.target, cst.Tuple):
            targets = {position: item.value for position, item in enumerate(node.target.elements)}
        for position, target in targets.items():
            key = id(file.scopes.scope_of(node)), dotted_name(target) or ""
            found[key].append(_Assignment(statement or node, value, position))
    return {key: assignments for key, assignments in found.items() if key[1]}


def remainders_in(scope: cst.CSTNode, file: PythonFile) -> Iterator[tuple[cst.CSTNode, set[str]]]:
    """Each place in a scope that takes a remainder, with the variables and numbers in its operands."""
    for node in [*file.find(cst.Modulo, scope), *file.find(cst.Call, scope)]:
        operands = []
        match file.parent(node) if isinstance(node, cst.Modulo) else node:
            case cst.BinaryOperation() as operation:
                operands = [operation.left, operation.right]
            case cst.Call(func=cst.Name(name) | cst.Attribute(attr=cst.Name(name))) as call:
                is_about_remainders = name in ("divmod", "remainder", "fmod") or "divisib" in name
                operands = [arg.value for arg in call.args] if is_about_remainders else []
        if operands:
            yield node, {term.atom for operand in operands for term in term_of(operand, file).walk() if term.atom}
