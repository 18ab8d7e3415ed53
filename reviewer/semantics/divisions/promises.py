"""Guards whose message promises divisibility, tried on small integers."""

import re
from collections.abc import Iterator
from itertools import product

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.divisions.remainders import quantity, takes_a_remainder
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.values.arithmetic import computed, steps_of, unknowns_in
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements

_WORDS = ("ivisible", "ividable", "ultiple of", "evenly", "exactly", "divide", "factor of")
_DIVISIBLE = r"(divisible|dividable|multiple of|factor of|(evenly|exactly) (divided|split)|(divided|split) evenly)"
_PROMISE = re.compile(
    rf"(?i)\b(must|should|needs?|has to|have to|expected|requires?d?|(?<!must )(?<!should )not)\b"
    rf"((?!\b(not|never|or|if|when)\b)[^.;]){{0,40}}\b{_DIVISIBLE}"
    r"|\b(must|should|does not|doesn't) (evenly |exactly )?divide\b|\bcannot be (evenly divided|divided evenly)"
)
# "Expected a size that is not divisible" and "is not divisible" read alike, so a test of the remainder is believed.
_MAY_WANT_A_REMAINDER = re.compile(r"\b(not|odd)\b")
_DIVISIONS = ("/", "//", "%")
_MOST_UNKNOWNS = 4
_SMALL_INTEGERS = range(1, 8)

Pair = tuple[Term, ...]


class WeakGuard(Struct, frozen=True):
    """A test that passes when `dividend` is `length` and `divisor` is `parts`, which leaves a remainder.

    Nodes go by their places in the file. `is_whole` says that the test checks nothing else, so it may be replaced.
    """

    test: int
    passes_when: bool
    dividend: int
    divisor: int
    length: int
    parts: int
    is_whole: bool


def weak_guards(file: PythonFile) -> list[WeakGuard]:
    """Extract the guards for which there is a counterexample."""
    promising = (one for one in _guards(file) if _PROMISE.search(one[1])) if file.mentions(*_WORDS) else ()
    return [weak for guard, message in promising if (weak := _counterexample(guard, message, file))]


def _guards(file: PythonFile) -> Iterator[tuple[cst.If | cst.Assert, str]]:
    for assertion in file.find(cst.Assert):
        if assertion.msg:
            yield assertion, _text(assertion.msg, file)
    for failure in file.find(cst.Raise):
        guard = file.enclosing(failure, cst.If)
        if guard and failure.exc and any(statement is failure for statement in statements(guard.body)):
            yield guard, _text(guard.body, file)


def _text(node: cst.CSTNode, file: PythonFile) -> str:
    """The strings below a node, joined, with the fields of an f-string as single words."""
    pieces: list[cst.CSTNode] = file.find(
        (cst.SimpleString, cst.FormattedStringText, cst.FormattedStringExpression), node
    )
    return "".join(
        piece.raw_value if isinstance(piece, cst.SimpleString) else re.sub(r"\.(?=\w)", "_", file.code(piece))
        for piece in pieces
    )


def _counterexample(guard: cst.If | cst.Assert, message: str, file: PythonFile) -> WeakGuard | None:
    written, passes_when = quantity(guard.test, file), isinstance(guard, cst.Assert)
    test = _without_preconditions(written) if _operations(written, *_DIVISIONS) else written
    if test is None or _wants_a_remainder(test, message):
        return None
    pairs = [one.parts for one in _operations(test, *_DIVISIONS)] or _compared(test, passes_when)
    unknowns = list(dict.fromkeys(one for pair in pairs for term in pair for one in unknowns_in(term)))
    # Any other unknown may hold just the value that makes the test exact.
    if not 0 < len(unknowns) <= _MOST_UNKNOWNS or not set(unknowns_in(test)) <= set(unknowns):
        return None
    if not _operations(test, "%") and takes_a_remainder(set(unknowns), file.scopes.scope_of(guard), file):
        return None
    slipping, nodes = list(_slipping(test, passes_when, pairs, unknowns)), _as_written(pairs[0], guard, file)
    if (
        not slipping
        or not nodes
        or not (_operations(test, *_DIVISIONS) or all(_is_in(message, one, file) for one in nodes))
    ):
        return None
    length, parts = min(slipping, key=lambda pair: (pair[0] < 2 * pair[1], pair[1], pair[0]))
    is_whole = len(pairs) == 1 and not _operations(written, "and", "or")
    return WeakGuard(
        file.order(guard.test), passes_when, file.order(nodes[0]), file.order(nodes[1]), length, parts, is_whole
    )


def _slipping(test: Term, passes_when: bool, pairs: list[Pair], unknowns: list[Term]) -> Iterator[tuple[int, int]]:
    written = sorted({int(one.text) for one in steps_of(test) if one.kind == "number" and one.text.isdecimal()})
    values = sorted({*_SMALL_INTEGERS, *(2 * number + 1 for number in written[-2:])})
    for chosen in product(values, repeat=len(unknowns)):
        given = dict(zip(unknowns, chosen, strict=True))
        numbers = [(computed(left, given), computed(right, given)) for left, right in pairs]
        is_uneven = all(isinstance(a, int) and isinstance(b, int) and a > b > 1 and a % b for a, b in numbers)
        if is_uneven and (outcome := computed(test, given)) is not None and bool(outcome) == passes_when:
            yield numbers[0]


def _operations(term: Term, *operators: str) -> list[Term]:
    return [one for one in steps_of(term) if one.kind == "operation" and one.text in operators]


def _without_preconditions(test: Term) -> Term | None:
    """The test less its clauses about other things, such as `enabled and`. None if one might check a remainder."""
    if test.kind != "operation" or test.text not in ("and", "or", "not"):
        return test
    dividing = [_without_preconditions(clause) for clause in test.parts if _operations(clause, *_DIVISIONS)]
    others = (one for clause in test.parts if not _operations(clause, *_DIVISIONS) for one in unknowns_in(clause))
    if None in dividing or any(map(_may_hold_a_remainder, others)):
        return None
    kept = tuple(filter(None, dividing))
    return Term("operation", test.text, kept) if len(kept) == len(test.parts) else kept[0]


def _may_hold_a_remainder(unknown: Term) -> bool:
    is_computed = unknown.kind in ("call", "subscript") and unknown.parts[0].name not in ("len", "isinstance", "shape")
    return is_computed or unknown.kind in ("variable", "either")


def _wants_a_remainder(test: Term, message: str) -> bool:
    """As in "must be odd, not divisible by 2" and "must be a multiple of 4, plus 1"."""
    remainders = _operations(test, "%")
    sides = (pair for one in _operations(test, "==", "!=") for pair in (one.parts, one.parts[::-1]))
    return bool(remainders and _MAY_WANT_A_REMAINDER.search(message)) or any(
        left in remainders and right != Term("number", "0") for left, right in sides
    )


def _compared(test: Term, passes_when: bool) -> list[Pair]:
    """The larger and the smaller value of a test that only says which is which."""
    if test.kind != "operation" or test.text not in ("<", "<=", ">", ">="):
        return []
    return [test.parts if test.text.startswith(">") == passes_when else test.parts[::-1]]


def _is_in(message: str, operand: cst.CSTNode, file: PythonFile) -> bool:
    names = [last_name(name) for name in file.find(cst.Name, operand)]
    return bool(names and re.search(rf"(?<![^\W_]){names[-1]}\b", message))


def _as_written(pair: Pair, guard: cst.If | cst.Assert, file: PythonFile) -> tuple[cst.CSTNode, cst.CSTNode] | None:
    """The operands' nodes: in the test, or else the nearest before it, where their names mean the same."""
    kinds = (cst.BinaryOperation, cst.Comparison, cst.Call)
    inside: list[cst.CSTNode] = file.find(kinds, guard.test)
    around: list[cst.CSTNode] = file.find(kinds, file.scopes.scope_of(guard))
    for node in (*inside, *(one for one in reversed(around) if file.order(one) < file.order(guard))):
        match node:
            case (
                cst.BinaryOperation(left=left, right=right)
                | cst.Comparison(left, [cst.ComparisonTarget(comparator=right)])
                | cst.Call(args=[cst.Arg(left), cst.Arg(right)])
            ):
                for operands in ((left, right), (right, left)):
                    if tuple(quantity(one, file) for one in operands) == pair:
                        return operands
    return None


WEAK_GUARDS: Fact[list[WeakGuard]] = Fact(weak_guards, list[WeakGuard])
