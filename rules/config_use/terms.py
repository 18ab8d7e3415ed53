"""What an expression is worth, in terms of a config that is not chosen yet."""

import operator
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any

from msgspec import Struct

from reviewer.semantics.modules import Symbol

KeyPath = tuple[str, ...]

_LARGEST_TERM = 40
_COMPARISONS = {"==": operator.eq, "<": operator.lt, ">": operator.gt}


class Term(Struct, frozen=True, cache_hash=True):
    """A value about which nothing is known. Its subclasses know more."""

    @property
    def holds_config(self) -> bool:
        """Whether a key can be read from it."""
        return False


class Constant(Term, frozen=True):
    """A literal."""

    value: str | float | bool | None


class Key(Term, frozen=True):
    """The config's value at a path, or `default` if it has none."""

    path: KeyPath
    default: Term | None = None

    @property
    def holds_config(self) -> bool:
        return True


class Operation(Term, frozen=True):
    """A test, a tuple, or "if" with a test and its two outcomes."""

    name: str
    operands: tuple[Term, ...]
    size: int

    @property
    def holds_config(self) -> bool:
        return self.name == "if" and any(operand.holds_config for operand in self.operands[1:])


class Instance(Term, frozen=True):
    """An object of one of our classes, with the attributes that its constructor was seen to set."""

    of: Symbol
    attributes: tuple[tuple[str, Term], ...] = ()

    @property
    def holds_config(self) -> bool:
        return any(value.holds_config for _, value in self.attributes)


UNKNOWN = Term()
NEVER = Constant(False)


class Found(Enum):
    """What a lookup gives in place of a value."""

    ABSENT = "absent"
    UNKNOWN = "unknown"


Lookup = Callable[[KeyPath], Any]


def operation(name: str, *operands: Term) -> Term:
    """An operation, unless nothing could come of it or it has grown too large to be worth keeping."""
    known = operands[1:] if name == "if" else operands
    size = 1 + sum(operand.size if isinstance(operand, Operation) else 1 for operand in operands)
    if name == "if" and operands[1] == operands[2]:
        return operands[1]
    if name in ("==", "in", "<", ">") and UNKNOWN in operands:
        return UNKNOWN
    if (known and all(operand == UNKNOWN for operand in known)) or (size > _LARGEST_TERM and name != "tuple"):
        return UNKNOWN
    return Operation(name, operands, size)


def surely(test: Term) -> Term:
    """A test that fails unless the config proves it."""
    return NEVER if test == UNKNOWN else Operation("surely", (test,), 1)


def holds(conditions: Iterable[Term], lookup: Lookup) -> bool | None:
    """Whether all the conditions are true of a config. None: that depends on something else."""
    outcome: bool | None = True
    for condition in conditions:
        if (truth := _truth(condition, lookup)) is False:
            return False
        outcome = outcome and truth
    return outcome


def _truth(term: Term, lookup: Lookup) -> bool | None:
    value = _value(term, lookup)
    return None if value is Found.UNKNOWN else bool(value)


def _value(term: Term, lookup: Lookup) -> Any:
    match term:
        case Constant():
            return term.value
        case Key():
            value = lookup(term.path)
            return _value(term.default or UNKNOWN, lookup) if value is Found.ABSENT else value
        case Operation():
            return _outcome(term.name, term.operands, lookup)
        case Instance():
            return True
    return Found.UNKNOWN


def _outcome(name: str, operands: tuple[Term, ...], lookup: Lookup) -> Any:
    match name, operands:
        case "has", [Key(path=path)]:
            return value if (value := lookup(path)) is Found.UNKNOWN else value is not Found.ABSENT
        case "unless-refuted", [test]:
            return _truth(test, lookup) is not False
        case "surely", [test]:
            return _truth(test, lookup) is True
        case "not", [test]:
            return Found.UNKNOWN if (truth := _truth(test, lookup)) is None else not truth
        case "if", [test, one, other]:
            return Found.UNKNOWN if (truth := _truth(test, lookup)) is None else _value(one if truth else other, lookup)
        case (("and" | "or"), [left, right]):
            decisive = name == "or"
            if (truth := _truth(left, lookup)) is None:
                return decisive if _truth(right, lookup) is decisive else Found.UNKNOWN
            return _value(left if truth is decisive else right, lookup)
    values = [_value(operand, lookup) for operand in operands]
    return Found.UNKNOWN if any(value is Found.UNKNOWN for value in values) else _compare(name, values)


def _compare(name: str, values: list[Any]) -> Any:
    if name == "tuple":
        return values
    left, right = values
    try:
        return left in right if name == "in" else _COMPARISONS[name](left, right)
    except TypeError:
        return Found.UNKNOWN
