"""ty's diagnostics at head that the base does not have."""

from collections.abc import Iterable, Sequence

from reviewer import Change, Location, Tree
from reviewer.tools import ty
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site


def new_sites(rule: ReadsSites, change: Change, found: Iterable[Diagnostic]) -> list[tuple[Diagnostic, Site]]:
    """The sites that the base does not have. Most often none survives, and ty need not look at the base."""
    sites = dict(rule.sites(change.head, found))
    return [(diagnostic, sites[diagnostic]) for diagnostic in new_diagnostics(change, list(sites))]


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
