"""What becomes of each call's result in a file."""

from collections.abc import Iterator
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import is_target
from reviewer.semantics.flow.uses import call_given, reads_of, target_given
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value

Wait = Literal["", "await", "ray.get"]
Way = Literal["dropped", "named", "passed", "returned", "other"]

_ARITHMETIC = (cst.Subtract, cst.Divide, cst.FloorDivide, cst.Power, cst.MatrixMultiply)
_ARITHMETIC_IN_PLACE = (cst.SubtractAssign, cst.DivideAssign)
_ONLY_READ = ("get", "items", "keys", "values")


class Demand(Struct, frozen=True, array_like=True, gc=False):
    """What the node with the order `node` asks of a result or, with `each`, of what a loop or `with` gets from it.

    `size` is the number of values that are unpacked, or the fewest that will do. `name` is a key or an attribute.
    """

    kind: Literal["unpack", "unpack some", "index", "key", "attribute", "arithmetic"]
    node: int
    line: int
    size: int = 0
    name: str = ""
    each: Literal["", "for", "with"] = ""


class Fate(Struct, frozen=True, array_like=True, gc=False):
    """`way` and `demands` are about what is left once the `wait` is over."""

    way: Way
    wait: Wait = ""
    demands: tuple[Demand, ...] = ()


def fates_in(file: PythonFile) -> list[Fate]:
    """The fate of each of a file's calls, by its number."""
    return [_fate(call, file) for call in file.find(cst.Call)]


FATES: Fact[list[Fate]] = Fact(fates_in, list[Fate])


def result_of(call: cst.Call, file: PythonFile) -> tuple[cst.CSTNode, Wait]:
    """The expression that stands for a call's result, and how that is waited for."""
    if isinstance(parent := file.parent(call), cst.Await):
        return parent, "await"
    getter = call_given(call, file)
    return (getter, "ray.get") if getter and file.name_of(getter.func) == "ray.get" else (call, "")


def _fate(call: cst.Call, file: PythonFile) -> Fate:
    result, wait = result_of(call, file)
    if type(target_given(result, file)) is cst.Name:
        reads = list(reads_of(result, file, only=True))
        demands = [one for read in reads for one in _demands(read, file)]
        if any(one.kind == "key" for one in demands) and not all(_leaves_keys(one, file) for one in reads):
            demands = [one for one in demands if one.kind != "key"]
        return Fate("named", wait, tuple({(one.kind, one.size, one.name): one for one in demands[::-1]}.values())[::-1])
    ways: dict[type, Way] = {cst.Expr: "dropped", cst.Arg: "passed", cst.Return: "returned"}
    return Fate(ways.get(type(file.parent(result)), "other"), wait, tuple(_demands(result, file)))


def _demands(value: cst.CSTNode, file: PythonFile) -> Iterator[Demand]:
    match parent := file.parent(value):
        case cst.Assign():
            yield from _unpacking(parent.targets[0].target, "", file)
        case cst.For() | cst.CompFor() if parent.iter is value:
            yield from _unpacking(parent.target, "for", file)
        case cst.WithItem(asname=cst.AsName(name=target)):
            yield from _unpacking(target, "with", file)
        case cst.Attribute():
            yield Demand("attribute", file.order(parent), file.line(parent), name=parent.attr.value)
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]) if not is_target(parent, file):
            if isinstance(key, cst.Integer):
                yield Demand("index", file.order(parent), file.line(parent), key.evaluated_value + 1)
            elif (name := string_value(key)) and name.isprintable():
                yield Demand("key", file.order(parent), file.line(parent), name=name)
        case cst.BinaryOperation() | cst.AugAssign():
            # The right operand is left out, since an array on the left takes a tuple.
            is_left = value is (parent.left if isinstance(parent, cst.BinaryOperation) else parent.target)
            if is_left and isinstance(parent.operator, (*_ARITHMETIC, *_ARITHMETIC_IN_PLACE)):
                yield Demand("arithmetic", file.order(parent), file.line(parent))


def _unpacking(target: cst.CSTNode, each: Literal["", "for", "with"], file: PythonFile) -> Iterator[Demand]:
    if isinstance(target, cst.Tuple | cst.List):
        size = sum(type(one) is cst.Element for one in target.elements)
        is_exact = size == len(target.elements)
        yield Demand("unpack" if is_exact else "unpack some", file.order(target), file.line(target), size, each=each)


def _leaves_keys(read: cst.Name, file: PythonFile) -> bool:
    """Whether a use of a dict cannot add a key to it."""
    parent = file.parent(read)
    if isinstance(parent, cst.Attribute):
        return parent.attr.value in _ONLY_READ
    return isinstance(parent, cst.Return) or (isinstance(parent, cst.Subscript) and not is_target(parent, file))
