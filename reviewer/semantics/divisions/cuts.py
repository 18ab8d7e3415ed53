"""A file's floor divisions that ignore their remainder, and the slices and ranges that they might set."""

from collections.abc import Iterator
from itertools import pairwise

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.divisions.remainders import minds_the_rest, quantity, rounds_up
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.libraries.sizes import TAKE_BOUNDS
from reviewer.semantics.values.arithmetic import unknowns_in
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.file import PythonFile


class Place(Struct, frozen=True, array_like=True):
    """A term, and its place among the file's nodes."""

    term: Term
    number: int
    line: int
    symbol: str
    end: Term = UNKNOWN


class Cuts(Struct, frozen=True):
    """`bounds` are where slices and ranges with two ends begin, each with its `end`."""

    divisions: list[Place]
    bounds: list[Place]


def cuts_in(file: PythonFile) -> Cuts:
    """Extract a file's."""
    written = (file.parent(operator) for operator in file.find(cst.FloorDivide))
    candidates = [one for one in written if isinstance(one, cst.BinaryOperation) and type(one.right) is not cst.Integer]
    starts = [pair for pair in _ranges(file) if type(pair[0]) is not cst.Integer] if candidates else []
    divisions = [_place(one, file) for one in candidates if starts and _ignores_the_rest(one, file)]
    return Cuts(divisions, [_place(start, file, end) for start, end in starts if divisions])


def _ranges(file: PythonFile) -> Iterator[tuple[cst.BaseExpression, cst.BaseExpression]]:
    yield from ((one.lower, one.upper) for one in file.find(cst.Slice) if one.lower and one.upper)
    for call in file.find(cst.Call):
        positional = [one.value for one in call.args if not one.keyword]
        if last_name(call.func) in TAKE_BOUNDS:
            yield from pairwise(positional)


def _ignores_the_rest(node: cst.BinaryOperation, file: PythonFile) -> bool:
    division = quantity(node, file)
    if division.text != "//" or not unknowns_in(division.parts[1]) or rounds_up(division):
        return False
    # `rank * n // k` spreads the remainder over the parts.
    if division.parts[0].kind == "operation" and division.parts[0].text == "*":
        return False
    functions = [one for one in file.ancestors(node) if isinstance(one, cst.FunctionDef)]
    return not minds_the_rest(division, functions[-1] if functions else file.module, file)


def _place(node: cst.CSTNode, file: PythonFile, end: cst.CSTNode | None = None) -> Place:
    return Place(term_of(node, file), file.order(node), file.line(node), file.symbol(node), term_of(end, file))


CUTS: Fact[Cuts] = Fact(cuts_in, Cuts)
