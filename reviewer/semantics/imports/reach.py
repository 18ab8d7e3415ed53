"""The files whose imports a change can break."""

import posixpath

from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.imports.pytest_paths import CONFIGS, CONFTEST
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.requirements import may_declare_requirements
from reviewer.tree import PYTHON, Change, Tree


def affected_importers(tree: Tree) -> list[str]:
    """The Python files to check: all that are asked for in an audit, and in a review the same on both sides."""
    reached = tree.change.head.shared(_reached) if tree.change else None
    return [path for path in tree.paths(*PYTHON) if (reached is None or path in reached) and tree.reports_on(path)]


def _reached(head: Tree) -> set[str] | None:
    """None where any file's import path may have changed."""
    assert head.change
    changed = head.focus or frozenset()
    if any(_may_set_the_path(path, head.change) for path in changed):
        return None
    # A stub or a source in another language stands for the module of its name.
    modules = {posixpath.join(folder, f"{name.partition('.')[0]}.py") for folder, name in map(posixpath.split, changed)}
    # A module that comes or goes may hide, or stop hiding, another of its name.
    moved = (path for path in changed if _comes_or_goes(path, head.change))
    asking = (path for module in moved for path, _ in head.shared(Scans).asking_for(module_name(module)))
    return {*changed, *asking, *head.shared(Importers).through_reexports(modules)}


def _may_set_the_path(path: str, change: Change) -> bool:
    if may_declare_requirements(path) or posixpath.basename(path) in (*CONFIGS, ".gitignore"):
        return True
    if posixpath.basename(path) in ("__init__.py", CONFTEST) and _comes_or_goes(path, change):
        return True
    return any(side.shared(Scans).of(path).may_edit_path for side in (change.base, change.head))


def _comes_or_goes(path: str, change: Change) -> bool:
    return (path in change.base.snapshot) != (path in change.head.snapshot)
