"""Where Hydra looks for a config: its root, then the folders of `hydra.searchpath`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reviewer.configs.files import ConfigFile
from reviewer.configs.hydra_code import EntryPoint, HydraCode
from reviewer.configs.hydra_entries import Entry, entries_of
from reviewer.configs.path_dialect import is_in_submodule
from reviewer.repo.snapshot import parents
from reviewer.semantics.ignored import is_untracked
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree

_WORKING_DIRECTORY = re.compile(r"^\$\{(oc\.env:PWD|hydra:runtime\.cwd)\}/")


class SearchPath(NamedTuple):
    """`leaves_tree` says that it also names a package or folder that this repository does not hold."""

    folders: tuple[str, ...]
    leaves_tree: bool = False


class Sources:
    """Finds Hydra's configs by name, and remembers the answers."""

    def __init__(self, tree: Tree, files: Mapping[str, ConfigFile]) -> None:
        self.files = files
        self._tree = tree
        self._found: dict[tuple[tuple[str, ...], str], str | None] = {}
        self._options: dict[tuple[tuple[str, ...], str], tuple[str, ...]] = {}
        self._alternatives: dict[tuple[tuple[str, ...], str, int], tuple[str, ...]] = {}
        self._usual_paths: dict[str, SearchPath] = {}
        self._entries: dict[str, list[Entry]] = {}
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        for path in tree.snapshot.entries:
            if path.endswith(YAML_SUFFIXES):
                folder, name = posixpath.split(path)
                self._names[folder].append(name)

    @property
    def code(self) -> HydraCode:
        """What the tree's Python says to Hydra."""
        return self._tree.shared(HydraCode)

    def entries(self, path: str) -> list[Entry]:
        """A file's defaults list."""
        if path not in self._entries:
            self._entries[path] = entries_of(self.files[path])
        return self._entries[path]

    def find(self, search: SearchPath, name: str) -> str | None:
        """The file for a config's name, such as `model/small`."""
        if (key := (search.folders, name)) not in self._found:
            paths = (self._resolved(folder, file_name(name)) for folder in search.folders)
            self._found[key] = next((path for path in paths if path in self.files), None)
        return self._found[key]

    def wanted(self, search: SearchPath, name: str) -> str:
        """Where in the root a config of this name would be."""
        return self._resolved(search.folders[0], file_name(name)) or ""

    def options(self, search: SearchPath, group: str) -> tuple[str, ...]:
        """The names of a group's files."""
        if (key := (search.folders, group)) not in self._options:
            folders = (self._resolved(folder, group) for folder in search.folders)
            names = (name for folder in folders if folder is not None for name in self._names.get(folder, ()))
            self._options[key] = tuple(sorted({name.removesuffix(".yaml") for name in names}))
        return self._options[key]

    def alternatives(self, search: SearchPath, group: str, chosen: str) -> tuple[str, ...]:
        """What can stand for a chosen option: the group's files, and the options that code stores in it.

        A subfolder is a group of its own, unless the choice reaches into one, as `model: gpt/small` does.
        """
        if (key := (search.folders, group, depth := chosen.count("/"))) not in self._alternatives:
            stored = self.code.stored_options(group, posixpath.dirname(search.folders[0]))
            nested = self._nested_options(search, group, depth) if depth else ()
            self._alternatives[key] = tuple(sorted({*self.options(search, group), *stored, *nested}))
        return self._alternatives[key]

    def _nested_options(self, search: SearchPath, group: str, depth: int) -> Iterator[str]:
        for top in filter(None, (self._resolved(folder, group) for folder in search.folders)):
            for folder, names in self._names.items():
                if folder.startswith(f"{top}/") and folder.count("/") == top.count("/") + depth:
                    yield from (f"{folder[len(top) + 1 :]}/{name.removesuffix('.yaml')}" for name in names)

    def elsewhere(self, search: SearchPath, group: str, option: str) -> str | None:
        """Why a config that has no file here may exist all the same."""
        if self.code.may_store(group, option.removesuffix(".yaml")):
            return "code registers it at run time"
        if search.leaves_tree or self.code.extends_search_path:
            return "it may be on a search path outside this repository"
        wanted = self.wanted(search, posixpath.join(group, option))
        if not wanted or is_in_submodule(wanted, self._tree.snapshot):
            return "it is outside this repository"
        if group and not self.options(search, group) and not self._was_deleted(wanted):
            return "its group has no files here, so it may come from a plugin"
        return None

    def missing_primary(self, start: EntryPoint) -> str | None:
        """The file that an entry point's `config_name` needs, if that is surely absent."""
        search = SearchPath((start.root,))
        group, _, name = start.config_name.rpartition("/")
        # A colon is left of `pkg://`, which names a package and no folder.
        if not name or ":" in start.root or self.find(search, start.config_name) or self.elsewhere(search, group, name):
            return None
        wanted = self.wanted(search, start.config_name)
        return None if is_untracked(wanted, self._tree) else wanted

    def search_path(self, root: str, path: str) -> SearchPath:
        """The search path for a file. One that sets none is taken to be used by those in the root that do."""
        if urls := self._urls(path):
            return self._search_path_of(root, urls)
        if root not in self._usual_paths:
            neighbours = (posixpath.join(root, name) for name in self._names.get(root, ()))
            urls = [url for other in neighbours if other in self.files for url in self._urls(other)]
            self._usual_paths[root] = self._search_path_of(root, urls)
        return self._usual_paths[root]

    def _search_path_of(self, root: str, urls: list[str]) -> SearchPath:
        folders = [next(self._folders_for(url, root), None) for url in urls]
        return SearchPath(tuple(dict.fromkeys([root, *(f for f in folders if f is not None)])), None in folders)

    def _was_deleted(self, path: str) -> bool:
        return path in (self._tree.focus or ())

    def _urls(self, path: str) -> list[str]:
        documents = self.files[path].yaml.documents
        listed = documents[0].at(("hydra", "searchpath")) if documents else None
        return [item.text for item in listed.items] if listed else []

    def _folders_for(self, url: str, root: str) -> Iterator[str]:
        """A relative `file://` starts from the working directory, which is some folder around the root."""
        scheme, _, name = url.rpartition("://")
        name = _WORKING_DIRECTORY.sub("", name)
        names = [name.replace(".", "/"), f"src/{name.replace('.', '/')}"] if scheme == "pkg" else [name]
        for start in (*parents(root), root):
            for relative in names:
                if (folder := self._resolved(start, relative)) is not None and folder in self._tree.snapshot.folders:
                    yield folder

    def _resolved(self, folder: str, name: str) -> str | None:
        return self._tree.snapshot.resolve(posixpath.join(folder, name))


def file_name(name: str) -> str:
    """Hydra adds `.yaml` to a name that has no extension."""
    return name if name.endswith(YAML_SUFFIXES) else f"{name}.yaml"
