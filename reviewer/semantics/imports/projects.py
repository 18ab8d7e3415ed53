"""The projects in a tree, and the folders from which each installs its packages."""

import posixpath
from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import last_name, values_of
from reviewer.semantics.imports.layout import Layout
from reviewer.semantics.libraries.builds import PACKAGE_NAME_KEYS, PACKAGE_PATH_KEYS, ROOT_KEYS
from reviewer.semantics.manifests import as_import, ini_of, strings_at, toml_of, value_at
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import keyword_argument, string_value
from reviewer.tree import Tree

PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")


class _Declared(Struct, frozen=True):
    """What one file says: roots from its own folder, names of packages, and the folders of some of those."""

    roots: list[str] = []
    names: list[str] = []
    folders: dict[str, str] = {}


class Project(Struct, frozen=True):
    """`roots` are paths in the tree, and `names` the top-level names that the project says are its own."""

    folder: str
    roots: tuple[str, ...]
    names: frozenset[str]

    def installs(self, root: str, name: str) -> bool:
        """Whether a module in one of the roots is installed. Beside the manifest stand scripts and tests too."""
        return root != self.folder or name.lower() in self.names


def projects(tree: Tree) -> dict[str, Project]:
    """By folder. Get them with `tree.shared`."""
    layout = tree.shared(Layout)
    folders = {
        folder
        for folder, name in map(posixpath.split, tree.paths(*PROJECT_FILES))
        # Inside a package, `setup.py` is a module like any other.
        if name in PROJECT_FILES and not (name == "setup.py" and layout.is_in_package(folder))
    }
    return {folder: _project(folder, tree) for folder in sorted(folders)}


def _project(folder: str, tree: Tree) -> Project:
    toml, cfg, script = (posixpath.join(folder, name) for name in PROJECT_FILES)
    scripts = tree.readable_facts(_SETUP, [script] if script in tree.snapshot else [])
    roots, names = [], set()
    for declared in (_in_pyproject(toml, tree), _in_setup_cfg(cfg, tree), *scripts.values()):
        roots += [*declared.roots, *_roots_of(declared.folders)]
        names |= {name.partition(".")[0].rstrip("*").lower() for name in [*declared.names, *declared.folders]}
    written = [tree.snapshot.resolve(posixpath.join(folder, root)) for root in roots]
    source = tree.snapshot.resolve(posixpath.join(folder, "src"))
    implied = [folder] if source is None or tree.shared(Layout).is_package(source) else [source, folder]
    present = (root for root in [*written, *implied] if root is not None and root in tree.snapshot.folders)
    return Project(folder, tuple(dict.fromkeys(present)), frozenset(names - {""}))


def _roots_of(folders: dict[str, str]) -> Iterator[str]:
    """A package that is installed from a folder of another name has no root."""
    for name, folder in folders.items():
        path, ending = f"/{posixpath.normpath(folder)}", f"/{name.replace('.', '/')}" if name else ""
        if path.endswith(ending):
            yield path.removesuffix(ending).lstrip("/")


def _in_pyproject(path: str, tree: Tree) -> _Declared:
    document = toml_of(path, tree)
    mapped = value_at(document, "tool.setuptools.package-dir")
    folders = {name: str(folder) for name, folder in mapped.items()} if isinstance(mapped, dict) else {}
    folders |= {posixpath.basename(one.rstrip("/")): one for one in strings_at(document, *PACKAGE_PATH_KEYS)}
    own = map(as_import, strings_at(document, "project.name", "tool.poetry.name"))
    return _Declared(strings_at(document, *ROOT_KEYS), [*own, *strings_at(document, *PACKAGE_NAME_KEYS)], folders)


def _in_setup_cfg(path: str, tree: Tree) -> _Declared:
    config = ini_of(path, tree)
    pairs = (line.partition("=") for line in config.get("options", "package_dir", fallback="").splitlines())
    listed = config.get("options", "packages", fallback="").replace(",", " ").split()
    return _Declared(
        config.get("options.packages.find", "where", fallback="").split(),
        [as_import(config.get("metadata", "name", fallback="")), *listed],
        {name.strip(): folder.strip() for name, _, folder in pairs if folder},
    )


def _in_setup_script(file: PythonFile) -> _Declared:
    def strings(argument: cst.Arg | None) -> list[str]:
        values = [argument.value, *values_of(argument.value, file)] if argument else []
        items = [item.value for value in values if isinstance(value, cst.List | cst.Tuple) for item in value.elements]
        return [text for node in [*values, *items] if (text := string_value(node)) is not None]

    declared = _Declared()
    for call in file.find(cst.Call):
        if last_name(call.func) in ("find_packages", "find_namespace_packages"):
            first = next((argument for argument in call.args if not argument.keyword), None)
            declared.roots.extend(strings(keyword_argument(call, "where") or first))
            declared.names.extend(strings(keyword_argument(call, "include")))
        elif last_name(call.func) == "setup":
            declared.names.extend(map(as_import, strings(keyword_argument(call, "name"))))
            declared.names.extend(strings(keyword_argument(call, "packages")))
            declared.names.extend(strings(keyword_argument(call, "py_modules")))
            mapping = keyword_argument(call, "package_dir")
            for item in file.find(cst.DictElement, mapping) if mapping else ():
                name, folder = string_value(item.key), string_value(item.value)
                if name is not None and folder is not None:
                    declared.folders[name] = folder
    return declared


_SETUP: Fact[_Declared] = Fact(_in_setup_script, _Declared)
