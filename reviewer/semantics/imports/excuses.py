"""Imports that would be errors, but for something that the same change brings."""

from collections.abc import Iterator

from reviewer.repo.diff import FileDiff
from reviewer.semantics.imports.answers import Missing, Verdict
from reviewer.semantics.imports.failures import statements_of
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.layout import Layout, has_submodules, stem_of
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.imports.scan import Request, Scans
from reviewer.semantics.imports.statements import Statement
from reviewer.semantics.imports.supply import Supply
from reviewer.tree import PYTHON, Change, Tree


def newly_excused(diff: FileDiff, change: Change) -> Iterator[tuple[Statement, str]]:
    """Each import that a file gains, that surely fails at base, and of which head can only say why it may work."""
    path, old_path = diff.path or "", diff.old_path or ""
    if not change.head.is_of_kind(path, PYTHON):
        return
    had = change.base.shared(Scans).of(old_path).requests if change.base.is_of_kind(old_path, PYTHON) else ()
    written = (request for request in change.head.shared(Scans).of(path).requests if request not in had)
    excuses = {request: excuse for request in written if (excuse := _new_excuse(request, path, change))}
    for statement in statements_of(path, change.head) if excuses else ():
        if statement.request in excuses and not (statement.is_guarded or statement.is_ignored):
            yield statement, excuses[statement.request]


def stand_in_for(removed: str, change: Change) -> str | None:
    """Why the imports of a module that the change removes are not reported, if any is left."""
    head, stem = change.head, stem_of(removed)
    if not removed.endswith(".py") or head.shared(Layout).module_at(stem):
        return None
    reason = head.shared(Supply).unread_source(stem)
    users = change.base.shared(Importers).through_reexports([removed]) if reason else ()
    return reason if any(user in head.snapshot for user in users) else None


def _new_excuse(request: Request, path: str, change: Change) -> str | None:
    head, base = change.head, change.base
    now = head.shared(Imports).answer(request, path)
    if now.verdict is Verdict.YES or not head.shared(Imports).is_surely_ours(request, path):
        return None
    before = base.shared(Imports).answer(request, path)
    if before.verdict is not Verdict.NO or not before.is_certain or (missing := before.missing) is None:
        return None
    is_written = head.shared(Layout).module_at(missing.stem) or missing.stem in head.snapshot.folders
    if is_written or _doubt(request, path, missing, base):
        return None
    return now.reason if now.verdict is Verdict.UNKNOWN else _doubt(request, path, missing, head)


def _doubt(request: Request, path: str, missing: Missing, tree: Tree) -> str | None:
    ignored = tree.shared(Supply).ignored_package(missing.stem) if has_submodules(missing.owner) else None
    return ignored or tree.shared(Imports).rival(request, path)
