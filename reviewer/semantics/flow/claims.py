"""What tests have shown about a place by the time that it is read, unless something since may have changed it."""

import builtins
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property, reduce
from operator import or_
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.flow.branches import LOOPS, conditions, parts_of
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.graph import Condition, Edge, Frame
from reviewer.semantics.flow.names import is_target, reads, spelling, spelt
from reviewer.semantics.flow.places import Place, is_within, place_of
from reviewer.semantics.flow.reaching import assignments_of
from reviewer.semantics.libraries.control import BUILTINS_WITH_EFFECTS, FALSE_OF_NONE
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name
from reviewer.syntax.python.scopes import Binding

# Set wherever a path arrives, so that code which never runs is not thought to know everything.
_REACHED = 1
# Each place that is asked about costs as much as its frame is long. Beyond this, only its own expression counts.
_MOST_STEPS = 1000


class Claim(NamedTuple):
    """That a place is None or, with `classes`, an instance of those; or, unless it `holds`, that it is not."""

    place: Place
    classes: cst.BaseExpression | None
    holds: bool
    test: cst.BaseExpression


def compared_with_none(test: cst.CSTNode) -> tuple[cst.BaseExpression, bool] | None:
    """For `x is None` and the like: `x`, and whether the test is true when it is None."""
    if type(test) is not cst.Comparison or len(test.comparisons) > 1:
        return None
    operator, sides = type(test.comparisons[0].operator), (test.left, test.comparisons[0].comparator)
    others = [side for side in sides if dotted_name(side) != "None"]
    if len(others) != 1 or operator not in (cst.Is, cst.IsNot, cst.Equal, cst.NotEqual):
        return None
    return others[0], operator in (cst.Is, cst.Equal)


def claims_of(condition: Condition, file: PythonFile) -> Iterator[Claim]:
    """What follows from a test's outcome."""
    for test, holds, _, _ in parts_of(condition, file):
        if compared := compared_with_none(test):
            if place := place_of(compared[0]):
                yield Claim(place, None, holds == compared[1], test)
        elif type(test) is cst.Call:
            name = dotted_name(test.func)
            if name in FALSE_OF_NONE and test.args and (place := place_of(test.args[0].value)):
                if name == "isinstance":
                    yield Claim(place, test.args[-1].value, holds, test)
                if holds:
                    yield Claim(place, None, False, test)
        elif holds and (place := place_of(test)):
            yield Claim(place, None, False, test)


def claims_about(use: cst.BaseExpression, file: PythonFile) -> list[Claim]:
    """What holds of a place on every path to a use of it. Of two tests that disagree, the later counts."""
    frame = frame_of(use, file)
    return [] if isinstance(frame, cst.Lambda) else file.shared(_by_frame)(frame).about(use)


def class_claims_about(use: cst.BaseExpression, file: PythonFile) -> list[Claim]:
    """Those that `isinstance` has shown. This is cheap for the many places that no such test is about."""
    tested = file.shared(_tested_for_class)
    if not tested or (place := place_of(use)) not in tested or frame_of(use, file) not in tested[place]:
        return []
    return [claim for claim in claims_about(use, file) if claim.classes]


def changes_of(place: Place, at: cst.CSTNode, file: PythonFile) -> list[cst.CSTNode]:
    """The nodes of a node's frame by whose end a place may hold something else."""
    frame = frame_of(at, file)
    by_step = {} if isinstance(frame, cst.Lambda) else file.shared(_by_frame)(frame).changes(place)
    return [node for nodes in by_step.values() for node in nodes]


def _tested_for_class(file: PythonFile) -> dict[Place, set[cst.CSTNode]]:
    found: dict[Place, set[cst.CSTNode]] = {}
    for name in spelt("isinstance", file.module, file):
        if isinstance(call := file.parent(name), cst.Call) and call.args and (place := place_of(call.args[0].value)):
            found.setdefault(place, set()).add(frame_of(call, file))
    return found


def _by_frame(file: PythonFile) -> Callable[[Frame], "_Claims"]:
    return cache(lambda frame: _Claims(frame, file))


class _Claims:
    """A claim has a bit, which is set where some path arrives without having shown it."""

    def __init__(self, frame: Frame, file: PythonFile) -> None:
        self._file, self._frame = file, frame
        self._assignments = assignments_of(frame, file)
        self._graph = self._assignments.graph
        # Cached methods would put the tree in a cycle, which is slow to free.
        self._changes: dict[Place, dict[int, list[cst.CSTNode]]] = {}
        self._unknown: dict[Place, tuple[dict[tuple[str, bool], int], list[int]]] = {}
        self._made: defaultdict[Place, list[tuple[Edge, Claim]]] = defaultdict(list)
        incoming = self._graph.incoming if len(self._graph.parts) <= _MOST_STEPS else []
        for edge in dict.fromkeys(edge for edges in incoming for edge in edges if edge.condition):
            for claim in self._claims_of(edge.condition) if edge.condition else ():
                self._made[claim.place].append((edge, claim))

    def changes(self, place: Place) -> dict[int, list[cst.CSTNode]]:
        if place not in self._changes:
            self._changes[place] = self._find_changes(place)
        return self._changes[place]

    def about(self, use: cst.BaseExpression) -> list[Claim]:
        file, place, steps = self._file, place_of(use), self._graph.steps_at(use)
        part = self._graph.parts[steps[0]]
        inline = (claim for one in conditions(use, file, file.parent(part)) for claim in self._claims_of(one))
        found = [claim for claim in inline if claim.place == place and not self._is_undone(claim, steps[0], use)]
        is_own = bool(place) and file.scopes.lookup(place[0], use) == file.scopes.lookup(place[0], part)
        if is_own and place in self._made:
            bits, before = self._unknown.get(place) or self._unknown.setdefault(place, self._spread(place))
            unknown = reduce(or_, (before[step] for step in steps))
            nearest = sorted((claim for _, claim in self._made[place]), key=lambda one: -file.order(one.test))
            found += [
                claim
                for claim in nearest
                if file.order(claim.test) < file.order(part)
                and unknown & (bits[self._key(claim)] | _REACHED) == _REACHED
                and not self._is_undone(claim, steps[0], use)
            ]
        return list({self._key(claim)[0]: claim for claim in reversed(found)}.values())

    def _claims_of(self, condition: Condition) -> Iterator[Claim]:
        """A flag vouches for its test only while nothing may have changed the place since it was set."""
        file, read = self._file, condition.test
        for claim in claims_of(condition, file):
            if file.contains(read, claim.test):
                yield claim
                continue
            loops = (
                one for one in file.ancestors(read) if isinstance(one, LOOPS) and not file.contains(one, claim.test)
            )
            since = range(file.numbers(claim.test).stop, file.numbers([read, *loops][-1]).stop)
            if not any(file.order(node) in since for nodes in self.changes(claim.place).values() for node in nodes):
                yield claim

    def _key(self, claim: Claim) -> tuple[str, bool]:
        return spelling(claim.classes, self._file) if claim.classes else "", claim.holds

    def _spread(self, place: Place) -> tuple[dict[tuple[str, bool], int], list[int]]:
        keys = dict.fromkeys(self._key(claim) for _, claim in self._made[place])
        bits = {key: 2 << number for number, key in enumerate(keys)}
        everything, changes = (2 << len(bits)) - 1, self.changes(place)
        shown: defaultdict[Edge, int] = defaultdict(int)
        denied: defaultdict[Edge, int] = defaultdict(int)
        for edge, claim in self._made[place]:
            about, holds = self._key(claim)
            denied[edge] |= bits.get((about, not holds), 0)
            shown[edge] |= 0 if self._is_undone(claim, edge.source, None) else bits[about, holds]

        def across(edge: Edge, unknown: int) -> int:
            unknown = everything if unknown and edge.source in changes else unknown
            return unknown & ~shown.get(edge, 0) | denied.get(edge, 0) if edge.condition else unknown

        return bits, self._graph.spread(everything, across)

    def _is_undone(self, claim: Claim, step: int, use: cst.CSTNode | None) -> bool:
        """Whether something in a step may change the place after the test and, given a use, before that."""
        file = self._file
        after = file.numbers(claim.test).stop
        later = (node for node in self.changes(claim.place).get(step, ()) if file.order(node) >= after)
        return any(use is None or file.numbers(node).stop <= file.order(use) for node in later)

    def _find_changes(self, place: Place) -> dict[int, list[cst.CSTNode]]:
        """By step, the nodes by whose end the place may hold something else."""
        file, root = self._file, place[0]
        binders = (one.node for one in file.scopes.lookup(root, self._graph.parts[-1]) if self._is_here(one.node))
        nodes = [node.target if isinstance(node, cst.For) else node for node in binders]
        if root not in self._assignments.variables or self._frame is file.module:
            # Any code can reach a global, or a variable that another function shares.
            nodes += [*self._calls, *self._handing_over]
        if len(place) > 1:
            nodes += self._handing_over
            given = (file.enclosing(name, cst.Call) for name in reads(root, self._frame, file))
            nodes += [call for call in given if call in self._calls]
            nodes += [statement for target, statement in self._writes if _may_overwrite(target, place)]
        found = defaultdict(list)
        for node in nodes:
            for step in self._graph.steps_at(node):
                found[step].append(node)
        return dict(found)

    @cached_property
    def _calls(self) -> dict[cst.CSTNode, None]:
        """Those that may change something."""
        file = self._file
        calls = filter(self._is_here, file.find(cst.Call, self._frame))
        return dict.fromkeys(call for call in calls if not _is_harmless(call, file))

    @cached_property
    def _handing_over(self) -> list[cst.CSTNode]:
        """Where code runs that can reach this frame's objects without being given them."""
        file = self._file
        inner = (name for name, bindings in file.scopes.bound_in(self._frame).items() if any(map(_is_code, bindings)))
        names = (read for name in ("super", *inner) for read in reads(name, self._frame, file))
        pauses: list[cst.CSTNode] = file.find((cst.Await, cst.Yield), self._frame)
        return list(filter(self._is_here, [*pauses, *filter(None, (file.enclosing(one, cst.Call) for one in names))]))

    @cached_property
    def _writes(self) -> list[tuple[cst.Attribute | cst.Subscript, cst.CSTNode]]:
        file, graph = self._file, self._graph
        nodes: list[cst.Attribute | cst.Subscript] = file.find((cst.Attribute, cst.Subscript), self._frame)
        targets = (node for node in nodes if is_target(node, file) and self._is_here(node))
        return [(node, graph.parts[graph.steps_at(node)[0]]) for node in targets]

    def _is_here(self, node: cst.CSTNode) -> bool:
        return node is not self._frame and frame_of(node, self._file) is self._frame


def _is_code(binding: Binding) -> bool:
    return type(binding.node) is cst.FunctionDef or type(binding.value) is cst.Lambda


def _is_harmless(call: cst.Call, file: PythonFile) -> bool:
    name = call.func.value if type(call.func) is cst.Name else ""
    return hasattr(builtins, name) and name not in BUILTINS_WITH_EFFECTS and not file.scopes.lookup(name, call)


def _may_overwrite(target: cst.Attribute | cst.Subscript, place: Place) -> bool:
    """Another name may stand for the same object, so the same attribute or key of anything counts."""
    if written := place_of(target):
        return written[-1] in place[1:]
    if isinstance(target, cst.Attribute):
        return f".{target.attr.value}" in place
    return is_within(place, place_of(target.value))
