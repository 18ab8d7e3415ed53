"""What must be true for a node to run, and what happens on every path through a statement."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements

LOOPS = (cst.For, cst.While)
ENDS_THE_PROGRAM = ("sys.exit", "exit", "quit", "os._exit", "parser.error", "pytest.skip", "pytest.fail")

_JUMPS = (cst.Return, cst.Raise, cst.Continue, cst.Break)
_DECIDING = {cst.If, cst.IfExp, cst.While, cst.BooleanOperation, cst.IndentedBlock, cst.Module}


class Condition(NamedTuple):
    """A test and the outcome under which some code runs.

    `owner` is the `if` or the expression that makes the test. It is `early` when it is a guard clause:
    the code stands after it, and the other outcome leaves the block.
    """

    test: cst.BaseExpression
    holds: bool
    owner: cst.CSTNode
    early: bool = False

    def parts(self) -> Iterator["Condition"]:
        """The simplest conditions that follow from this one, with `not`, `and` and `or` taken apart."""
        match self.test:
            case cst.UnaryOperation(operator=cst.Not(), expression=inner):
                yield from self._replace(test=inner, holds=not self.holds).parts()
            case cst.BooleanOperation(operator=operator) if isinstance(operator, cst.And) == self.holds:
                yield from self._replace(test=self.test.left).parts()
                yield from self._replace(test=self.test.right).parts()
            case _:
                yield self


def conditions(node: cst.CSTNode, file: PythonFile, within: cst.CSTNode | None = None) -> list[Condition]:
    """The conditions under which a node runs, nearest first, inside `within` or else inside its function."""
    found = []
    inner = node
    for outer in file.ancestors(node):
        if outer is within or type(outer) in (cst.FunctionDef, cst.Lambda):
            break
        match outer:
            # Most ancestors decide nothing, and each failing class pattern has a cost.
            case _ if type(outer) not in _DECIDING:
                pass
            case cst.If() | cst.IfExp() if inner is outer.body or inner is outer.orelse:
                found.append(Condition(outer.test, inner is outer.body, outer))
            case cst.While() if inner is outer.body:
                found.append(Condition(outer.test, True, outer))
            case cst.BooleanOperation() if inner is outer.right:
                found.append(Condition(outer.left, isinstance(outer.operator, cst.And), outer))
            case cst.IndentedBlock() | cst.Module():
                clauses = file.shared(_guard_clauses).get(id(outer), [])
                found += [clause for clause in clauses[::-1] if file.order(clause.owner) < file.order(inner)]
        inner = outer
    return found


def _guard_clauses(file: PythonFile) -> dict[int, list[Condition]]:
    by_block: dict[int, list[Condition]] = {}
    for branch in file.find(cst.If):
        for arm, holds in ((branch.body, False), (branch.orelse, True)):
            if leaves(arm):
                by_block.setdefault(id(file.parent(branch)), []).append(Condition(branch.test, holds, branch, True))
    return by_block


def exclusive(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> bool:
    """Whether two nodes lie on different sides of one test."""
    sides = {(id(condition.owner), condition.holds) for condition in conditions(one, file)}
    return any((id(condition.owner), not condition.holds) in sides for condition in conditions(other, file))


def leaves(node: cst.CSTNode | None) -> bool:
    """Whether no path runs past the end of a statement or block."""
    return on_every_path(node, lambda _: False)


def on_every_path(node: cst.CSTNode | None, does: Callable[[cst.CSTNode], bool]) -> bool:
    """Whether each path through a statement or block either jumps away or meets a part for which `does` is true.

    The parts are simple statements and the heads of compound ones. A loop is taken to run at least once.
    """

    def always(*parts: cst.CSTNode | None) -> bool:
        return any(on_every_path(part, does) for part in parts)

    match node:
        case None:
            return False
        case cst.BaseSmallStatement():
            pass
        case cst.BaseSuite():
            return always(*statements(node))
        case cst.Else() | cst.Finally():
            return always(node.body)
        case cst.If():
            return does(node.test) or (always(node.orelse) and always(node.body))
        case cst.With():
            return always(*node.items, node.body)
        case cst.Try() | cst.TryStar():
            handled = all(always(handler.body) for handler in node.handlers)
            return always(node.finalbody) or (handled and always(node.body, node.orelse))
        case cst.Match():
            return all(always(case.pattern, case.body) for case in node.cases)
        case cst.For() | cst.While():
            return always(node.orelse) or does(node)
    return _jumps(node) or does(node)


def _jumps(node: cst.CSTNode) -> bool:
    match node:
        case cst.Expr(value=cst.Call(func=function)):
            return dotted_name(function) in ENDS_THE_PROGRAM
        case cst.Assert(test=cst.Name(value="False") | cst.Integer(value="0")):
            return True
    return type(node) in _JUMPS


def preceding(node: cst.CSTNode, within: cst.CSTNode, file: PythonFile) -> Iterator[cst.CSTNode]:
    """The statements and heads inside `within` that have run whenever `node` is reached, nearest first."""
    inner = node
    for outer in file.ancestors(node):
        if outer is within:
            return
        earlier: list[cst.CSTNode] = []
        match outer:
            case cst.IndentedBlock():
                earlier = statements(outer)
            case cst.If() | cst.While():
                earlier = [outer.test]
            case cst.With():
                earlier = [*outer.items]
            case cst.Try() if inner is outer.orelse:
                earlier = statements(outer.body)
        yield from (part for part in earlier[::-1] if file.order(part) < file.order(inner))
        inner = outer
