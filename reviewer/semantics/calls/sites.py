"""The calls in a file."""

import builtins

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile

_BUILTINS = frozenset(dir(builtins)) - {"setattr"}


class CallSite(Struct, frozen=True, array_like=True):
    """`number` is the call's place among all of the file's, and `symbol` names the definitions around it."""

    term: Term
    number: int
    symbol: str
    end_line: int

    def node_in(self, file: PythonFile) -> cst.Call:
        """The call as it is written."""
        return file.shared(_nodes)[self.number]


def calls_in(file: PythonFile) -> list[CallSite]:
    """Extract a file's calls in source order, less those of builtins other than `setattr`."""
    nodes = enumerate(_nodes(file))
    sites = (CallSite(term_of(node, file), number, file.symbol(node), file.end_line(node)) for number, node in nodes)
    return [site for site in sites if site.term.kind == "call" and not _is_builtin(site.term.parts[0])]


def _nodes(file: PythonFile) -> list[cst.Call]:
    return file.find(cst.Call)


def _is_builtin(callee: Term) -> bool:
    return callee.kind == "builtin" and callee.text in _BUILTINS


CALLS: Fact[list[CallSite]] = Fact(calls_in, list[CallSite])
