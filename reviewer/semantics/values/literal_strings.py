"""Strings in a `Literal` that another module passes on. A linter that reads one file takes them for types."""

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value
from reviewer.tree import Tree


def is_in_a_literal(code: str, path: str, line: int, tree: Tree) -> bool:
    """Whether some code on a line is, or is part of, one of the strings of a `Literal`."""
    strings = tree.readable_facts(_SUBSCRIPTED_STRINGS, [path]).get(path, ())
    owners = (owner for at, text, owner in strings if at == line and code.strip("\"'") in text)
    values = (value for owner in owners for value in tree.shared(Program).values(Term("import", owner), path))
    return any(isinstance(value, Foreign) and value.name.endswith(".Literal") for value in values)


def _subscripted_strings(file: PythonFile) -> list[tuple[int, str, str]]:
    """The line and text of each string that stands directly in square brackets, and the full name before those."""
    return [
        (file.line(element), text, owner)
        for subscript in file.find(cst.Subscript)
        for element in subscript.slice
        if isinstance(element.slice, cst.Index) and (text := string_value(element.slice.value))
        if (owner := file.name_of(subscript.value))
    ]


_SUBSCRIPTED_STRINGS: Fact[list[tuple[int, str, str]]] = Fact(_subscripted_strings, list[tuple[int, str, str]])
