"""A file's loops, with the calls that a pass makes."""

from collections.abc import Iterable

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.flow.branches import LOOPS
from reviewer.semantics.flow.loops import walked_by
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Written
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.file import PythonFile

_CALLS_DEEP = 2


class Loop(Struct, frozen=True, array_like=True):
    """`walks` is where its items come from, and `number` is its place among the file's nodes."""

    walks: Term
    number: int
    symbol: str
    line: int
    end_line: int
    touches_gradients: bool

    def holds(self, line: int) -> bool:
        """Whether a line is in its body."""
        return self.line < line <= self.end_line


def loops_in(file: PythonFile) -> list[Loop]:
    """Extract a file's, outer ones first."""
    gradients = [node for node in file.find(cst.Attribute) if node.attr.value == "grad"]
    loops: list[cst.For | cst.While] = file.find(LOOPS)
    return [
        Loop(
            term_of(walked_by(loop, file), file) if isinstance(loop, cst.For) else UNKNOWN,
            file.order(loop),
            file.symbol(loop),
            file.line(loop),
            file.end_line(loop),
            any(file.contains(loop, node) for node in gradients),
        )
        for loop in loops
    ]


def repeating(function: str, line: int, loops: list[Loop], path: str, program: Program) -> Loop | None:
    """The outermost loop around a line of a function, or else around a call to that function in the same file."""
    name = function.rpartition(".")[2]
    calls = (site for site in program.tree.shared(Calls).sites(path) if name and site.term.parts[0].name == name)
    places = [(function, line), *((site.symbol, site.term.line) for site in calls)]
    return next((one for symbol, at in places for one in loops if one.symbol == symbol and one.holds(at)), None)


def sites_in(loop: Loop, path: str, program: Program) -> list[CallSite]:
    """The calls that are written in a loop."""
    return [site for site in program.tree.shared(Calls).sites(path) if loop.holds(site.term.line)]


def names_called(sites: Iterable[CallSite], path: str, program: Program) -> set[str]:
    """The last names of what some calls run, and of what the first-party functions among them run."""
    calls = program.tree.shared(Calls)
    made = level = {Written(site.term, path) for site in sites}
    for _ in range(_CALLS_DEEP):
        reached = {
            (one.callee.path, one.definition.name) for call in level for one in calls.reached(call.term, call.path)
        }
        level = {Written(site.term, at) for at, name in reached for site in calls.sites(at) if site.symbol == name}
        made = made | level
    return {call.term.parts[0].name for call in made}


TRAINING_LOOPS: Fact[list[Loop]] = Fact(loops_in, list[Loop])
