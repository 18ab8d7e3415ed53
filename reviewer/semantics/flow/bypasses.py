"""A path that reaches a read of a variable without assigning it, and that the code gives no sign of ruling out."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.flow.branches import LOOPS, conditions
from reviewer.semantics.flow.exits import called_by, frame_of, leaves
from reviewer.semantics.flow.graph import Edge, Frame
from reviewer.semantics.flow.loops import counts_passes
from reviewer.semantics.flow.names import is_target, own_reads
from reviewer.semantics.flow.places import overlap, place_of, places_in
from reviewer.semantics.flow.reaching import Assignments, assignments_of
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements

# Each search costs as much as its frame is long.
_MOST_READS = 16
_MOST_VARIABLES = 40


class Bypass(NamedTuple):
    """`skipped` are the statements whose assignments the path misses, in its order, and `tests` are all that it meets.

    It exists only if the `calls` that end blocks on it return. With `past_all_cases`, it needs a value that none of
    several alternatives takes.
    """

    skipped: list[cst.CSTNode]
    tests: list[cst.BaseExpression]
    calls: list[cst.Call]
    past_all_cases: bool


def unset_reads(file: PythonFile) -> Iterator[list[cst.Name]]:
    """For each variable that has any: the first reads after an assignment that some path reaches without one."""
    frames: list[Frame] = [file.module, *file.find(cst.FunctionDef)]
    for frame in frames:
        yield from islice(_unset_reads_in(frame, file), _MOST_VARIABLES)


def _unset_reads_in(frame: Frame, file: PythonFile) -> Iterator[list[cst.Name]]:
    assignments = assignments_of(frame, file)
    for name, bindings in assignments.variables.items():
        first = bindings[0].node
        if type(first) is cst.Param or not assignments.may_be_skipped(bindings[0]):
            continue
        own = (read for read in own_reads(name, first, file) if frame_of(read, file) is frame)
        later = (read for read in own if file.order(read) > file.order(first) and assignments.may_be_unset(read))
        if found := [read for read in later if assignments.seen_by(read)]:
            yield found[:_MOST_READS]


def bypass(read: cst.Name, file: PythonFile, since: cst.CSTNode | None = None) -> Bypass | None:
    """The shortest such path to one of the `unset_reads`, from the start of its frame or of a pass of a loop."""
    frame = frame_of(read, file)
    assert not isinstance(frame, cst.Lambda)
    search = _Search(read, assignments_of(frame, file), file)
    return search.find(since, past_all_cases=False) or search.find(since, past_all_cases=True)


class _Search:
    def __init__(self, read: cst.Name, assignments: Assignments, file: PythonFile) -> None:
        self._read, self._file, self._assignments, self._graph = read, file, assignments, assignments.graph
        self._setters = [one.node for one in assignments.variables[read.value]]
        self._guarding = {guard: places_in(guard, file) - {(read.value,)} for guard in self._guards()}
        self._is_ruled_out = cache(self._rules_out)

    def find(self, since: cst.CSTNode | None, past_all_cases: bool) -> Bypass | None:
        graph = self._graph
        start = since.target if isinstance(since, cst.For) else since or graph.frame
        # For each step that is reached: the edge by which it leads on towards the read, and the step at its end.
        onwards: dict[int, tuple[Edge, int] | None] = dict.fromkeys(graph.steps_at(self._read))
        pending = list(onwards)
        for step in pending:
            if graph.parts[step] is start:
                return self._along(step, onwards, past_all_cases)
            for edge in graph.incoming[step]:
                if edge.source not in onwards and self._is_open(edge, step, past_all_cases):
                    onwards[edge.source] = (edge, step)
                    pending.append(edge.source)
        return None

    def _along(self, step: int, onwards: dict[int, tuple[Edge, int] | None], past_all_cases: bool) -> Bypass | None:
        found = Bypass([], [], [], past_all_cases)
        while link := onwards[step]:
            edge, step = link
            part = self._graph.parts[edge.source]
            found.skipped.extend(filter(None, [self._skipped_by(edge, step)]))
            found.tests.extend([edge.condition.test] if edge.condition else [])
            if (call := called_by(part)) and not edge.raised and self._ends_a_block(part):
                found.calls.append(call)
        return found if found.skipped else None

    def _is_open(self, edge: Edge, step: int, past_all_cases: bool) -> bool:
        made = self._assignments.made_at.get(edge.source, ())
        if not edge.raised and any(one.name == self._read.value for one in made):
            return False
        skipped = self._skipped_by(edge, step)
        if skipped is None:
            return True
        is_last_case = not past_all_cases and self._ends_the_cases(skipped, edge)
        return not (is_last_case or self._is_ruled_out(skipped))

    def _skipped_by(self, edge: Edge, step: int) -> cst.CSTNode | None:
        """The statement whose assignment is missed by taking an edge."""
        file, part, after = self._file, self._graph.parts[edge.source], self._graph.parts[step]
        owner = edge.condition.owner if edge.condition else None
        if edge.raised:
            statement = after if isinstance(after, cst.Try | cst.TryStar | cst.With) else None
            return statement if statement and self._assigns(statement) else None
        if edge.condition and isinstance(owner, cst.If):
            return owner if self._assigns(owner.orelse if edge.condition.holds else owner.body) else None
        if isinstance(outer := file.parent(part), cst.Match) and self._assigns(outer):
            return outer
        loop = owner or (outer if isinstance(outer, cst.For) and outer.iter is part else part)
        is_over = isinstance(loop, LOOPS) and (not file.contains(loop, after) or self._is_in(loop.orelse, after))
        return loop if is_over and self._assigns(loop) else None

    def _rules_out(self, skipped: cst.CSTNode) -> bool:
        """Whether the author has tied a statement to the read: by a related test, or by a flag that it sets."""
        file = self._file
        targets: list[cst.CSTNode] = file.find((cst.Name, cst.Attribute), skipped)
        flags = {place_of(one) for one in targets if is_target(one, file)}
        if any(places & flags for guard, places in self._guarding.items() if not self._is_over_by(guard, skipped)):
            return True
        if isinstance(skipped, cst.While) or (isinstance(skipped, cst.For) and counts_passes(skipped, file)):
            return True
        deciding = skipped.iter if isinstance(skipped, cst.For) else getattr(skipped, "test", None)
        deciding = skipped.subject if isinstance(skipped, cst.Match) else deciding
        decided = places_in(deciding, file) if deciding else set()
        # A test of an object's class that leads to both says nothing of that object's attributes.
        return any(
            bool(decided & places) if self._leads_to(guard, skipped) else overlap(decided, places)
            for guard, places in self._guarding.items()
        )

    def _is_over_by(self, guard: cst.CSTNode, statement: cst.CSTNode) -> bool:
        """Whether a guard's own statement ends before another starts, so that it reads no flag which that one sets."""
        owner = self._file.parent(guard)
        return owner is not None and self._file.numbers(owner).stop <= self._file.order(statement)

    def _leads_to(self, guard: cst.CSTNode, statement: cst.CSTNode) -> bool:
        owner = self._file.parent(guard)
        is_of_class = isinstance(guard, cst.Call) and self._file.name_of(guard.func) == "isinstance"
        return is_of_class and isinstance(owner, cst.If) and self._file.contains(owner.body, statement)

    def _ends_the_cases(self, skipped: cst.CSTNode, edge: Edge) -> bool:
        """Whether an edge leaves the last of several alternatives, of which each assigns or leaves."""
        file = self._file
        if isinstance(skipped, cst.Match):
            return len(skipped.cases) > 1 and all(self._settles(case.body) for case in skipped.cases)
        if not isinstance(skipped, cst.If) or skipped.orelse or (edge.condition and edge.condition.holds):
            return False
        if isinstance(outer := file.parent(skipped), cst.If):
            chain = takewhile(lambda one: isinstance(one, cst.If), file.ancestors(skipped))
            return all(self._settles(one.body) for one in chain if isinstance(one, cst.If))
        # Separate `if` statements about one value are a chain in all but name.
        block = statements(outer) if isinstance(outer, cst.IndentedBlock | cst.Module) else []
        others = (one for one in block if isinstance(one, cst.If) and one is not skipped and self._assigns(one))
        tested = places_in(skipped.test, file)
        return any(not file.contains(one, self._read) and places_in(one.test, file) & tested for one in others)

    def _guards(self) -> Iterator[cst.CSTNode]:
        """What decides whether the read runs: tests and loops around it, and assertions and exits before it."""
        file, read, frame = self._file, self._read, self._graph.frame
        yield from (one.test for one in conditions(read, file) if not one.early)
        yield from (
            one.iter for one in file.ancestors(read) if isinstance(one, cst.For) and self._is_in(one.body, read)
        )
        checks: list[cst.If | cst.Assert] = file.find((cst.If, cst.Assert), frame)
        for check in checks:
            if file.numbers(check).stop > file.order(read):
                continue
            # Leaving a loop says nothing about the code after it.
            loop = file.enclosing(check, LOOPS) if file.find((cst.Break, cst.Continue), check) else None
            if isinstance(check, cst.Assert):
                yield check.test
            elif file.contains(loop or frame, read) and not self._assigns(check):
                yield from [check.test] * (leaves(check.body, file) or leaves(check.orelse, file))

    def _assigns(self, node: cst.CSTNode | None) -> bool:
        return any(self._is_in(node, setter) for setter in self._setters)

    def _settles(self, block: cst.CSTNode) -> bool:
        return self._assigns(block) or leaves(block, self._file)

    def _is_in(self, outer: cst.CSTNode | None, inner: cst.CSTNode) -> bool:
        return outer is not None and self._file.contains(outer, inner)

    def _ends_a_block(self, statement: cst.CSTNode) -> bool:
        block = self._file.enclosing(statement, (cst.IndentedBlock, cst.SimpleStatementSuite))
        return isinstance(block, cst.BaseSuite) and statements(block)[-1] is statement
