"""Whether a function does anything about what a division leaves over."""

from collections.abc import Iterator

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.libraries.sizes import EVEN_OUT, NEED_AN_EXACT_SIZE, TAKE_A_REMAINDER
from reviewer.semantics.values.arithmetic import spelt_out, steps_of, unknowns_in
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import summary_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile

_ONE = Term("number", "1")


def quantity(node: cst.CSTNode, file: PythonFile) -> Term:
    """An expression's term, `spelt_out`."""
    return spelt_out(term_of(node, file), file.shared(summary_of))


def remainders_in(scope: cst.CSTNode, file: PythonFile) -> Iterator[tuple[cst.CSTNode, list[cst.BaseExpression]]]:
    """Each place in a scope that takes a remainder, with its operands."""
    for operator in file.find(cst.Modulo, scope):
        operation = file.parent(operator)
        if isinstance(operation, cst.BinaryOperation) and not isinstance(operation.left, cst.BaseString):
            yield operation, [operation.left, operation.right]
    for call in file.find(cst.Call, scope):
        if last_name(call.func) in TAKE_A_REMAINDER:
            yield call, [argument.value for argument in call.args]


def takes_a_remainder(of: set[Term], scope: cst.CSTNode, file: PythonFile) -> bool:
    """Whether any of some unknowns is in an operand of a remainder."""
    operands = (operand for _, found in remainders_in(scope, file) for operand in found)
    return any(not of.isdisjoint(unknowns_in(quantity(operand, file))) for operand in operands)


def rounds_up(division: Term) -> bool:
    """As `(n + k - 1) // k` and `-(-n // k)` do."""
    dividend, divisor = division.parts
    is_negated = dividend.kind == "operation" and len(dividend.parts) == 1
    return is_negated or not {divisor, *unknowns_in(divisor)}.isdisjoint(steps_of(dividend))


def minds_the_rest(division: Term, scope: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a scope checks, pads or hands on a division's remainder, or would fail on one."""
    dividend, divisor = division.parts
    if takes_a_remainder(set(unknowns_in(division)), scope, file) or _evens_out(scope, file):
        return True
    products = (file.parent(operator) or operator for operator in file.find(cst.Multiply, scope))
    last_parts = (quantity(one.comparator, file) for one in file.find(cst.ComparisonTarget, scope))
    reshapes = (call for call in file.find(cst.Call, scope) if last_name(call.func) in NEED_AN_EXACT_SIZE)
    choices = ({quantity(one.body, file), quantity(one.orelse, file)} for one in file.find(cst.IfExp, scope))
    open_slices = (one.lower for one in file.find(cst.Slice, scope) if one.lower and not one.upper)
    return (
        any(set(quantity(product, file).parts) == {division, divisor} for product in products)
        or Term("operation", "-", (divisor, _ONE)) in last_parts
        or any(division in quantity(one.value, file).walk() for call in reshapes for one in call.args)
        or any(dividend in arms and any(division in steps_of(arm) for arm in arms) for arms in choices)
        or any(division in steps_of(quantity(lower, file)) for lower in open_slices)
    )


def careful_functions(file: PythonFile) -> set[str]:
    """Extract the symbols of the functions that take some remainder, round up or pad."""
    careful: list[cst.CSTNode] = [node for node, _ in remainders_in(file.module, file)]
    careful += (name for name in file.find(cst.Name) if name.value in EVEN_OUT)
    for operator in file.find(cst.FloorDivide):
        term = term_of(file.parent(operator), file)
        product = file.parent(file.parent(operator) or operator)
        is_multiplied_back = term.parts[1:] and set(term_of(product, file).parts) == {term, term.parts[1]}
        careful += [operator] * bool(term.parts and (is_multiplied_back or rounds_up(term)))
    return set(map(file.symbol, careful))


def _evens_out(scope: cst.CSTNode, file: PythonFile) -> bool:
    return any(name.value in EVEN_OUT for name in file.find(cst.Name, scope))


CAREFUL_FUNCTIONS: Fact[set[str]] = Fact(careful_functions, set[str])
