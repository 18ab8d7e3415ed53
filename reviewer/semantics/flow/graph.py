"""The paths through a function, class body or module, as steps and the edges between them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst
from msgspec import Struct

from reviewer.semantics.libraries.control import ENDLESS, SWALLOW_ERRORS
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements

Frame = cst.FunctionDef | cst.ClassDef | cst.Module

_CONSTANT_TESTS = {"True": True, "1": True, "False": False, "0": False}
_CANNOT_RAISE = (cst.Pass, cst.Break, cst.Continue, cst.Global, cst.Nonlocal)
_PLAIN_VALUES = (cst.Name, cst.Integer, cst.Float, cst.SimpleString)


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


class Edge(Struct, frozen=True, gc=False):
    """A way out of the step numbered `source`. If it is `raised`, that step did not finish."""

    source: int
    condition: Condition | None = None
    raised: bool = False


class Graph:
    """Get one with `exits.graph_of`. Step 0 is the frame's entry, and `ends` are the edges that fall off its end.

    A step's part is a simple statement, a definition, or a piece of a compound statement's head. A loop or `try`
    is itself the part where its paths join, and does nothing. A `finally` has its steps twice: the second time for
    an exception.
    """

    def __init__(self, frame: Frame, file: PythonFile, never_returns: Callable[[cst.CSTNode], bool]) -> None:
        self.frame = frame
        self.parts: list[cst.CSTNode] = [frame]
        self.incoming: list[list[Edge]] = [[]]
        self.dead_ends: set[cst.CSTNode] = set()
        self._file = file
        self._never_returns = never_returns
        self._steps: dict[cst.CSTNode, list[int]] = {frame: [0]}
        # For each loop that is open: the edges that come round, and those that break out.
        self._loops: list[tuple[list[Edge], list[Edge]]] = []
        self._is_unwinding = False
        self.ends = self._block(frame if isinstance(frame, cst.Module) else frame.body, [Edge(0)])
        # It refers back to this graph, and a tree in a cycle takes several times as long to free.
        del self._never_returns

    def steps_at(self, node: cst.CSTNode) -> list[int]:
        """The steps that evaluate a node of this frame."""
        steps, parent = self._steps, self._file.parent
        while node not in steps:
            outer = parent(node)
            assert outer is not None
            node = outer
        return steps[node]

    def spread(self, start: int, across: Callable[[Edge, int], int]) -> list[int]:
        """For each step, the bits that some path brings to it. `across` turns those before a step into its edge's."""
        before = [start, *[0] * (len(self.parts) - 1)]
        comes_round = any(edge.source >= step for step, edges in enumerate(self.incoming) for edge in edges)
        while True:
            earlier = before.copy()
            for step, edges in enumerate(self.incoming):
                for edge in edges:
                    before[step] |= across(edge, before[edge.source])
            if not comes_round or before == earlier:
                return before

    def _step(self, part: cst.CSTNode, edges: Sequence[Edge]) -> int:
        self._steps.setdefault(part, []).append(len(self.parts))
        self.parts.append(part)
        self.incoming.append([*edges])
        return len(self.parts) - 1

    def _block(self, block: cst.BaseSuite | cst.Module, edges: list[Edge]) -> list[Edge]:
        is_passed = True
        for statement in statements(block):
            edges = self._statement(statement, edges)
            if not edges:
                is_passed = False
                self.dead_ends.update((statement, block))
        return edges if is_passed else []

    def _statement(self, node: cst.CSTNode, edges: list[Edge]) -> list[Edge]:
        if type(node) is cst.Assign:
            return [Edge(self._step(node, edges))]
        if isinstance(node, cst.If):
            return self._branches(node, edges)
        if isinstance(node, cst.For | cst.While):
            return self._loop(node, edges)
        if isinstance(node, cst.Try | cst.TryStar):
            return self._try(node, edges)
        if isinstance(node, cst.With):
            return self._with(node, edges)
        if isinstance(node, cst.Match):
            return self._match(node, edges)
        if isinstance(node, cst.Assert):
            passed, failed = self._test(node.test, node, edges)
            self._step(node, failed)
            return passed
        after = [Edge(self._step(node, edges))]
        if isinstance(node, cst.Break | cst.Continue) and self._loops:
            self._loops[-1][isinstance(node, cst.Break)].extend(after)
            return []
        return [] if isinstance(node, cst.Return | cst.Raise) or self._never_returns(node) else after

    def _test(self, test: cst.BaseExpression, owner: cst.CSTNode, edges: list[Edge]) -> tuple[list[Edge], list[Edge]]:
        step = self._step(test, edges)
        known = _CONSTANT_TESTS.get(test.value) if isinstance(test, cst.Name | cst.Integer) else None
        passed, failed = (Edge(step, Condition(test, holds, owner)) for holds in (True, False))
        return [passed] * (known is not False), [failed] * (known is not True)

    def _branches(self, node: cst.If, edges: list[Edge]) -> list[Edge]:
        arms: list[tuple[cst.CSTNode, list[Edge]]] = []
        arm: cst.If | cst.Else | None = node
        while isinstance(arm, cst.If):
            passed, edges = self._test(arm.test, arm, edges)
            arms.append((arm, self._block(arm.body, passed)))
            arm = arm.orelse
        edges = self._otherwise(arm, edges)
        is_passed = bool(edges)
        for branch, out in reversed(arms):
            if not (is_passed := is_passed or bool(out)):
                self.dead_ends.add(branch)
        return [*(edge for _, out in arms for edge in out), *edges]

    def _otherwise(self, arm: cst.Else | None, edges: list[Edge]) -> list[Edge]:
        if arm is None:
            return edges
        out = self._block(arm.body, edges)
        self.dead_ends.update([arm] * (not out))
        return out if edges else []

    def _loop(self, node: cst.For | cst.While, edges: list[Edge]) -> list[Edge]:
        if isinstance(node, cst.While):
            again = self._step(node, edges)
            entered, done = self._test(node.test, node, [Edge(again)])
        else:
            start = Edge(self._step(node.iter, edges))
            again = self._step(node, [])
            entered = [Edge(self._step(node.target, [start, Edge(again)]))]
            has_items = isinstance(node.iter, cst.List | cst.Tuple) and cst.Element in map(type, node.iter.elements)
            done = [] if self._calls(node.iter, ENDLESS) else [Edge(again), *[start] * (not has_items)]
        self._loops.append(([], []))
        passed = self._block(node.body, entered)
        continued, broken = self._loops.pop()
        self.incoming[again] += [*passed, *continued]
        return [*self._otherwise(node.orelse, done), *broken]

    def _try(self, node: cst.Try | cst.TryStar, edges: list[Edge]) -> list[Edge]:
        first = len(self.parts)
        out = self._block(node.body, edges)
        caught = [Edge(self._step(node, self._raised_since(first)))]
        out = self._otherwise(node.orelse, out)
        for handler in node.handlers:
            out = [*out, *self._block(handler.body, [Edge(self._step(handler, caught))])]
        if node.finalbody is None:
            return out
        unwinding = self._raised_since(first)
        # Copies inside copies would double with each level.
        if self._is_unwinding:
            after = self._block(node.finalbody.body, [*out, *unwinding])
        else:
            after = self._block(node.finalbody.body, out)
            self._is_unwinding = True
            self._block(node.finalbody.body, unwinding)
            self._is_unwinding = False
        return after if out else []

    def _with(self, node: cst.With, edges: list[Edge]) -> list[Edge]:
        for item in node.items:
            edges = [Edge(self._step(item, edges))]
        first = len(self.parts)
        out = self._block(node.body, edges)
        if any(self._calls(item.item, SWALLOW_ERRORS) for item in node.items):
            return [*out, Edge(self._step(node, self._raised_since(first)))]
        return out

    def _match(self, node: cst.Match, edges: list[Edge]) -> list[Edge]:
        unmatched, out = [Edge(self._step(node.subject, edges))], []
        for case in node.cases:
            matched = [Edge(self._step(case.pattern, unmatched))]
            unmatched = [] if _matches_anything(case.pattern) else unmatched
            if case.guard:
                matched, refused = self._test(case.guard, case, matched)
                unmatched = [*unmatched, *refused]
            out += self._block(case.body, matched)
        return [*out, Edge(self._step(node, unmatched))] if unmatched else out

    def _raised_since(self, first: int) -> list[Edge]:
        return [Edge(step, raised=True) for step in range(first, len(self.parts)) if _may_raise(self.parts[step])]

    def _calls(self, node: cst.BaseExpression, names: frozenset[str]) -> bool:
        return type(node) is cst.Call and self._file.name_of(node.func) in names


def _matches_anything(pattern: cst.MatchPattern) -> bool:
    if isinstance(pattern, cst.MatchOr):
        return any(_matches_anything(one.pattern) for one in pattern.patterns)
    return isinstance(pattern, cst.MatchAs) and (pattern.pattern is None or _matches_anything(pattern.pattern))


def _may_raise(part: cst.CSTNode) -> bool:
    if type(part) is cst.Assign and type(part.value) in _PLAIN_VALUES:
        return not all(dotted_name(one.target) for one in part.targets)
    return type(part) not in _CANNOT_RAISE
