"""Quotients that cut data into equal parts and leave the remainder out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer import PythonFile, dotted_name

from .terms import Term, remainders_in, term_of

_POSITION = re.compile(r"(?i)(rank|idx|index|id|offset|pos|position|step|start|end)s?(\(.*\))?$|^[a-m]$")
# A model's width is a multiple of its heads by construction.
_ARCHITECTURE = re.compile(
    r"(?i)heads?|head_(dim|size)|query_groups|d_model|hidden_size|patch_size|merge_size|downsample"
)
_HANDLES_THE_REST = re.compile(r"(?i)(^|_)(pad|ceil|cdiv|round_?up|drop_last|remainder|leftover)(_|$)")
_DROPS_ON_PURPOSE = re.compile(
    r"(?i)\b(drop|discard|truncat|ignor)\w*\b.{0,30}\b(last|rest|remain|left|tail|extra|trail)"
)
_NEEDS_AN_EXACT_SIZE = {"view", "reshape", "unflatten", "init_device_mesh", "DeviceMesh", "rearrange"}
_RANGES = {"range", "arange", "slice", "narrow", "islice"}
_KEEP_THE_VALUE = {"int", "min", "max", "item", "tolist", "long", "to", "cpu"}


class LossySplit(NamedTuple):
    """A floor division, and the slice or range whose bounds are multiples of it."""

    division: cst.BinaryOperation
    bounds: cst.CSTNode


def lossy_splits(file: PythonFile) -> Iterator[LossySplit]:
    """The splits in a file for which nothing pads, checks or hands on the remainder."""
    reported = set()
    for operator in file.find(cst.FloorDivide):
        division = file.parent(operator)
        if not isinstance(division, cst.BinaryOperation) or isinstance(division.right, cst.Integer):
            continue
        flow = _Flow(division, file)
        if flow.bounds and not flow.is_exact and id(flow.bounds[0]) not in reported:
            dividend, divisor = term_of(division.left, file), term_of(division.right, file)
            if _divides_data(dividend, divisor, file) and not any(
                _handles_remainder(scope, dividend, divisor, file) for scope in flow.scopes
            ):
                reported.add(id(flow.bounds[0]))
                yield LossySplit(division, flow.bounds[0])


class _Flow:
    """Where a quotient goes. It becomes an offset once an index multiplies it, or a running total adds it up.

    `is_exact` says that something would fail on a remainder, or takes whatever is left.
    """

    def __init__(self, division: cst.BinaryOperation, file: PythonFile) -> None:
        self._file = file
        self._divisor = file.tokens(division.right)
        self.scopes = [_function_of(division, file)]
        self.bounds: list[cst.CSTNode] = []
        self.is_exact = False
        self._pending: list[tuple[cst.CSTNode, bool]] = [(division, False)]
        seen = set()
        while self._pending:
            node, is_offset = self._pending.pop(0)
            if (id(node), is_offset) not in seen:
                seen.add((id(node), is_offset))
                self._step(node, is_offset)

    def _step(self, node: cst.CSTNode, is_offset: bool) -> None:
        file = self._file
        match parent := file.parent(node):
            case cst.BinaryOperation(operator=cst.Multiply()):
                self._multiplied(parent, parent.right if parent.left is node else parent.left, is_offset)
            case cst.BinaryOperation(operator=cst.Add() | cst.Subtract()):
                other = parent.right if parent.left is node else parent.left
                self._pending.append((parent, is_offset or _is_running_total(other, file)))
            case cst.Assign(targets=[cst.AssignTarget(target), *_]) | cst.AnnAssign(target=target) if (
                target is not node
            ):
                self._follow(target, parent, is_offset)
            case cst.AugAssign(target=target, operator=cst.AddAssign()) if target is not node:
                self._follow(target, _function_of(parent, file), True)
            case cst.Slice() if is_offset:
                self.is_exact |= parent.upper is None
                self.bounds += [parent] if parent.lower else []
            case cst.IfExp() if is_offset and parent.test is not node:
                # `0 if first else offset` is still an offset; `length if last else offset` takes the rest.
                self.is_exact |= not isinstance(parent.orelse if parent.body is node else parent.body, cst.Integer)
                self._pending.append((parent, True))
            case cst.Index() if is_offset and (table := file.enclosing(parent, cst.Subscript)):
                self._pending.append((table, True))
            case cst.CSTNode():
                self._handed_on(node, parent, is_offset)

    def _handed_on(self, node: cst.CSTNode, parent: cst.CSTNode, is_offset: bool) -> None:
        file = self._file
        match parent:
            case cst.Arg():
                self._passed(parent, is_offset)
            case cst.Element():
                self._in_tuple(parent, is_offset)
            case cst.Subscript(value=value) | cst.Attribute(value=value, attr=cst.Name("item" | "tolist")) if (
                value is node
            ):
                self._pending.append((parent, is_offset))
            case cst.Call():
                self._pending.append((parent, is_offset))
            case cst.For() | cst.CompFor() if parent.iter is node:
                self._follow(parent.target, _function_of(parent, file), is_offset)

    def _multiplied(self, product: cst.BinaryOperation, factor: cst.BaseExpression, is_offset: bool) -> None:
        if self._file.tokens(factor) == self._divisor:
            # Multiplying back either checks the division or drops the rest on purpose.
            self.is_exact = True
        elif is_offset or _is_index(factor, self._file):
            self._pending.append((product, True))

    def _in_tuple(self, node: cst.Element, is_offset: bool) -> None:
        file = self._file
        whole = file.parent(node)
        match whole, whole and file.parent(whole):
            case cst.Tuple(items), cst.Assign(targets=[cst.AssignTarget(cst.Tuple(targets))]) as assign:
                for item, target in zip(items, targets, strict=False):
                    if item is node:
                        self._follow(target.value, assign, is_offset)
            case _, cst.Arg() as argument if call := file.enclosing(argument, cst.Call):
                self.is_exact |= _called(call) in _NEEDS_AN_EXACT_SIZE

    def _passed(self, argument: cst.Arg, is_offset: bool) -> None:
        file = self._file
        if not isinstance(call := file.parent(argument), cst.Call):
            return
        name = _called(call)
        position = next(number for number, arg in enumerate(call.args) if arg is argument)
        if name in _NEEDS_AN_EXACT_SIZE:
            self.is_exact = True
        elif name in _RANGES:
            self.bounds += [call] if is_offset and len(call.args) > 1 else []
        elif name in _KEEP_THE_VALUE:
            self._pending.append((call, is_offset))
        elif name == "zip":
            if (target := _zipped_target(call, position, file)) is not None:
                self._follow(target, _function_of(call, file), is_offset)
        elif found := _parameter(call, argument, position, file):
            callee, parameter = found
            self.scopes.append(callee)
            self._follow(parameter.name, parameter, is_offset)

    def _follow(self, target: cst.BaseExpression, since: cst.CSTNode, is_offset: bool) -> None:
        """Go on from each later use of a variable in its function."""
        file, name = self._file, dotted_name(target)
        if isinstance(target, cst.Name | cst.Attribute) and name:
            uses: list[cst.BaseExpression] = file.find(type(target), _function_of(target, file))
            self._pending += [
                (use, is_offset)
                for use in uses
                if dotted_name(use) == name and use is not target and file.order(use) > file.order(since)
            ]


def _function_of(node: cst.CSTNode, file: PythonFile) -> cst.CSTNode:
    return file.enclosing(node, cst.FunctionDef) or file.module


def _called(call: cst.Call) -> str:
    return call.func.attr.value if isinstance(call.func, cst.Attribute) else dotted_name(call.func) or ""


def _is_index(factor: cst.BaseExpression, file: PythonFile) -> bool:
    """Whether a factor picks one of the parts: a loop variable, or a rank."""
    return any(
        re.search(r"(?i)rank|idx|index|(^|_)id$|^[ijk]$", name.value)
        or any(isinstance(one.node, cst.For | cst.CompFor) for one in file.scopes.lookup(name.value, name))
        for name in file.find(cst.Name, factor)
    )


def _is_running_total(node: cst.BaseExpression, file: PythonFile) -> bool:
    bindings = file.scopes.lookup(node.value, node) if isinstance(node, cst.Name) else []
    starts_at_zero = any(isinstance(one.value, cst.Integer) and one.value.value == "0" for one in bindings)
    return len(bindings) > 1 and starts_at_zero and file.enclosing(node, cst.For) is not None


def _zipped_target(call: cst.Call, position: int, file: PythonFile) -> cst.BaseExpression | None:
    loop = next((outer for outer in file.ancestors(call) if isinstance(outer, cst.For | cst.CompFor)), None)
    if loop is None or not file.contains(loop.iter, call):
        return None
    target: cst.BaseExpression = loop.target
    # Under `enumerate`, the zipped items are the second of a pair.
    if loop.iter is not call and isinstance(target, cst.Tuple) and target.elements:
        target = target.elements[-1].value
    items = target.elements if isinstance(target, cst.Tuple) else ()
    return items[position].value if position < len(items) else None


def _parameter(
    call: cst.Call, argument: cst.Arg, position: int, file: PythonFile
) -> tuple[cst.FunctionDef, cst.Param] | None:
    """The function of this file that a call runs, and the parameter that takes an argument."""
    receiver, _, name = (dotted_name(call.func) or "").rpartition(".")
    owner = file.enclosing(call, cst.ClassDef) if receiver in ("self", "cls") else None
    if receiver and not owner:
        return None
    bindings = file.scopes.bound_in(owner).get(name, []) if owner else file.scopes.lookup(name, call)
    if len(bindings) != 1 or not isinstance(callee := bindings[0].node, cst.FunctionDef):
        return None
    params = callee.params
    ordered = [param for param in (*params.posonly_params, *params.params) if param.name.value not in ("self", "cls")]
    if argument.keyword:
        found = [param for param in (*ordered, *params.kwonly_params) if param.name.value == argument.keyword.value]
    else:
        found = ordered[position : position + 1]
    return (callee, found[0]) if found else None


def _divides_data(dividend: Term, divisor: Term, file: PythonFile) -> bool:
    """Whether this is an amount of data over a number of parts that is known only at run time."""
    amounts, parts = dividend.atoms("variable"), divisor.atoms("variable")
    rounds_up = dividend.operator == "negate" or bool(amounts & parts)
    names = [*amounts, *parts, file.code(dividend.node), file.code(divisor.node)]
    return not (
        rounds_up
        or dividend.operator == "*"
        or all(name.isupper() for name in parts)
        or _POSITION.search(file.code(dividend.node))
        or any(map(_ARCHITECTURE.search, names))
    )


def _handles_remainder(scope: cst.CSTNode, dividend: Term, divisor: Term, file: PythonFile) -> bool:
    outermost = [outer for outer in (scope, *file.ancestors(scope)) if isinstance(outer, cst.FunctionDef)]
    scope = outermost[-1] if outermost else scope
    variables = dividend.atoms("variable") | divisor.atoms("variable")
    last_part = [*file.tokens(divisor.node), "-", "1"]
    names = [name.value for name in file.find(cst.Name, scope)]
    return (
        any(atoms & variables for _, atoms in remainders_in(scope, file))
        or any(_HANDLES_THE_REST.search(_called(call)) for call in file.find(cst.Call, scope))
        or "drop_last" in names
        or any(_DROPS_ON_PURPOSE.search(comment.value) for comment in file.find(cst.Comment, scope))
        or any(file.tokens(target.comparator) == last_part for target in file.find(cst.ComparisonTarget, scope))
    )
