"""The files in which a call leads to a collective on one side of a change and not on the other."""

from collections.abc import Hashable, Iterable

from reviewer.semantics.distributed.routes import LONGEST_ROUTE, Routes
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.words import Words
from reviewer.tree import Change, Tree

_RUN_UNDER_THEIR_CLASS = ("__init__", "__call__", "forward", "__enter__", "__exit__")


def callers_of_changed_routes(change: Change, edited: Iterable[str]) -> set[str]:
    """Routes are worked out only for the functions whose calls were edited, and then for those that name them."""
    base, head = change.base.shared(Routes), change.head.shared(Routes)
    suspects = {
        (path, function)
        for path in edited
        for function in base.sites(path).keys() & head.sites(path).keys()
        if _callees(base, path, function) != _callees(head, path, function)
    }
    files: set[str] = set()
    for _ in range(LONGEST_ROUTE - 1):
        changed = {one for one in sorted(suspects) if _answer(change.base, *one) != _answer(change.head, *one)}
        if not changed:
            break
        names = {_called_as(function) for _, function in changed}
        holding = {path for name in names for path in change.head.shared(Words).files_with(name)}
        owners = {path for path, _ in changed}
        holding &= {*owners, *change.head.shared(Importers).transitive(sorted(owners))}
        files |= holding
        suspects = {
            (path, function)
            for path in holding
            for function, sites in head.sites(path).items()
            if any(site.term.parts[0].name in names for site in sites)
        }
    return files


def _callees(routes: Routes, path: str, function: str) -> list[tuple[str, int, int]]:
    sites = routes.sites(path).get(function, ())
    return [(one.term.parts[0].name, len(one.term.parts), len(routes.tests(one, path))) for one in sites]


def _answer(tree: Tree, path: str, function: str) -> Hashable:
    routes = tree.shared(Routes)
    route = routes.within(path, function, 2) if function else None
    return route and routes.doubts(route)[:2]


def _called_as(function: str) -> str:
    *owners, name = function.split(".")
    return owners[-1] if owners and name in _RUN_UNDER_THEIR_CLASS else name
