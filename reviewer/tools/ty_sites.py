"""From ty's diagnostics to the code that they point at, leaving out what that code tells a type checker to ignore."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, TypeVar

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer.core.findings import Evidence, Location
from reviewer.facts.fact import Fact
from reviewer.semantics.flow.expected import is_type_ignored
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.source import line_starts
from reviewer.tools import ty
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tree import Tree

Node = TypeVar("Node", bound=cst.CSTNode)


class Site(Struct, frozen=True):
    """The code behind a diagnostic. `name` is what it imports, calls or reads, in full where that is known.

    `number` is its node's place among the file's nodes of that kind, and `operands` are the values that it works on.
    """

    location: Location
    name: str = ""
    doubtful: bool = False
    evidence: tuple[Evidence, ...] = ()
    number: int = -1
    operands: tuple[Term, ...] = ()


class ReadsSites:
    """A rule that judges ty's diagnostics. `ignore_codes` matches what type checkers call its problem."""

    codes: ClassVar[Sequence[Code]]
    ignore_codes: ClassVar[str]

    def begin(self, tree: Tree) -> bool:
        """Start ty."""
        ty.begin(tree)
        return True

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        """The code at an offset of the file's text, or None if it is sound. This is cached, so it sees no path."""
        raise NotImplementedError

    def sites(self, tree: Tree, found: Iterable[Diagnostic]) -> Iterator[tuple[Diagnostic, Site]]:
        """The diagnostics that survive a look at their code, in files that run."""
        by_path = defaultdict(list)
        for diagnostic in found:
            by_path[diagnostic.path].append(diagnostic)
        for path, of_file in by_path.items():
            fact: Fact[list[Site | None]] = Fact(self._sites_in, list[Site | None], options=of_file)
            for diagnostic, site in zip(of_file, tree.facts(fact, [path]).get(path, ()), strict=False):
                if site and not is_never_run(path, tree):
                    evidence = tuple(replace(step, path=path) for step in site.evidence)
                    yield diagnostic, replace(site, location=replace(site.location, path=path), evidence=evidence)

    def _sites_in(self, file: PythonFile, found: list[Diagnostic]) -> list[Site | None]:
        # Where a notebook's cells were left out, ty's rows are not the rows of the text.
        if file.unread:
            return []
        starts = line_starts(file.text)
        sites = (self.site(one, starts[min(one.row, len(starts)) - 1] + one.column - 1, file) for one in found)
        return [site if site and not self._is_ignored(site.location, file) else None for site in sites]

    def _is_ignored(self, location: Location, file: PythonFile) -> bool:
        return is_type_ignored(location.line, location.end_line, self.ignore_codes, file)


def innermost(kind: type[Node] | tuple[type[Node], ...], offset: int, file: PythonFile) -> list[Node]:
    """The nodes of a kind that hold a character, innermost first."""
    return [node for node in reversed(file.find(kind)) if offset in range(*file.span(node))]


def call_at(diagnostic: Diagnostic, offset: int, file: PythonFile) -> cst.Call | None:
    """The call that does not fit. ty points at all of it for a missing argument, and otherwise at the argument."""
    if diagnostic.code != Code.MISSING_ARGUMENT:
        return next((file.enclosing(arg, cst.Call) for arg in innermost(cst.Arg, offset, file)), None)
    calls = [call for call in innermost(cst.Call, offset, file) if file.span(call)[0] == offset]
    method = "".join(diagnostic.names[-1:]).rpartition(".")[2]
    named = (call for call in calls if isinstance(call.func, cst.Attribute) and call.func.attr.value == method)
    return next(named, calls[0] if calls else None)
