"""The dataclasses behind `--section.key` flags and the `[section]` tables of TOML configs."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain

from reviewer import Tree, is_test
from reviewer.repo.snapshot import parents
from reviewer.semantics.classes.members import Members
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.modules import Modules, Symbol
from reviewer.semantics.program import Program


class Sections:
    """Get one with `tree.shared(Sections)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._modules = tree.shared(Modules)
        self._files = tree.mentioning(["dataclass"], [path for path in tree.paths(".py") if not is_test(path)])
        self._classes: dict[str, list[Symbol]] = {}

    def classes(self, section: str) -> list[Symbol]:
        """The types of the dataclass fields with this name, outermost file first: none, unless all are ours."""
        if section not in self._classes:
            types = [self._modules.resolve_written(annotation, path) for path, annotation in self._fields(section)]
            ours = [item for item in types if item and item.definition and item.definition.kind == "class"]
            ordered = sorted(dict.fromkeys(ours), key=lambda item: item.path.count("/"))
            self._classes[section] = ordered if len(ours) == len(types) else []
        return self._classes[section]

    def refusing(self, section: str, key: str, page: str) -> Symbol | None:
        """The class of a section, if neither it nor an extension that the page may mean has this field."""
        owners, members = self.classes(section), self._tree.shared(Members)
        if not owners or not all(map(members.is_closed, owners)):
            return None
        extensions = (one for owner in owners for one in subclasses(owner, self._tree.shared(Program)))
        having = (one for one in chain(owners, extensions) if key in members.names(one) and not is_test(one.path))
        return None if any(self._may_mean(page, owner, owners[0]) for owner in having) else owners[0]

    def _may_mean(self, page: str, extension: Symbol, main: Symbol) -> bool:
        """Whether a page lies in, or names, one of the folders that set an extension apart from the main class."""
        own = [posixpath.basename(folder) for folder in parents(extension.path) if folder not in parents(main.path)]
        source = self._tree.source(page)
        return not own or any(name in page.split("/") or (source and name in source.text) for name in own)

    def _fields(self, name: str) -> Iterator[tuple[str, str]]:
        declares = re.compile(rf"  {re.escape(name)}: [\w.]+( \| None)? = (dataclasses\.)?field\(")
        for path in self._tree.mentioning([f"  {name}: "], self._files):
            source = self._tree.source(path)
            outline = self._tree.outline(path) if source and declares.search(source.text) else None
            for item in outline.definitions if outline else ():
                if item.kind == "variable" and item.name.endswith(f".{name}") and item.annotation:
                    yield path, item.annotation.removesuffix(" | None")
