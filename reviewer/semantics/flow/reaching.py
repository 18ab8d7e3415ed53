"""The assignments whose value a use of a variable can see, and whether it can see none."""

from collections import defaultdict
from collections.abc import Iterator

import libcst as cst

from reviewer.semantics.flow.exits import frame_of, graph_of
from reviewer.semantics.flow.graph import Edge, Frame
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.scopes import Binding

_BLOCKS = (
    cst.If,
    cst.For,
    cst.While,
    cst.Try,
    cst.TryStar,
    cst.With,
    cst.Match,
    cst.FunctionDef,
    cst.ClassDef,
    cst.Module,
)
_MAY_BE_CUT_SHORT = (cst.IfExp, cst.BooleanOperation, cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)


def reaching(use: cst.Name, file: PythonFile) -> list[Binding]:
    """The bindings that may have been the last to run before a use, in source order."""
    bindings = file.scopes.lookup(use.value, use)
    if len(bindings) < 2:
        return bindings
    if use not in (known := file.shared(_by_use)):
        assignments = assignments_around(use, file)
        known[use] = (assignments.seen_by(use) if assignments else None) or bindings
    return known[use]


def _by_use(file: PythonFile) -> dict[cst.Name, list[Binding]]:
    return {}


def assignments_around(use: cst.Name, file: PythonFile) -> "Assignments | None":
    """Those of the frame in which a name is used. None unless the variable is that frame's, and only it assigns it."""
    frame = frame_of(use, file)
    if isinstance(frame, cst.Lambda):
        return None
    found = assignments_of(frame, file)
    return found if found.variables.get(use.value) is file.scopes.lookup(use.value, use) else None


def assignments_of(frame: Frame, file: PythonFile) -> "Assignments":
    """What is assigned where in a frame."""
    known = file.shared(_by_frame)
    if frame not in known:
        known[frame] = Assignments(frame, file)
    return known[frame]


def _by_frame(file: PythonFile) -> dict[Frame, "Assignments"]:
    return {}


class Assignments:
    """A variable has a run of bits: one for having no value, and then one for each of its bindings."""

    def __init__(self, frame: Frame, file: PythonFile) -> None:
        self._file = file
        self.graph = graph_of(frame, file)
        # Code in another function can run at any time.
        self.variables = {
            name: bindings
            for name, bindings in file.scopes.bound_in(frame).items()
            if all(type(one.node) is cst.Param or frame_of(one.node, file) is frame for one in bindings)
        }
        self.made_at: defaultdict[int, list[Binding]] = defaultdict(list)
        self._first_bit: dict[str, int] = {}
        self._set: defaultdict[int, int] = defaultdict(int)
        self._cleared: defaultdict[int, int] = defaultdict(int)
        start = bit = 0
        for name, bindings in self.variables.items():
            self._first_bit[name] = bit
            start |= 1 << bit
            for position, binding in enumerate(bindings, bit + 1):
                self._add(binding, 1 << position, ((2 << len(bindings)) - 1) << bit)
            bit += len(bindings) + 1
        self._before = self.graph.spread(start, self._across)

    def seen_by(self, use: cst.Name) -> list[Binding]:
        """The bindings that reach a use."""
        bits, bindings = self._bits_at(use) >> 1, self.variables[use.value]
        found = [bindings[position] for position in _positions(bits)]
        if inline := self._earlier_in_its_step(use):
            return sorted({*found, *inline}, key=lambda binding: self._file.order(binding.node))
        return found

    def may_be_unset(self, use: cst.Name) -> bool:
        """Whether some path reaches a use past none of the bindings, if each test can go either way."""
        return bool(self._bits_at(use) & 1) and not self._earlier_in_its_step(use)

    def may_be_skipped(self, binding: Binding) -> bool:
        """Whether a binding gives no value, or stands inside a compound statement."""
        node = binding.node
        is_bare = type(node) is cst.AnnAssign and node.value is None
        return (
            is_bare
            or self._file.enclosing(node.body if type(node) is cst.For else node, _BLOCKS) is not self.graph.frame
        )

    def _bits_at(self, use: cst.Name) -> int:
        bits = 0
        for step in self.graph.steps_at(use):
            bits |= self._before[step]
        return (bits >> self._first_bit[use.value]) & ((2 << len(self.variables[use.value])) - 1)

    def _earlier_in_its_step(self, use: cst.Name) -> list[Binding]:
        """A `:=` can take effect before the rest of its expression, which need not stand to the right of it."""
        made = self.made_at.get(self.graph.steps_at(use)[0], ())
        inline = (one for one in made if type(one.node) is cst.NamedExpr and one.name == use.value)
        return [one for one in inline if not self._file.contains(one.node, use)]

    def _add(self, binding: Binding, own_bit: int, all_bits: int) -> None:
        node = binding.node
        if type(node) is cst.AnnAssign and node.value is None:
            return
        for step in self.graph.steps_at(node.target if type(node) is cst.For else node):
            self.made_at[step].append(binding)
            self._set[step] |= own_bit
            around = self._file.enclosing(node, _MAY_BE_CUT_SHORT) if type(node) is cst.NamedExpr else None
            # One that may be skipped leaves the older values, but is taken to have run wherever its name is read.
            self._cleared[step] |= all_bits & -all_bits if around else all_bits

    def _across(self, edge: Edge, bits: int) -> int:
        if edge.raised or edge.source not in self._set:
            return bits
        return bits & ~self._cleared[edge.source] | self._set[edge.source]


def _positions(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
