"""The classes behind `section.key`, going by the section's name alone, for a program whose loader is not followed."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import parents
from reviewer.semantics.libraries import launchers, loaders
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Option, Schema
from reviewer.semantics.values.kinds import Class
from reviewer.semantics.words import Words
from reviewer.tree import Tree


class Sections:
    """Get one with `tree.shared(Sections)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._schemas = tree.shared(Schemas)
        self.named = cache(self._named)
        self._declared = cache(self._find_declared)

    @property
    def are_flags(self) -> bool:
        """Whether the code uses a loader that makes `--section.key` flags of its classes."""
        return any(map(self._tree.shared(Words).files_with, launchers.DOTTED_LOADERS))

    def refusing(self, section: str, key: str, page: str) -> Schema | None:
        """A section's main class, if neither it nor an extension that the page may mean has this field."""
        spellings = {key, key.removeprefix("no_")}
        declared = self._declared(section)
        # Subclasses inherit the field, and finding them reads many files.
        if declared and all(spellings & {*one.by_key, *one.members} for one in declared):
            return None
        owners = self.named(section)
        if not owners or key in launchers.SECTION_KEYS or any(one.opening for one in owners):
            return None
        having = [one for one in owners if spellings & {*one.by_key, *one.members}]
        return None if any(self._may_mean(page, one, owners[0]) for one in having) else owners[0]

    def _may_mean(self, page: str, extension: Schema, main: Schema) -> bool:
        """Whether a page lies in, or names, one of the folders that set an extension apart from the main class."""
        own = [posixpath.basename(folder) for folder in parents(extension.path) if folder not in parents(main.path)]
        source = self._tree.source(page)
        return not own or any(name in page.split("/") or (source and name in source.text) for name in own)

    def _find_declared(self, section: str) -> list[Schema]:
        """The outermost of the classes that the fields with this name are declared to have."""
        shapes = (shape for field in self._fields(section) for shape in field.shapes if shape.kind == "section")
        found = (self._schemas.of(Class(shape.symbol)) for shape in shapes if shape.symbol)
        schemas = [one for one in found if one and not is_test(one.path)]
        outermost = min((one.path.count("/") for one in schemas), default=0)
        return [one for one in schemas if one.path.count("/") == outermost]

    def _named(self, section: str) -> list[Schema]:
        """The classes of the fields with this name, and their subclasses: bases first, then the outermost file."""
        shapes = [field.shapes for field in self._fields(section)]
        if any(shape.kind == "mapping" for some in shapes for shape in some):
            return []
        inner = (one for some in shapes for one in self._schemas.inner(some, loaders.TYRO) if not is_test(one.path))
        found = {one.symbol: one for one in inner if one.symbol}
        order = self._tree.shared(Program).classes.order
        heirs = {symbol for symbol in found if any(base in found for base in order(symbol)[1:])}
        return sorted(found.values(), key=lambda one: (one.symbol in heirs, one.path.count("/")))

    def _fields(self, name: str) -> Iterator[Option]:
        may_declare = re.compile(rf"\n[ \t]+{re.escape(name)}: [^\n]*[^,\s]\s*\n")
        for path in sorted(self._tree.shared(Words).files_with(name)):
            source = None if is_test(path) else self._tree.source(path)
            outline = self._tree.outline(path) if source and may_declare.search(source.text) else None
            for item in outline.definitions if outline else ():
                owner = outline and outline.get(item.name.rpartition(".")[0])
                if item.name.endswith(f".{name}") and item.annotation and owner and owner.kind == "class":
                    schema = self._schemas.of(Class(Symbol(path, owner)))
                    if schema and schema.kind != "signature" and name in schema.options:
                        yield schema.options[name]
