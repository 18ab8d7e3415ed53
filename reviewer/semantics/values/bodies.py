"""From a symbol to its part of a summary, and back."""

from functools import lru_cache

from reviewer.core import limits
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.summary import SUMMARY, ClassBody, FunctionBody, Summary
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Tree

_EMPTY = Summary({}, {}, {}, {}, set())


class Bodies:
    """Get one as `Program.bodies`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.summary = lru_cache(limits.FILES_IN_MIND)(self._summary)
        self._definitions = lru_cache(limits.FILES_IN_MIND)(self._index)

    def symbol(self, path: str, name: str, line: int) -> Symbol | None:
        """The function or class that is defined under a dotted name at a line."""
        definition = self._definitions(path).get((name, line))
        return Symbol(path, definition) if definition else None

    def bound_to(self, variable: Term, path: str) -> Term:
        """What a variable of a file holds where it is read."""
        return self.summary(path).bindings.get(variable.text, UNKNOWN)

    def of_function(self, symbol: Symbol) -> FunctionBody | None:
        """A function's body."""
        if (definition := symbol.definition) is None:
            return None
        named = self.summary(symbol.path).functions.get(definition.name, ())
        return next((body for body in named if body.line == definition.line), None)

    def of_class(self, symbol: Symbol) -> ClassBody | None:
        """A class's body."""
        if (definition := symbol.definition) is None:
            return None
        named = self.summary(symbol.path).classes.get(definition.name, ())
        return next((body for body in named if body.line == definition.line), None)

    def declaration(self, parameter: Term, path: str) -> tuple[Term, Term]:
        """A parameter's annotation and default."""
        declared = self.summary(path).bindings.get(parameter.text)
        return (declared.parts[0], declared.parts[1]) if declared else (UNKNOWN, UNKNOWN)

    def has_star_import(self, path: str) -> bool:
        """Whether a file may have names that it does not spell out."""
        outline = self._tree.outline(path)
        return bool(outline and outline.star_imports)

    def _summary(self, path: str) -> Summary:
        if path not in self._tree.snapshot:
            return _EMPTY
        return self._tree.readable_facts(SUMMARY, [path]).get(path, _EMPTY)

    def _index(self, path: str) -> dict[tuple[str, int], Definition]:
        outline = self._tree.outline(path)
        definitions = outline.definitions if outline else ()
        return {(one.name, one.line): one for one in definitions if one.kind in ("function", "class")}
