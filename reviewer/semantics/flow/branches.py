"""What must be true for a node to run, and what happens on every path through a statement."""

from collections.abc import Callable, Iterator

import libcst as cst

from reviewer.semantics.flow.exits import leaves as leaves
from reviewer.semantics.flow.graph import Condition as Condition
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements

LOOPS = (cst.For, cst.While)

_DECIDING = {cst.If, cst.IfExp, cst.While, cst.BooleanOperation, cst.IndentedBlock, cst.Module}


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
            if leaves(arm, file):
                by_block.setdefault(id(file.parent(branch)), []).append(Condition(branch.test, holds, branch, True))
    return by_block


def exclusive(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> bool:
    """Whether two nodes lie on different sides of one test."""
    sides = {(id(condition.owner), condition.holds) for condition in conditions(one, file)}
    return any((id(condition.owner), not condition.holds) in sides for condition in conditions(other, file))


def on_every_path(node: cst.CSTNode | None, does: Callable[[cst.CSTNode], bool], file: PythonFile) -> bool:
    """Whether each path through a statement or block either jumps away or meets a part for which `does` is true.

    The parts are simple statements and the heads of compound ones. A loop is taken to run at least once.
    """

    def always(*parts: cst.CSTNode | None) -> bool:
        return any(on_every_path(part, does, file) for part in parts)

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
    return leaves(node, file) or does(node)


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
