"""What an expression is worth, in terms of settings that are not chosen yet."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from itertools import pairwise
from typing import Any, Literal

from msgspec import Struct

from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.arithmetic import ARITHMETIC, COMPARISONS, FUNCTIONS, UNARY
from reviewer.semantics.values.kinds import Written
from reviewer.semantics.values.terms import Term
from reviewer.syntax.yaml_nodes import Keys

CALLS: dict[str, Callable[..., Any]] = {**FUNCTIONS, "len": len, "sum": sum, "any": any, "all": all, "float": float}
"""The functions that an operation may be named for."""

_LARGEST = 60
_CONSTANTS = {"None": None, "True": True, "False": False}
_CONTAINERS = ("tuple", "dict")


class Formula(Struct, frozen=True, cache_hash=True):
    """A value of which nothing is known. Its subclasses know more."""


OPAQUE = Formula()


class Source(Struct, frozen=True, cache_hash=True):
    """Where settings come from: a file, a parser that is being built, or the arguments that it has parsed.

    `reader` names the loader that is called at `path` and `line`, and `file` says how a document's path is made.
    """

    kind: Literal["document", "parser", "arguments"]
    reader: str
    path: str
    line: int
    file: Formula = OPAQUE


class Key(Formula, frozen=True):
    """What a source holds under some keys, or else `default`. A parser's keys are subcommands."""

    source: Source
    keys: Keys = ()
    default: Formula | None = None

    def child(self, *keys: str) -> "Key":
        """What this one holds under further keys."""
        return Key(self.source, (*self.keys, *keys))


class Constant(Formula, frozen=True):
    """A literal."""

    value: str | float | bool | None


class Code(Formula, frozen=True):
    """Something that is imported or defined. `Program.values` says what, once that matters."""

    written: Written


class Built(Formula, frozen=True):
    """An object of a first-party class, told from others by what it was given."""

    symbol: Symbol
    arguments: tuple[Formula, ...] = ()


class Operation(Formula, frozen=True):
    """An operator, or one of `tuple`, `dict` (keys and values in turn), `either`, `path`, `has` and `structured`."""

    name: str
    operands: tuple[Formula, ...]
    size: int


NOTHING = Constant(None)


class Found(Enum):
    """What a lookup gives in place of a value."""

    ABSENT = "absent"
    UNKNOWN = "unknown"


Lookup = Callable[[Key], Any]


def constant_of(term: Term) -> Formula:
    """A literal's value."""
    if term.kind == "string":
        return Constant(term.text)
    if term.kind == "constant" and term.text in _CONSTANTS:
        return Constant(_CONSTANTS[term.text])
    if term.kind == "number":
        with suppress(ValueError):
            return Constant(int(term.text, 0))
        with suppress(ValueError):
            return Constant(float(term.text))
    return OPAQUE


def operation(name: str, operands: Iterable[Formula]) -> Formula:
    """An operation, unless nothing can come of it or it has grown too large."""
    parts = tuple(operands)
    if name not in _CONTAINERS and parts.count(OPAQUE) == len(parts):
        return OPAQUE
    if name == "either":
        parts = tuple({one: None for part in parts for one in alternatives_of(part)})
        if len(parts) == 1:
            return parts[0]
    size = 1 + sum([part.size if type(part) is Operation else 1 for part in parts])
    return OPAQUE if size > _LARGEST * (4 if name in _CONTAINERS else 1) else Operation(name, parts, size)


def subject_of(formula: Formula) -> Formula:
    """What a lookup or a call on a formula acts on. It would raise on None, so that possibility is left out."""
    if type(formula) is not Operation or formula.name != "either":
        return formula
    return operation("either", [one for one in formula.operands if one != NOTHING])


def alternatives_of(formula: Formula) -> tuple[Formula, ...]:
    """Each thing that a formula may be."""
    return formula.operands if type(formula) is Operation and formula.name == "either" else (formula,)


def parts_of(formula: Formula) -> Iterator[Formula]:
    """The operands at the bottom of an operation, in order."""
    if isinstance(formula, Operation):
        for operand in formula.operands:
            yield from parts_of(operand)
    else:
        yield formula


def text_of(formula: Formula | None) -> str | None:
    """A constant string's characters."""
    return formula.value if isinstance(formula, Constant) and isinstance(formula.value, str) else None


def elements_of(formula: Formula | None) -> tuple[Formula, ...] | None:
    """The items of a list, tuple or set that is written out."""
    return formula.operands if isinstance(formula, Operation) and formula.name == "tuple" else None


def entries_of(formula: Formula | None) -> dict[Formula, Formula] | None:
    """The entries of a dict that is written out."""
    if isinstance(formula, Operation) and formula.name == "dict":
        return dict(zip(formula.operands[::2], formula.operands[1::2], strict=True))
    return None


def truth_of(formula: Formula, lookup: Lookup) -> bool | None:
    """Whether a test is true of some settings. None: that depends on something else."""
    if type(formula) is Operation and formula.name in ("and", "or") and len(formula.operands) == 2:
        (left, right), decisive = formula.operands, formula.name == "or"
        if (first := truth_of(left, lookup)) is decisive or (second := truth_of(right, lookup)) is decisive:
            return decisive
        return None if first is None else second
    value = value_of(formula, lookup)
    return None if value is Found.UNKNOWN else bool(value)


def value_of(formula: Formula, lookup: Lookup) -> Any:
    """A formula's value under some settings, or `Found.UNKNOWN`."""
    if type(formula) is Key:
        value = lookup(formula)
        return value_of(formula.default or OPAQUE, lookup) if value is Found.ABSENT else value
    if type(formula) is Operation:
        return _outcome(formula.name, formula.operands, lookup)
    return formula.value if type(formula) is Constant else Found.UNKNOWN


def _outcome(name: str, operands: tuple[Formula, ...], lookup: Lookup) -> Any:
    match name, operands:
        case "has", [Key() as key]:
            return value if (value := lookup(key)) is Found.UNKNOWN else value is not Found.ABSENT
        case "not", [test]:
            return Found.UNKNOWN if (truth := truth_of(test, lookup)) is None else not truth
        case (("and" | "or"), [left, right]):
            if (truth := truth_of(left, lookup)) is None:
                return Found.UNKNOWN
            return value_of(left if truth is (name == "or") else right, lookup)
    values = [value_of(operand, lookup) for operand in operands]
    if any(value is Found.UNKNOWN for value in values):
        return Found.UNKNOWN
    if name == "tuple" or (name == "dict" and not values):
        return values
    try:
        return _computed(name, values)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        return Found.UNKNOWN


def _computed(name: str, values: list[Any]) -> Any:
    if function := CALLS.get(name):
        return function(*values)
    if len(values) == 1:
        return UNARY[name](*values)
    if name in ARITHMETIC and all(isinstance(value, int | float) for value in values):
        return ARITHMETIC[name](*values)
    return all(COMPARISONS[one](*pair) for one, pair in zip(name.split(","), pairwise(values), strict=True))
