"""A file's floor divisions that ignore their remainder, and the slices and ranges that they might set."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.divisions.remainders import minds_the_rest, quantity, rounds_up
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.libraries.sizes import TAKE_BOUNDS
from reviewer.semantics.values.arithmetic import unknowns_in
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile


class Place(Struct, frozen=True, array_like=True):
    """A term, and its place among the file's nodes."""

    term: Term
    number: int
    line: int
    symbol: str


class Cuts(Struct, frozen=True):
    """`bounds` are where slices and ranges with two ends begin."""

    divisions: list[Place]
    bounds: list[Place]


def cuts_in(file: PythonFile) -> Cuts:
    """Extract a file's."""
    written = (file.parent(operator) for operator in file.find(cst.FloorDivide))
    candidates = [one for one in written if isinstance(one, cst.BinaryOperation) and type(one.right) is not cst.Integer]
    starts = [one for one in _starts(file) if type(one) is not cst.Integer] if candidates else []
    divisions = [_place(one, file) for one in candidates if starts and _ignores_the_rest(one, file)]
    return Cuts(divisions, [_place(one, file) for one in starts if divisions])


def _starts(file: PythonFile) -> Iterator[cst.BaseExpression]:
    yield from (one.lower for one in file.find(cst.Slice) if one.lower and one.upper)
    for call in file.find(cst.Call):
        positional = [one.value for one in call.args if not one.keyword]
        if last_name(call.func) in TAKE_BOUNDS:
            yield from positional[:-1]


def _ignores_the_rest(node: cst.BinaryOperation, file: PythonFile) -> bool:
    division = quantity(node, file)
    if division.text != "//" or not unknowns_in(division.parts[1]) or rounds_up(division):
        return False
    # `rank * n // k` spreads the remainder over the parts.
    if division.parts[0].kind == "operation" and division.parts[0].text == "*":
        return False
    functions = [one for one in file.ancestors(node) if isinstance(one, cst.FunctionDef)]
    return not minds_the_rest(division, functions[-1] if functions else file.module, file)


def _place(node: cst.CSTNode, file: PythonFile) -> Place:
    return Place(term_of(node, file), file.order(node), file.line(node), file.symbol(node))


CUTS: Fact[Cuts] = Fact(cuts_in, Cuts)
