"""Reading less than a whole file. The interpreter's own parser takes a fraction of the time of libcst."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator

from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX, parse_python
from reviewer.syntax.source import Source, refuse_if_too_large_to_parse

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def quickly_parsed(source: Source) -> ast.Module | None:
    """None if the interpreter cannot read the file, which may only mean that its syntax is newer."""
    refuse_if_too_large_to_parse(len(source.text))
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse_excerpt(
    source: Source, wanted: re.Pattern[str], confirms: Callable[[ast.AST], bool] = lambda _: True
) -> PythonFile:
    """A module with stubs for all functions but those that hold a pattern, and a node that `confirms` it.

    Each line keeps its number.
    """
    # Python also ends a line at a lone CR, and a notebook's JSON passes for Python.
    is_odd = source.path.endswith(NOTEBOOK_SUFFIX) or re.search("\r(?!\n)", source.text)
    module = None if is_odd else quickly_parsed(source)
    if module is None:
        return parse_python(source)
    lines = source.text.split("\n")
    for function in _functions_in(module):
        start, end = min(one.lineno for one in (function, *function.decorator_list)) - 1, function.end_lineno or 0
        text, indent = "\n".join(lines[start:end]), lines[function.lineno - 1][: function.col_offset]
        is_wanted = "global " in text or (wanted.search(text) and any(map(confirms, ast.walk(function))))
        # A decorator's expression may start below its `@`.
        if not is_wanted and text.lstrip().startswith("@") == bool(function.decorator_list):
            lines[start:end] = [f"{indent}def {function.name}(): ...", *[""] * (end - start - 1)]
    return parse_python(Source("\n".join(lines).encode()))


def _functions_in(owner: ast.Module | ast.ClassDef) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for statement in owner.body:
        if isinstance(statement, _FUNCTIONS):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from _functions_in(statement)
