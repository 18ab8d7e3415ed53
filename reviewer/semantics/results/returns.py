"""Each way in which a function gives a value, and whether giving one is all that it does."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.exits import own_exits
from reviewer.semantics.flow.names import is_target
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import NONE, UNKNOWN, Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value
from reviewer.tree import Tree

_EFFECTS: tuple[type[cst.CSTNode], ...] = (
    *(cst.Raise, cst.Assert, cst.Yield, cst.Await, cst.With, cst.Del, cst.Global, cst.Nonlocal),
    *(cst.Import, cst.ImportFrom, cst.FunctionDef, cst.ClassDef),
)
_FRESH = (cst.List, cst.Dict, cst.Set, cst.ListComp, cst.DictComp, cst.SetComp, cst.Integer, cst.Float)


class Exit(Struct, frozen=True, array_like=True, gc=False):
    """A value that is returned or, in a generator, yielded, with the outcome of each test that leads there."""

    value: Term
    line: int
    tests: tuple[tuple[Term, bool], ...]


class Returns(Struct, frozen=True, array_like=True, gc=False):
    """If a function's own statements leave no trace, `only_calls` has the calls that still might."""

    exits: tuple[Exit, ...] = ()
    only_calls: tuple[Term, ...] | None = None


def returns_in(file: PythonFile) -> dict[int, Returns]:
    """By each function's line."""
    return {
        file.line(one): Returns(tuple(_exits(one, file)), _only_calls(one, file)) for one in file.find(cst.FunctionDef)
    }


RETURNS: Fact[dict[int, Returns]] = Fact(returns_in, dict[int, Returns])


def returns_of(function: Symbol, tree: Tree) -> Returns:
    """Those of one function."""
    by_line = tree.readable_facts(RETURNS, [function.path]).get(function.path, {})
    return by_line.get(function.definition.line if function.definition else 0, Returns())


def _exits(function: cst.FunctionDef, file: PythonFile) -> Iterator[Exit]:
    own = own_exits(function, file)
    for statement in [one for one in own if isinstance(one, cst.Yield)] or own:
        for arm in _arms(statement.value or statement):
            value = NONE if arm is statement else UNKNOWN if isinstance(arm, cst.From) else term_of(arm, file)
            parts = (part for condition in conditions(arm, file) for part in condition.parts())
            yield Exit(value, file.line(statement), tuple((term_of(one.test, file), one.holds) for one in parts))


def _arms(value: cst.CSTNode) -> list[cst.CSTNode]:
    return [*_arms(value.body), *_arms(value.orelse)] if isinstance(value, cst.IfExp) else [value]


def _only_calls(function: cst.FunctionDef, file: PythonFile) -> tuple[Term, ...] | None:
    body = function.body
    if file.find(_EFFECTS, body):
        return None
    members: list[cst.Attribute | cst.Subscript] = file.find((cst.Attribute, cst.Subscript), body)
    changed = [
        *(one.value for one in members if is_target(one, file)),
        *(one.target for one in file.find(cst.AugAssign, body) if isinstance(one.target, cst.Name)),
    ]
    if not all(_is_its_own(one, function, file) for one in changed):
        return None
    calls = [
        one
        for one in file.find(cst.Call, body)
        if not (isinstance(one.func, cst.Attribute) and _is_its_own(one.func.value, function, file))
    ]
    dropped = (one.value for one in file.find(cst.Expr, body) if string_value(one.value) is None)
    if any(one in calls or not isinstance(one, cst.Call) for one in dropped):
        return None
    return tuple(term_of(one, file) for one in calls)


def _is_its_own(node: cst.BaseExpression, function: cst.FunctionDef, file: PythonFile) -> bool:
    """Whether a variable holds only what the function itself has made."""
    bindings = file.scopes.bound_in(function).get(node.value, []) if isinstance(node, cst.Name) else []
    made = [one for one in bindings if not isinstance(one.node, cst.AugAssign)]
    return bool(made) and all(isinstance(one.value, _FRESH) and not isinstance(one.node, cst.Param) for one in made)
