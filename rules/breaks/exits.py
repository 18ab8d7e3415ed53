"""Calls that do not come back, and loops that do not run out, where ty cannot tell."""

import re

import libcst as cst

from reviewer import PythonFile, dotted_name, statements

_NEVER_RETURNS = re.compile(
    r"(^|_)(exit|quit|fail|fatal|error|abort|(re)?raise|throw|skip|die|never|unreachable|execv)"
)


def never_returns(statement: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a statement calls something named like `exit` or `fail`, or a function of this file that only raises.

    This is a guess, fit only for dropping a finding. `flow.branches.leaves` is sure, since findings rest on it.
    """
    match statement:
        case cst.Expr(value=cst.Call(func=func) | cst.Await(expression=cst.Call(func=func))):
            receiver, _, name = (dotted_name(func) or "").rpartition(".")
        case _:
            return False
    if _NEVER_RETURNS.search(name.lower()) and "log" not in f"{receiver}.{name}".lower():
        return True
    callees = (one for one in file.find(cst.FunctionDef) if one.name.value == name)
    return receiver in ("", "self", "cls") and any(
        isinstance(statements(one.body)[-1], cst.Raise) and not file.find(cst.Return, one) for one in callees
    )


def is_endless(source: cst.BaseExpression, file: PythonFile) -> bool:
    """Whether a loop over this goes on until it is left."""
    return isinstance(source, cst.Call) and file.name_of(source.func) in ("itertools.count", "itertools.cycle")
