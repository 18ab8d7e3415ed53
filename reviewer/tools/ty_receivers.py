"""The first-party classes on which ty finds no such attribute. It narrows types and follows generics."""

import builtins
import re
from functools import cache, cached_property

from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Answer, Class, Instance, Unknown
from reviewer.semantics.words import Words
from reviewer.tools.stubs import KNOWN_CLASSES
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code
from reviewer.tree import Tree

_ON_AN_OBJECT = re.compile(r"Object of type `(?:None \| )?(type\[)?([\w.]+)(?:\[.*\])?\]?(?: \| None)?` has no attr")


class TyReceivers:
    """Get one with `tree.shared(TyReceivers)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._only_class = cache(self._find_only_class)
        self._head = tree.change.head.shared(TyReceivers) if tree.change and tree is tree.change.base else self

    @property
    def paths(self) -> set[str]:
        """The files in which ty may know more than the model: the same on both sides of a change."""
        return {path for path, _, _ in self._head._types if path in self._tree.snapshot}

    def lacking(self, path: str, line: int, name: str, values: Answer) -> Answer:
        """What ty takes the object to be, if it finds no `name` on it. `values` are the model's answer."""
        # The base is asked only as the head needs.
        if name not in self._head._names or (found := self._types.get((path, line, name))) is None:
            return ()
        is_a_class, written = found
        symbol = self._class(written, path)
        is_an_item = any(
            isinstance(one, Unknown) and one.origin and one.origin.term.kind == "subscript" for one in values
        )
        # A batch that gives a batch for a slice and a tensor for a key is often annotated for the slice alone.
        if symbol is None or (is_an_item and any(self._tree.shared(Program).classes.members(symbol, "__getitem__"))):
            return ()
        return (Class(symbol, exact=False) if is_a_class else Instance(symbol),)

    @cached_property
    def _types(self) -> dict[tuple[str, int, str], tuple[bool, str]]:
        found = ((one, _ON_AN_OBJECT.match(one.message)) for one in diagnostics(self._tree, [Code.NO_ATTRIBUTE]))
        return {
            (one.path, one.row, one.names[-1]): (bool(written[1]), name)
            for one, written in found
            if written and (name := written[2].rpartition(".")[2]) not in KNOWN_CLASSES and not hasattr(builtins, name)
        }

    @cached_property
    def _names(self) -> set[str]:
        return {name for _, _, name in self._types}

    def _class(self, name: str, path: str) -> Symbol | None:
        """The class that ty means, which it gives by name alone."""
        tree = self._tree
        named = tree.shared(Program).modules.resolve_written(name, path)
        if named and named.definition and named.definition.kind == "class":
            return named
        if (outline := tree.outline(path)) and name in outline.imports:
            return None
        return self._only_class(name)

    def _find_only_class(self, name: str) -> Symbol | None:
        tree = self._tree
        namesakes = (
            Symbol(other, one)
            for other in tree.mentioning([f"class {name}"], sorted(tree.shared(Words).files_with(name)))
            if (outline := tree.outline(other))
            for one in outline.definitions
            if one.kind == "class" and one.name.rpartition(".")[2] == name
        )
        first = next(namesakes, None)
        return None if next(namesakes, None) else first
