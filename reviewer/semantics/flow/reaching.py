"""The assignments whose value a use of a variable can see."""

from bisect import bisect_left
from collections.abc import Sequence

import libcst as cst

from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.scopes import Binding

_FRAMES = (cst.FunctionDef, cst.Lambda, cst.ClassDef)
_LOOPS = (cst.For, cst.While)
_SET_AFTER_READING = (cst.Assign, cst.AnnAssign, cst.AugAssign, cst.NamedExpr, cst.WithItem)
_BLOCKS = (cst.IndentedBlock, cst.SimpleStatementSuite, cst.Module)


def reaching(use: cst.Name, file: PythonFile) -> list[Binding]:
    """The bindings that may have been the last to run before a use, in source order."""
    bindings = file.scopes.lookup(use.value, use)
    if len(bindings) < 2:
        return bindings
    frames = file.shared(_frames)
    if id(bindings) not in frames:
        frames[id(bindings)] = {_frame(binding.node, file) for binding in bindings}
    # Code in another function can run at any time.
    if frames[id(bindings)] != {_frame(use, file)}:
        return bindings
    found: list[Binding] = []
    position = bisect_left(bindings, file.order(use), key=lambda binding: file.order(binding.node))
    settled = None
    for index in reversed(range(position)):
        if _has_run(bindings[index].node, use, file):
            found.append(bindings[index])
            if _always_runs_before(bindings[index].node, use, file):
                settled = bindings[index].node
                break
    found += _from_earlier_passes(bindings, use, settled, file)
    return sorted(dict.fromkeys(found), key=lambda binding: file.order(binding.node)) or bindings


def _frames(file: PythonFile) -> dict[int, set[cst.CSTNode]]:
    return {}


def _frame(node: cst.CSTNode, file: PythonFile) -> cst.CSTNode:
    """The function, class or module whose run includes a node. A comprehension runs where it stands."""
    if type(node) is cst.Param:
        return file.enclosing(node, _FRAMES) or file.module
    scope = file.scopes.scope_of(node)
    while type(scope) not in _FRAMES and scope is not file.module:
        scope = file.scopes.scope_of(scope)
    return scope


def _has_run(binder: cst.CSTNode, use: cst.Name, file: PythonFile) -> bool:
    """Whether a binding that starts before a use can be complete by then, in the same pass of any loop."""
    if isinstance(binder, cst.AnnAssign) and binder.value is None:
        return False
    if file.contains(binder, use):
        return type(binder) not in _SET_AFTER_READING and not (
            isinstance(binder, cst.For) and file.contains(binder.iter, use)
        )
    inner = binder
    for outer in file.ancestors(binder):
        if file.contains(outer, use):
            return not (isinstance(outer, cst.If | cst.Match) and _is_an_arm(inner, outer))
        inner = outer
    return True


def _is_an_arm(part: cst.CSTNode, branch: cst.If | cst.Match) -> bool:
    return part is branch.body if isinstance(branch, cst.If) else part is not branch.subject


def _always_runs_before(binder: cst.CSTNode, use: cst.Name, file: PythonFile) -> bool:
    if isinstance(binder, cst.For | cst.ExceptHandler):
        return file.contains(binder.body, use)
    if isinstance(binder, cst.NamedExpr | cst.MatchAs | cst.MatchStar | cst.CompFor):
        return False
    if isinstance(binder, cst.Param):
        return True
    block = file.enclosing(binder, _BLOCKS)
    while block and not file.contains(block, use) and isinstance(statement := file.parent(block), cst.With):
        block = file.enclosing(statement, _BLOCKS)
    return block is not None and file.contains(block, use)


def _from_earlier_passes(
    bindings: Sequence[Binding], use: cst.Name, settled: cst.CSTNode | None, file: PythonFile
) -> Sequence[Binding]:
    """The bindings in the outermost loop that can come round to a use without passing the `settled` one."""
    outermost = None
    for outer in file.ancestors(use):
        if type(outer) in _FRAMES or (settled and file.contains(outer, settled)):
            break
        if type(outer) in _LOOPS and not (isinstance(outer, cst.For) and file.contains(outer.iter, use)):
            outermost = outer
    if outermost is None:
        return ()
    inside = file.numbers(outermost)
    first, end = (
        bisect_left(bindings, edge, key=lambda binding: file.order(binding.node))
        for edge in (inside.start, inside.stop)
    )
    return bindings[first:end]
