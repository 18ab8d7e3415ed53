"""Integer and boolean terms, worked out on given numbers."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

from reviewer.semantics.values.summary import Summary
from reviewer.semantics.values.terms import UNKNOWN, Term

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "is": lambda left, right: type(left) is type(right) and left == right,
    "!=": operator.ne,
    "is not": lambda left, right: type(left) is not type(right) or left != right,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda part, whole: part in whole,
    "not in": lambda part, whole: part not in whole,
}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
UNARY: dict[str, Callable[[Any], Any]] = {"-": operator.neg, "+": operator.pos, "not": operator.not_}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in (abs, min, max)},
    "int": int,
    "bool": bool,
    "math.floor": math.floor,
    "math.ceil": math.ceil,
}
_MOST_ASSIGNMENTS_FOLLOWED = 5
_LARGEST = 200


def spelt_out(term: Term, summary: Summary, depth: int = 0) -> Term:
    """A term with each variable or own attribute that has one value replaced by it, and with no line numbers.

    So two ways to write one quantity give equal terms.
    """
    value = _only_value(term, summary) if depth < _MOST_ASSIGNMENTS_FOLLOWED else UNKNOWN
    if value != UNKNOWN and len(list((found := spelt_out(value, summary, depth + 1)).walk())) <= _LARGEST:
        return found
    match term:
        case Term("subscript", _, (Term("call", _, (Term("builtin", "divmod"), left, right)), Term("number", place))):
            return spelt_out(Term("operation", "//" if place == "0" else "%", (left, right)), summary, depth)
    return Term(term.kind, term.text, tuple(spelt_out(part, summary, depth) for part in term.parts))


def operands_of(term: Term) -> tuple[Term, ...]:
    """What an operation, or a function such as `int` or `min`, works on. Nothing for any other term."""
    if term.kind == "call":
        return term.parts[1:] if _function(term) else ()
    return term.parts if term.kind in ("operation", "display") else ()


def steps_of(term: Term) -> Iterator[Term]:
    """A term and its operands, down to literals and unknowns."""
    yield term
    for operand in operands_of(term):
        yield from steps_of(operand)


def unknowns_in(term: Term) -> list[Term]:
    """The quantities that `computed` has to be given, from left to right."""
    leaves = (one for one in steps_of(term) if not operands_of(one))
    return list(dict.fromkeys(one for one in leaves if one.kind not in ("number", "constant")))


def computed(term: Term, given: Mapping[Term, Any]) -> Any:
    """A term's value, when some of its parts have the given ones. None if it needs more, or would raise."""
    try:
        return _value(term, given)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None


def _value(term: Term, given: Mapping[Term, Any]) -> Any:
    if term in given:
        return given[term]
    if term.kind == "number":
        with suppress(ValueError):
            return int(term.text, 0)
        return float(term.text)
    if term.kind == "constant":
        return {"True": True, "False": False, "None": None}[term.text]
    if term.kind == "operation" and term.text in ("and", "or"):
        left = _value(term.parts[0], given)
        return left if bool(left) == (term.text == "or") else _value(term.parts[1], given)
    values = [_value(operand, given) for operand in operands_of(term)]
    if term.kind == "display":
        return tuple(values)
    if function := _function(term):
        return function(*values)
    if term.kind != "operation" or not values:
        raise LookupError(term.kind)
    if len(values) == 1:
        return UNARY[term.text](*values)
    if term.text in ARITHMETIC and all(isinstance(value, int | float) for value in values):
        return ARITHMETIC[term.text](*values)
    return all(COMPARISONS[name](*pair) for name, pair in zip(term.text.split(","), pairwise(values), strict=True))


def _function(term: Term) -> Callable[..., Any] | None:
    if term.kind != "call":
        return None
    callee = term.parts[0]
    owner = callee.parts[0] if callee.kind == "attribute" else callee
    name = owner.text if owner is callee else f"{owner.text}.{callee.text}"
    return FUNCTIONS.get(name) if owner.kind in ("builtin", "import") else None


def _only_value(term: Term, summary: Summary) -> Term:
    value = summary.bindings.get(term.text, UNKNOWN) if term.kind == "variable" else UNKNOWN
    if term.kind == "attribute" and term.parts[0].kind == "self":
        bodies = summary.classes.get(term.parts[0].text, ())
        writes = [write for body in bodies for write in body.members.get(term.text, ())]
        # What the class's body gives is only a default.
        value = writes[0].value if len(writes) == 1 and writes[0].method else UNKNOWN
    value = value.parts[1] if value.kind == "declared" else value
    # Two loops over one range have variables of their own.
    return UNKNOWN if value.kind in ("item", "filled") else value
