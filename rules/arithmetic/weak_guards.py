"""Guards whose message promises divisibility, tried on small integers."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import libcst as cst

from reviewer import PythonFile, statements

from .terms import Term, remainders_in, term_of

DIVISIBILITY_WORDS = ("ivisible", "ividable", "ultiple of", "evenly", "exactly", "divide", "factor of")

_DIVISIBLE = r"(divisible|dividable|multiple of|factor of|(evenly|exactly) (divided|split)|(divided|split) evenly)"
_PROMISE = re.compile(
    rf"(?i)\b(must|should|needs?|has to|have to|expected|requires?d?|(?<!must )(?<!should )not)\b"
    rf"((?!\b(not|never|or|if|when)\b)[^.;]){{0,40}}\b{_DIVISIBLE}"
    r"|\b(must|should|does not|doesn't) (evenly |exactly )?divide\b|\bcannot be (evenly divided|divided evenly)"
)
_MOST_VARIABLES = 4
_SMALL_INTEGERS = range(1, 8)


class WeakGuard(NamedTuple):
    """A test that passes when `dividend` is `length` and `divisor` is `parts`, which leaves a remainder.

    `is_whole` says that the test checks nothing else, so it may be replaced.
    """

    guard: cst.If | cst.Assert
    dividend: cst.BaseExpression
    divisor: cst.BaseExpression
    length: int
    parts: int
    is_whole: bool


def weak_guards(file: PythonFile) -> Iterator[WeakGuard]:
    """The guards in a file for which there is a counterexample."""
    for guard, message in _guards(file):
        if _PROMISE.search(message) and (weak := _counterexample(guard, message, file)):
            yield weak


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
    written = term_of(guard.test, file)
    test = _without_preconditions(written) if written.divisions() else written
    if test is None or _wants_a_remainder(test, message):
        return None
    passes_when = isinstance(guard, cst.Assert)
    pairs = [division.operands for division in test.divisions()] or _compared(test, passes_when, message, file)
    variables = sorted({name for pair in pairs for term in pair for name in term.atoms("variable")})
    # Any other variable may hold just the value that makes the test exact.
    if not 0 < len(variables) <= _MOST_VARIABLES or not test.atoms("variable") <= set(variables):
        return None
    dividend, divisor = pairs[0]
    if _is_checked_elsewhere(guard, test, file):
        return None
    values = sorted({*_SMALL_INTEGERS, *(2 * int(number) + 1 for number in sorted(test.atoms("number"))[:2])})
    slipping = []
    for chosen in product(values, repeat=len(variables)):
        given = dict(zip(variables, chosen, strict=True))
        try:
            numbers = [(left.value(given), right.value(given)) for left, right in pairs]
            if bool(test.value(given)) == passes_when and all(a > b > 1 and a % b for a, b in numbers):
                slipping.append(numbers[0])
        except ArithmeticError:
            continue
    if not slipping:
        return None
    length, parts = min(slipping, key=lambda pair: (pair[0] < 2 * pair[1], pair[1], pair[0]))
    is_whole = len(pairs) == 1 and not any(term.operator in ("and", "or") for term in written.walk())
    return WeakGuard(guard, dividend.node, divisor.node, length, parts, is_whole)


def _without_preconditions(test: Term) -> Term | None:
    """The test less its clauses about other things, such as `enabled and`. None if one might check a remainder."""
    if test.operator not in ("and", "or", "not"):
        return test
    kept = []
    for clause in test.operands:
        if not clause.divisions():
            if any(re.search(r"%|(?<!len)(?<!isinstance)\(|rem|left|divi", name) for name in clause.atoms("variable")):
                return None
        elif inner := _without_preconditions(clause):
            kept.append(inner)
        else:
            return None
    return test._replace(operands=tuple(kept))


def _wants_a_remainder(test: Term, message: str) -> bool:
    """As in "must be odd, not divisible by 2" and "must be a multiple of 4, plus 1"."""
    if re.search(r"\b(not|odd)\b", message) and any(term.operator == "%" for term in test.walk()):
        return True
    return any(
        term.operator in ("==", "!=") and left.operator == "%" and right.atom != "0"
        for term in test.walk()
        if len(term.operands) == 2
        for left, right in (term.operands, term.operands[::-1])
    )


def _compared(test: Term, passes_when: bool, message: str, file: PythonFile) -> list[tuple[Term, ...]]:
    """The dividend and divisor of a test that only says which of two values is larger, if the message names both."""
    if test.operator not in ("<", "<=", ">", ">="):
        return []
    larger, smaller = test.operands if test.operator.startswith(">") == passes_when else test.operands[::-1]
    names = [re.findall(r"[^\W\d]\w*", file.code(term.node))[-1:] for term in (larger, smaller)]
    are_named = all(name and re.search(rf"(?<![^\W_]){name[0]}\b", message) for name in names)
    return [(larger, smaller)] if are_named else []


def _is_checked_elsewhere(guard: cst.If | cst.Assert, test: Term, file: PythonFile) -> bool:
    own = [term.node for term in test.walk() if term.operator == "%"]
    return not own and any(
        atoms & test.atoms("variable") for _, atoms in remainders_in(file.scopes.scope_of(guard), file)
    )
