"""The conditions under which a file's calls are made and its loops and functions are left, as terms."""

from collections.abc import Iterator
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import LOOPS, Condition, conditions
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.names import own_reads
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements

Jump = cst.Return | cst.Break | cst.Continue

_JUMPS: dict[type, Literal["return", "break", "continue"]] = {
    cst.Return: "return",
    cst.Break: "break",
    cst.Continue: "continue",
}
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
# Calls in one statement share their conditions, unless an expression in it branches.
_ANCHORS = {cst.SimpleStatementLine, cst.IfExp, cst.BooleanOperation, cst.Lambda, *_COMPREHENSIONS}
_MOST_CONDITIONS = 32


class Test(Struct, frozen=True, array_like=True):
    """A `Condition`. `number` is its place among the file's nodes."""

    term: Term
    holds: bool
    line: int
    number: int


class Departure(Struct, frozen=True, array_like=True):
    """A jump, and the lines of the calls that it can keep from running."""

    keyword: Literal["return", "break", "continue"]
    symbol: str
    line: int
    under: tuple[int, ...]
    first_skipped: int
    last_skipped: int


class Circumstances(Struct, frozen=True):
    """Calls go by `CallSite.number`, and tests by their place in `tests`, nearest first.

    A guard clause that can only raise or exit is left out: the code after it runs in any run that goes on.
    `entered` calls head a `with`, and those `before_a_raise` stand in a block that ends with one.
    """

    tests: list[Test]
    under: dict[int, tuple[int, ...]]
    entered: set[int]
    before_a_raise: set[int]
    departures: list[Departure]


def circumstances_in(file: PythonFile) -> Circumstances:
    """Extract a file's."""
    found, numbered = Circumstances([], {}, set(), set(), []), _Numbering(file)
    for number, call in enumerate(file.find(cst.Call)):
        if under := numbered.around(call):
            found.under[number] = under
            block = file.enclosing(call, cst.IndentedBlock)
            if block and type(statements(block)[-1]) is cst.Raise:
                found.before_a_raise.add(number)
        if type(file.parent(call)) is cst.WithItem:
            found.entered.add(number)
    jumps: list[Jump] = file.find((cst.Return, cst.Break, cst.Continue))
    for jump in jumps:
        if under := numbered.around(jump):
            under += tuple(test for setter in _flags_behind(jump, file) for test in numbered.around(setter))
            keyword = _JUMPS[type(jump)]
            found.departures.append(
                Departure(keyword, file.symbol(jump), file.line(jump), under, *_skipped(jump, file))
            )
    found.tests.extend(numbered.tests)
    return found


def tests_around(node: cst.CSTNode, file: PythonFile) -> list[Test]:
    """The tests under which any node runs."""
    numbered = _Numbering(file)
    return [numbered.tests[place] for place in numbered.around(node)]


class _Numbering:
    def __init__(self, file: PythonFile) -> None:
        self._file = file
        self.tests: list[Test] = []
        self._places: dict[Condition, int | None] = {}
        self._by_statement: dict[cst.CSTNode, tuple[int, ...]] = {}

    def around(self, node: cst.CSTNode) -> tuple[int, ...]:
        outer = (one for one in self._file.ancestors(node) if type(one) in _ANCHORS)
        anchor = next(outer, node)
        key = anchor if type(anchor) is cst.SimpleStatementLine else node
        if key not in self._by_statement:
            places = map(self._place, conditions(node, self._file)[:_MOST_CONDITIONS])
            self._by_statement[key] = tuple(place for place in places if place is not None)
        return self._by_statement[key]

    def _place(self, condition: Condition) -> int | None:
        if condition not in self._places:
            file, test = self._file, condition.test
            self._places[condition] = None
            if not condition.early or _is_jumped_out_of(condition, file):
                self._places[condition] = len(self.tests)
                self.tests.append(Test(term_of(test, file), condition.holds, file.line(test), file.order(test)))
        return self._places[condition]


def _is_jumped_out_of(clause: Condition, file: PythonFile) -> bool:
    branch = clause.owner
    assert isinstance(branch, cst.If)
    arm = (branch.orelse if clause.holds else branch.body) or branch
    jumps: list[Jump] = file.find((cst.Return, cst.Break, cst.Continue), arm)
    return any(not file.contains(arm, _left_by(jump, file)) for jump in jumps)


def _loops_around(node: cst.CSTNode, file: PythonFile) -> list[cst.CSTNode]:
    frame = frame_of(node, file)
    loops = (one for one in file.ancestors(node) if isinstance(one, LOOPS) and file.contains(one.body, node))
    return [loop for loop in loops if file.contains(frame, loop)]


def _left_by(jump: Jump, file: PythonFile) -> cst.CSTNode:
    loops = [] if type(jump) is cst.Return else _loops_around(jump, file)
    return loops[0] if loops else frame_of(jump, file)


def _skipped(jump: Jump, file: PythonFile) -> tuple[int, int]:
    left = _left_by(jump, file)
    repeated = {cst.Return: _loops_around(jump, file)[-1:], cst.Break: [left]}.get(type(jump))
    return file.line(repeated[0]) if repeated else file.end_line(jump) + 1, file.end_line(left)


def _flags_behind(jump: Jump, file: PythonFile) -> Iterator[cst.CSTNode]:
    """For `if stop: break`, the one statement that can make `stop` true, unless a call could change it in place."""
    for condition in conditions(jump, file)[:1]:
        for flag in (part.test for part in condition.parts() if part.holds and type(part.test) is cst.Name):
            assert isinstance(flag, cst.Name)
            bindings = reaching(flag, file)
            setters = [one for one in bindings if term_of(one.value, file).text not in ("False", "None", "0")]
            if len(bindings) > len(setters) == 1 and setters[0].value:
                uses = own_reads(flag.value, flag, file)
                if term_of(setters[0].value, file).text == "True" or uses == [flag]:
                    yield setters[0].node


CIRCUMSTANCES: Fact[Circumstances] = Fact(circumstances_in, Circumstances)
