"""What must be true for a node to run."""

from collections.abc import Iterator

import libcst as cst

from reviewer.semantics.flow.exits import leaves as leaves
from reviewer.semantics.flow.graph import Condition as Condition
from reviewer.syntax.python.file import PythonFile

LOOPS = (cst.For, cst.While)

_DEEPEST_FLAG = 2
_TESTS = (cst.Comparison, cst.BooleanOperation, cst.UnaryOperation, cst.Call)
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
_DECIDING = {*_COMPREHENSIONS, cst.If, cst.IfExp, cst.While, cst.BooleanOperation, cst.IndentedBlock, cst.Module}


def conditions(node: cst.CSTNode, file: PythonFile, within: cst.CSTNode | None = None) -> list[Condition]:
    """The conditions under which a node runs, nearest first, inside `within` or else inside its function."""
    found = []
    inner, parent = node, file.parent
    while (outer := parent(inner)) is not None:
        if outer is within or (kind := type(outer)) is cst.FunctionDef or kind is cst.Lambda:
            break
        match outer:
            # Most ancestors decide nothing, and each failing class pattern has a cost.
            case _ if kind not in _DECIDING:
                pass
            case cst.IndentedBlock() | cst.Module():
                if clauses := file.shared(_guard_clauses).get(id(outer)):
                    found += [clause for clause in clauses[::-1] if file.order(clause.owner) < file.order(inner)]
            case cst.If() | cst.IfExp() if inner is outer.body or inner is outer.orelse:
                found.append(Condition(outer.test, inner is outer.body, outer))
            case cst.While() if inner is outer.body:
                found.append(Condition(outer.test, True, outer))
            case cst.BooleanOperation() if inner is outer.right:
                found.append(Condition(outer.left, isinstance(outer.operator, cst.And), outer))
            case cst.ListComp() | cst.SetComp() | cst.DictComp() | cst.GeneratorExp() if inner is not outer.for_in:
                clause: cst.CompFor | None = outer.for_in
                while clause:
                    found += [Condition(one.test, True, one) for one in clause.ifs]
                    clause = clause.inner_for_in
        inner = outer
    return found


def _guard_clauses(file: PythonFile) -> dict[int, list[Condition]]:
    by_block: dict[int, list[Condition]] = {}
    for branch in file.find(cst.If):
        for arm, holds in ((branch.body, False), (branch.orelse, True)):
            if leaves(arm, file):
                by_block.setdefault(id(file.parent(branch)), []).append(Condition(branch.test, holds, branch, True))
    return by_block


def parts_of(condition: Condition, file: PythonFile, depth: int = _DEEPEST_FLAG) -> Iterator[Condition]:
    """A condition's `parts`, each followed by those of the test that it names, if it is a flag."""
    for part in condition.parts():
        yield part
        if depth and (test := named_test(part.test, file)) is not part.test:
            yield from parts_of(part._replace(test=test), file, depth - 1)


def named_test(flag: cst.BaseExpression, file: PythonFile) -> cst.BaseExpression:
    """The test for which a variable stands, if its own function sets it once. Otherwise the expression itself."""
    bindings = file.scopes.lookup(flag.value, flag) if type(flag) is cst.Name else []
    test = bindings[0].value if len(bindings) == 1 else None
    return test if isinstance(test, _TESTS) and file.scopes.scope_of(test) is file.scopes.scope_of(flag) else flag


def exclusive(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> bool:
    """Whether two nodes lie on different sides of one test."""
    sides = {(id(condition.owner), condition.holds) for condition in conditions(one, file)}
    return any((id(condition.owner), not condition.holds) in sides for condition in conditions(other, file))
