"""Edits to `sys.path`, after which an import may find another module than the one that we resolved."""

import posixpath
import re

from reviewer import Tree, is_test
from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import parents
from reviewer.semantics.modules import Symbol
from reviewer.syntax.source import Source
from reviewer.tools.import_roots import ImportRoots

from .missing_modules import may_hold

_EDIT = re.compile(r"sys\.path(\.(insert|append|extend)\(|(\[.*\])? *\+?=[^=])|addsitedir\(|syspath_prepend\(")
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")


def may_use_a_namesake(found: str, name: str, importer: str, tree: Tree) -> bool:
    """Whether a file may get a top-level name from another module that is imported as the file `found` is."""
    packages = [folder for folder in parents(found) if f"{folder}/__init__.py" in tree.snapshot]
    top = packages[-1] if packages else found
    if is_within(importer, top):
        return False
    stem = found.removeprefix(posixpath.dirname(top)).lstrip("/").removesuffix(".py").removesuffix("/__init__")
    return may_import_elsewhere(stem.replace("/", "."), name, importer, tree, unless=found)


def may_import_elsewhere(module: str, name: str, importer: str, tree: Tree, unless: str = "") -> bool:
    """Whether an edit to the search path may lead to a module of this name that holds `name`, if one is given."""
    if module.startswith(".") or not (editors := _editors_for(importer, tree)):
        return False
    if any(editor.path == importer and _puts_a_submodule_first(editor, tree) for editor in editors):
        return True
    endings = [f"/{module.replace('.', '/')}{suffix}" for suffix in (".py", "/__init__.py")]
    return any(
        any(_may_add(editor, f"/{path}".removesuffix(ending).lstrip("/")) for editor in editors)
        and (not name or may_hold(Symbol(path), name, tree))
        for path in tree.paths(".py")
        for ending in endings
        if f"/{path}".endswith(ending) and path != unless
    )


def _editors_for(importer: str, tree: Tree) -> list[Source]:
    """The files that may have edited the path by the time that this one imports."""
    folders, may_import = parents(importer), tree.shared(ImportRoots).may_import
    earlier = {posixpath.join(folder, name) for folder in folders for name in ("conftest.py", "__init__.py")}
    paths = [
        path
        for path in tree.shared(_editors)
        if path == importer or path in earlier or may_import(importer, path) or may_import(path, importer)
    ]
    if is_test(importer):
        paths += tree.mentioning(
            ["pythonpath"], [posixpath.join(folder, name) for folder in folders for name in _PYTEST_SETTINGS]
        )
    return list(filter(None, map(tree.source, paths)))


def _editors(tree: Tree) -> list[str]:
    paths = tree.mentioning(["sys.path", "addsitedir", "syspath_prepend"], tree.paths(".py", ".ipynb"))
    return [source.path for source in map(tree.source, paths) if source and _EDIT.search(source.text)]


def _puts_a_submodule_first(editor: Source, tree: Tree) -> bool:
    """A submodule may hold a module of any name."""
    submodules = (path for path, entry in tree.snapshot.entries.items() if entry.kind == "submodule")
    return "sys.path.insert(" in editor.text and any(_names(editor, path) for path in submodules)


def _may_add(editor: Source, folder: str) -> bool:
    """From `__file__`, code reaches the folders around it and those that it names. Without it, any."""
    is_anchored = "__file__" in editor.text or editor.path.endswith(_PYTEST_SETTINGS)
    return not is_anchored or is_within(editor.path, folder) or _names(editor, folder)


def _names(editor: Source, folder: str) -> bool:
    name = re.escape(posixpath.basename(folder))
    return re.search(rf"""["'/]{name}/?["']|pythonpath *=[\s\w./]*\b{name}\b""", editor.text) is not None
