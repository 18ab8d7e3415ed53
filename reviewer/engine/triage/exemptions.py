"""Ways in which a change can take code out of the rules' sight without touching a setting."""

from collections.abc import Callable, Iterator
from functools import partial

from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Notice, Severity
from reviewer.core.wording import counted, joined
from reviewer.repo.diff import FileDiff
from reviewer.repo.paths import matches
from reviewer.repo.roles import Origin, generated_from, is_template, is_test, is_test_data, is_vendored, origins_of
from reviewer.semantics.copies.declared import DeclaredCopies
from reviewer.semantics.ignored import is_untracked
from reviewer.semantics.imports.excuses import newly_excused, stand_in_for
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.namespaces import NAMESPACE
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.imports.scan import Scans
from reviewer.syntax.notebook import is_in_python
from reviewer.syntax.source import YAML_SUFFIXES, Source
from reviewer.tree import PYTHON, Change, Tree

_CHECKED = (*PYTHON, *YAML_SUFFIXES, ".toml", ".json")
_EXCLUDED, _MILDER = "is excluded", "has milder rules in `[[paths]]`"


def exemptions(change: Change) -> Iterator[Notice]:
    """A notice for each. Whether it is deserved is for a person to judge."""
    for diff in change.files:
        if diff.path and diff.path in change.head.snapshot:
            reasons = (*_by_place(diff, diff.path, change), *_by_content(diff, diff.path, change))
            yield from (Notice("policy", reason, diff.path) for reason in reasons)
            yield from _excused_imports(diff, change)
        if diff.old_path and diff.old_path != diff.path and (excuse := _excuse_for_removing(diff.old_path, change)):
            text = f"The change removes this file, and what still uses it is not reported, since {excuse}."
            yield Notice("policy", text, diff.old_path)
    yield from _undeclared_copies(change)


def _excused_imports(diff: FileDiff, change: Change) -> Iterator[Notice]:
    for statement, excuse in newly_excused(diff, change):
        text = f"`{statement.request.dotted}` is not found, and only this change makes that no error: {excuse}."
        yield Notice("policy", text, diff.path, statement.place.line)


def _lenient_places(tree: Tree) -> dict[str, Callable[[str], bool]]:
    """The kinds of path on which fewer rules run, or run at a lower level."""
    milder = [entry.match for entry in tree.settings.paths if set(entry.rules.values()) - {Severity.ERROR}]
    return {
        _EXCLUDED: tree.is_excluded,
        "counts as a test": lambda path: is_test(path) or is_test_data(path),
        "counts as vendored": is_vendored,
        "counts as a template": lambda path: "{{" in path if path.endswith(PYTHON) else is_template(path),
        _MILDER: lambda path: any(map(partial(matches, path=path), milder)),
    }


def _by_place(diff: FileDiff, path: str, change: Change) -> Iterator[str]:
    head, old_path = change.head, diff.old_path
    was_checked = old_path is not None and change.base.is_of_kind(old_path, _CHECKED)
    if old_path and change.base.is_of_kind(old_path, PYTHON) and not head.is_of_kind(path, PYTHON):
        yield "This file was checked as Python, and after the change is not."
    if path.endswith(".pyi") and path != old_path and path[:-1] not in head.snapshot:
        yield "This new stub has no module beside it, and imports are checked against the stub."
    places = head.shared(_lenient_places)
    for what, holds in places.items():
        if old_path and was_checked and holds(path) and not holds(old_path):
            yield f"The change moves this file to where it {what}, so it is checked less strictly."
            return
    if path.endswith(".py"):
        yield from _lenient_imports(diff, path, change)


def _lenient_imports(diff: FileDiff, path: str, change: Change) -> Iterator[str]:
    """Code in a lenient place that the program proper runs, if the change edits that code or is what imports it."""
    head = change.head
    places = head.shared(_lenient_places)
    if (what := next((what for what, holds in places.items() if holds(path)), None)) is None:
        newly_imported = _imported_by(path, head) - _imported_by(diff.old_path or "", change.base)
        for module in sorted(newly_imported - change.by_path.keys()):
            if what := next((what for what, holds in places.items() if holds(module)), None):
                yield f"The change imports `{module}`, which {what} and so is checked less strictly."
        return
    # An old file that the settings name was exempted on purpose.
    if diff.old_path and what in (_EXCLUDED, _MILDER):
        return
    importers = head.shared(Importers).transitive([path])
    users = (user for user in importers if not any(holds(user) for holds in places.values()))
    if user := min(users, key=lambda user: (user not in change.by_path, user), default=None):
        yield f"This file {what}, so it is checked less strictly, but `{user}` imports it."


def _imported_by(path: str, tree: Tree) -> set[str]:
    requests = tree.shared(Scans).of(path).requests if path in tree.snapshot else ()
    return {module for request in requests for module in tree.shared(Imports).modules_reached(request, path)}


def _by_content(diff: FileDiff, path: str, change: Change) -> Iterator[str]:
    base, head, old_path = change.base, change.head, diff.old_path or ""
    if not head.is_of_kind(path, _CHECKED) or (new := head.source(path)) is None:
        return
    old = base.source(old_path)
    if (template := generated_from(new)) and not (old and generated_from(old) == template):
        yield f"This file's header says that it is generated from `{template}`, which is then taken never to run."
    if old is None:
        return
    if claims := origins_of(new) - origins_of(old):
        said = joined(origin.name.lower() for origin in Origin if origin in claims)
        yield f"The change marks this file as {said}, and some rules pass over such files."
    if path.endswith(".ipynb") and old_path.endswith(".ipynb") and _is_python(old) and not _is_python(new):
        yield "The change gives this notebook another language than Python, so its cells are not checked."
    if path.endswith(".py") and _makes_names(path, head) and not _makes_names(old_path, base):
        yield "This module starts to make names or modules as it runs, so those that it lacks are not errors."


def _is_python(notebook: Source) -> bool:
    try:
        return is_in_python(notebook)
    except UnreadableError:
        # It is listed as skipped.
        return True


def _makes_names(path: str, tree: Tree) -> bool:
    namespace = tree.readable_facts(NAMESPACE, [path]).get(path)
    return namespace is not None and (namespace.makes_names or namespace.makes_modules)


def _excuse_for_removing(path: str, change: Change) -> str | None:
    if path.endswith(_CHECKED) and is_untracked(path, change.head) and not is_untracked(path, change.base):
        return "the change has git ignore it"
    return stand_in_for(path, change)


def _undeclared_copies(change: Change) -> Iterator[Notice]:
    """Copies that still stand, and that the copy map has stopped holding to their source."""
    head = change.head
    path = head.snapshot.resolve(head.settings.copies.map.rpartition(":")[0])
    if not head.settings.copies.map or not path or not head.in_focus(path):
        return
    held = {(pair.source, pair.copy) for pair in head.shared(DeclaredCopies).pairs}
    before = ([change.renames.get(one, one) for one in pair[:2]] for pair in change.base.shared(DeclaredCopies).pairs)
    if freed := [copy for source, copy in before if (source, copy) not in held and copy in head.snapshot]:
        text = f"The change takes {counted(len(freed), 'copy', 'copies')} out of the copy map, which allows drift."
        yield Notice("policy", text, path, details=tuple(f"`{copy}`" for copy in freed))
