"""The folders that may be on the import path when a file runs, in the order in which Python searches them."""

import posixpath
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

from reviewer.repo.paths import is_within
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import parents
from reviewer.semantics.imports.layout import Layout
from reviewer.semantics.imports.path_edits import PATH_EDITS, PathEdit
from reviewer.semantics.imports.projects import projects
from reviewer.semantics.imports.pytest_paths import CONFTEST, PytestConfigs, is_collected
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.units import Units
from reviewer.tree import PYTHON, Tree


class Standing(IntEnum):
    """How well we know that a folder is on the path."""

    GUESSED = 0
    USED = 1
    """Guessed, but other imports find what they ask for there."""
    KNOWN = 2
    """A manifest, the code or the layout puts it there, at a place in the order that we do not know."""
    LEADING = 3
    """It hides every root after it, and whatever is installed."""


class Root(NamedTuple):
    """A folder in which top-level names are looked up."""

    folder: str
    standing: Standing


class Edit(NamedTuple):
    """An edit to `sys.path` in the file `editor`. `runs_before`: it runs whenever the file in question does."""

    editor: str
    edit: PathEdit
    runs_before: bool


class Roots:
    """Get one with `tree.shared(Roots)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._layout = tree.shared(Layout)
        self._scans = tree.shared(Scans)
        self._projects = tree.shared(projects)
        self._around = cache(lambda folder: list(self._find_around(folder)))
        self._standard = cache(lambda path: [*self._of_runner(path), *self._around(posixpath.dirname(path))])
        self._is_imported_as_package = cache(self._find_dotted_import)
        self._edits = cache(lambda path: list(self._find_edits(path)))

    def standard(self, path: str) -> list[Root]:
        """The roots before any code edits them. A folder may be listed twice."""
        return self._standard(path)

    def edits(self, path: str) -> list[Edit]:
        """The edits that may have been made by the time that a file imports."""
        return self._edits(path)

    def added(self, path: str, is_first: bool) -> Iterator[Root]:
        """The roots that edits put before the standard ones, or after them."""
        for editor, edit, runs_before in self.edits(path):
            if edit.is_first == is_first:
                standing = Standing.KNOWN if runs_before and edit.is_anchored else Standing.GUESSED
                yield from (Root(folder, standing) for folder in edit.folders(editor, self._tree.snapshot))

    def is_top(self, folder: str) -> bool:
        """Whether a folder is the top of the tree, of a project or of a recipe."""
        units = self._tree.shared(Units)
        is_unit = folder in units.declared or folder in units.guessed
        return not folder or folder in self._projects or (is_unit and not self._layout.is_in_package(folder))

    def _of_runner(self, path: str) -> Iterator[Root]:
        """What Python adds for a script, and pytest for a test."""
        if is_test(path):
            config = self._tree.shared(PytestConfigs).of(path)
            if config.adds_bases:
                if is_collected(path):
                    yield Root(self._layout.base_of(path), Standing.LEADING)
                conftests = (posixpath.join(folder, CONFTEST) for folder in parents(path))
                bases = (self._layout.base_of(one) for one in conftests if one in self._tree.snapshot)
                yield from (Root(base, Standing.KNOWN) for base in bases)
            yield from (Root(folder, Standing.KNOWN) for folder in config.folders)
        if self._tree.is_of_kind(path, PYTHON):
            yield Root(posixpath.dirname(path), self._standing_of_own_folder(path))

    def _standing_of_own_folder(self, path: str) -> Standing:
        folder, scan = posixpath.dirname(path), self._scans.of(path)
        if self.is_top(folder):
            return Standing.LEADING if scan.is_script or not folder else Standing.KNOWN
        if self._layout.is_in_package(folder) or is_collected(path) or self._is_imported_as_package(folder):
            return Standing.GUESSED
        return Standing.LEADING if scan.is_script else Standing.KNOWN

    def _find_dotted_import(self, folder: str) -> bool:
        """Whether a bare folder is used as a package, so that its files are not run from there."""
        namings = (naming for path in self._layout.files_in(folder) for naming in self._scans.naming(path))
        return any(naming.root != folder for naming in namings)

    def _find_around(self, start: str) -> Iterator[Root]:
        for folder in (start, *parents(start)):
            if project := self._projects.get(folder):
                yield from (Root(root, Standing.KNOWN) for root in project.roots)
            if not self._layout.is_package(folder):
                source = posixpath.join(folder, "src")
                standing = Standing.KNOWN if self.is_top(folder) else Standing.GUESSED
                yield Root(folder, standing)
                yield Root(source, Standing.GUESSED if self._layout.is_package(source) else standing)

    def _find_edits(self, path: str) -> Iterator[Edit]:
        names = ("__init__.py", CONFTEST) if is_test(path) else ("__init__.py",)
        earlier = [path, *(posixpath.join(folder, name) for folder in parents(path) for name in names)]
        earlier += self._imported_editors.get(path, ())
        for editor in dict.fromkeys(earlier):
            yield from (Edit(editor, edit, True) for edit in self._made_by(editor))
        # A script that imports the file lends it its own path.
        for editor, root in dict.fromkeys((naming.importer, naming.root) for naming in self._scans.naming(path)):
            edits = self._made_by(editor) if editor not in earlier else []
            added = (folder for edit in edits for folder in edit.folders(editor, self._tree.snapshot))
            if root is None or is_within(editor, root) or root in added:
                yield from (Edit(editor, edit, False) for edit in edits)

    def _made_by(self, path: str) -> list[PathEdit]:
        may_edit = self._scans.of(path).may_edit_path
        return self._tree.readable_facts(PATH_EDITS, [path]).get(path, []) if may_edit else []

    @cached_property
    def _imported_editors(self) -> dict[str, list[str]]:
        """For each file, the modules that it imports and that may edit the path."""
        found: dict[str, list[str]] = {}
        for editor in (path for path, scan in self._scans.by_path.items() if scan.may_edit_path):
            for importer, request, root in self._scans.naming(editor):
                if root is None or "." in request.module or is_within(importer, root):
                    found.setdefault(importer, []).append(editor)
        return found
