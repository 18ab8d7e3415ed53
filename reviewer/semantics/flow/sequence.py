"""Whether one piece of a frame runs whenever an earlier one has, whichever way the tests between them go."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise, takewhile

import libcst as cst

from reviewer.semantics.flow.branches import LOOPS, conditions, exclusive
from reviewer.semantics.flow.exits import called_by, frame_of
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements

JUMPS = (cst.Return, cst.Break, cst.Continue)
EXITS = (*JUMPS, cst.Raise, cst.Assert)

_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
_MAY_NOT_RUN = (cst.ExceptHandler, cst.ExceptStarHandler, cst.MatchCase, cst.Else, cst.Lambda, cst.FunctionDef)


def follows(
    later: cst.CSTNode, start: cst.CSTNode, file: PythonFile, exits: tuple[type[cst.CSTNode], ...] = EXITS
) -> bool:
    """Whether nothing that stands after `start` decides if `later` runs: no test, loop, handler or one of `exits`."""
    if file.order(later) < file.numbers(start).stop or _is_its_test(later, start, file):
        return False
    own = list(takewhile(lambda one: not file.contains(one, start), [later, *file.ancestors(later)]))
    if any(_may_skip(outer, inner) for inner, outer in pairwise(own)):
        return False
    shared = {(one.owner, one.holds) for one in conditions(start, file)}
    if any((one.owner, one.holds) not in shared for one in conditions(later, file) if not one.early):
        return False
    # The test of an `if` or `while` is not in its body, although one statement holds both.
    around = file.parent(own[-1])
    if around and _may_skip(around, own[-1]):
        return False
    leaving = between(exits, start, later, file)
    return not any(not file.contains(one, later) and not _stays_between(one, start, later, file) for one in leaving)


def between(
    kinds: tuple[type[cst.CSTNode], ...], start: cst.CSTNode, end: cst.CSTNode, file: PythonFile
) -> Iterator[cst.CSTNode]:
    """The nodes of `end`'s frame that stand between two others, and may run after the first."""
    frame, span = frame_of(end, file), range(file.numbers(start).stop, file.order(end))
    nodes = file.find(kinds, frame)
    inside = nodes[bisect_left(nodes, span.start, key=file.order) : bisect_left(nodes, span.stop, key=file.order)]
    found = (one for one in inside if frame_of(one, file) is frame)
    return (one for one in found if not exclusive(one, start, file))


def calls_that_end_blocks(start: cst.CSTNode, end: cst.CSTNode, file: PythonFile) -> list[cst.Call]:
    """The calls between two nodes that stand where one that never returns would."""
    blocks = (
        file.enclosing(one, (cst.IndentedBlock, cst.SimpleStatementSuite))
        for one in between((cst.Expr,), start, end, file)
    )
    lasts = dict.fromkeys(statements(one)[-1] for one in blocks if isinstance(one, cst.BaseSuite))
    return [call for one in lasts if file.numbers(one).stop <= file.order(end) and (call := called_by(one))]


def _is_its_test(later: cst.CSTNode, start: cst.CSTNode, file: PythonFile) -> bool:
    """In `a if test else b`, the test stands after `a` and runs before it."""
    choice = file.enclosing(start, cst.IfExp)
    while choice and not (file.contains(choice.body, start) and file.contains(choice.test, later)):
        choice = file.enclosing(choice, cst.IfExp)
    return choice is not None


def _may_skip(outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
    if isinstance(outer, LOOPS):
        return inner is outer.body
    if isinstance(outer, _COMPREHENSIONS):
        return inner is not outer.for_in
    if isinstance(outer, cst.CompFor):
        return inner is not outer.iter
    if isinstance(outer, cst.Assert):
        return inner is outer.msg
    return isinstance(inner, _MAY_NOT_RUN)


def _stays_between(jump: cst.CSTNode, start: cst.CSTNode, end: cst.CSTNode, file: PythonFile) -> bool:
    loop = file.enclosing(jump, (cst.For, cst.While)) if isinstance(jump, cst.Break | cst.Continue) else None
    return loop is not None and not file.contains(loop, start) and not file.contains(loop, end)
