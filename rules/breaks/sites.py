"""From ty's diagnostics to the code that they point at, leaving out what that code expects or ignores."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, TypeVar

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer import Change, Evidence, Fact, Location, PythonFile, Tree, dotted_name
from reviewer.core.wording import joined
from reviewer.syntax.source import line_starts
from reviewer.tools import ty
from reviewer.tools.ty_runs import Code, Diagnostic

from .never_run import is_never_run

Node = TypeVar("Node", bound=cst.CSTNode)

IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError", "Exception", "BaseException")

_IGNORE = re.compile(r"#\s*(?:(?:type|ty|pyright|pyrefly):\s*ignore|pyre-(?:ignore|fixme))\s*(?:\[([^\]]*)\])?")
_IGNORE_FILE = re.compile(
    r"^# *(mypy: *ignore-errors|pyrefly: *ignore-errors|pyre-ignore-all-errors\s*$)", re.MULTILINE
)
_EXPECTING = re.compile(r"(^|\.)(raises|assertRaises\w*|suppress)$")


class Site(Struct, frozen=True):
    """The code behind a diagnostic. `name` is what it imports, calls or reads, in full where that is known."""

    location: Location
    name: str = ""
    doubtful: bool = False
    evidence: tuple[Evidence, ...] = ()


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

    def new_sites(self, change: Change, found: Iterable[Diagnostic]) -> list[tuple[Diagnostic, Site]]:
        """The sites that the base does not have. Most often none survives, and ty need not look at the base."""
        sites = dict(self.sites(change.head, found))
        return [(diagnostic, sites[diagnostic]) for diagnostic in new_diagnostics(change, list(sites))]

    def _sites_in(self, file: PythonFile, found: list[Diagnostic]) -> list[Site | None]:
        # Where a notebook's cells were left out, ty's rows are not the rows of the text.
        if file.unread or _IGNORE_FILE.search(file.text):
            return []
        starts = line_starts(file.text)
        sites = (self.site(one, starts[min(one.row, len(starts)) - 1] + one.column - 1, file) for one in found)
        return [site if site and not self._is_ignored(site.location, file) else None for site in sites]

    def _is_ignored(self, location: Location, file: PythonFile) -> bool:
        """A comment that names other codes is about another problem. Pyre and Pyrefly put theirs on the line above."""
        lines = file.source.lines
        above = [line for line in lines[location.line - 2 : location.line - 1] if line.lstrip().startswith("# pyre")]
        comments = _IGNORE.findall("\n".join([*above, *lines[location.line - 1 : location.end_line]]))
        return any(not codes or codes.isdigit() or re.search(self.ignore_codes, codes, re.I) for codes in comments)


def innermost(kind: type[Node] | tuple[type[Node], ...], offset: int, file: PythonFile) -> list[Node]:
    """The nodes of a kind that hold a character, innermost first."""
    return [node for node in reversed(file.find(kind)) if offset in range(*file.span(node))]


def expects(node: cst.CSTNode, errors: Iterable[str], file: PythonFile) -> bool:
    """Whether the code around a node catches, suppresses or tests for one of these exceptions.

    A bare `except` counts as BaseException.
    """
    named: set[str] = set()
    for outer in file.ancestors(node):
        if isinstance(outer, cst.FunctionDef):
            break
        if isinstance(outer, cst.Try | cst.TryStar) and file.contains(outer.body, node):
            for handler in outer.handlers:
                named.update(file.tokens(handler.type) if handler.type else ["BaseException"])
        elif isinstance(outer, cst.With | cst.Call):
            for call in [item.item for item in outer.items] if isinstance(outer, cst.With) else [outer]:
                if isinstance(call, cst.Call) and call.args and _EXPECTING.search(dotted_name(call.func) or ""):
                    named.update(file.tokens(call))
    return not named.isdisjoint(errors)


def new_diagnostics(change: Change, at_head: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Those that the base does not have, by the same name in the same function or on a line with the same text."""
    if not at_head:
        return []
    names = {(one.code, _name(one)) for one in at_head}
    at_base = ty.diagnostics(change.base, list({one.code for one in at_head}))
    # Without the base we cannot tell what is new in a file that was not touched.
    unread = {item.path for item in change.base.skipped if item.rule in (None, change.base.running_rule)}
    older = {
        mark
        for one in at_base
        if (one.code, _name(one)) in names
        for mark in _marks(one, change.renames.get(one.path, one.path), change.base)
    }
    return [
        one
        for one in at_head
        if older.isdisjoint(_marks(one, one.path, change.head))
        and (unread.isdisjoint({None, one.path}) or change.adds(Location(one.path, one.row, one.row)))
    ]


def _name(diagnostic: Diagnostic) -> str:
    return "" if diagnostic.code == Code.IMPLICIT_RETURN else diagnostic.names[-1]


def _marks(diagnostic: Diagnostic, path_at_head: str, tree: Tree) -> set[tuple[object, ...]]:
    path, problem = diagnostic.path, (diagnostic.code, _name(diagnostic))
    if not tree.in_focus(path):
        return {(*problem, path, diagnostic.row)}
    source, outline = tree.source(path), tree.outline(path)
    if not source or not outline or path.endswith(".ipynb"):
        return {(*problem, path_at_head)}
    symbol = next((definition.name for definition in reversed(outline.around(diagnostic.row))), "")
    text = "".join(source.lines[diagnostic.row - 1 : diagnostic.row]).strip()
    return {(*problem, path_at_head, symbol), (*problem, text)}


def line_replacing(change: Change, old_path: str, old_line: int) -> Location | None:
    """Where a line that the change removed or rewrote now stands; None if its file is gone."""
    diff = next((diff for diff in change.files if diff.old_path == old_path), None)
    if diff is None or diff.path is None or (source := change.head.source(diff.path)) is None or not source.lines:
        return None
    for hunk in diff.hunks:
        if old_line in hunk.removed:
            line = min(hunk.added.start + old_line - hunk.removed.start, max(hunk.added.start, hunk.added.stop - 1))
            line = min(line, len(source.lines))
            return Location(diff.path, line, line)
    return None


def listed(names: Iterable[str]) -> str:
    """Names in backticks, as in a sentence."""
    return joined(f"`{name}`" for name in names)
