"""Reading less than a whole file. The interpreter's own parser takes a fraction of the time of libcst."""

import ast
import re
import warnings
from collections.abc import Callable

from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX, parse_python
from reviewer.syntax.source import Source, refuse_if_too_large_to_parse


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
    """A module with stubs for all definitions but those that hold a pattern, and a node that `confirms` it.

    Each line keeps its number, and its `source` is the whole text.
    """
    # Python also ends a line at a lone CR, and a notebook's JSON passes for Python.
    is_odd = source.path.endswith(NOTEBOOK_SUFFIX) or re.search("\r(?!\n)", source.text)
    module = None if is_odd else quickly_parsed(source)
    if module is None:
        return parse_python(source)
    lines = source.text.split("\n")
    pending = list(module.body)
    while pending:
        if not isinstance(node := pending.pop(), ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            continue
        start, end = min(one.lineno for one in (node, *node.decorator_list)) - 1, node.end_lineno or 0
        text, indent = "\n".join(lines[start:end]), lines[node.lineno - 1][: node.col_offset]
        if "global " in text or (wanted.search(text) and any(map(confirms, ast.walk(node)))):
            pending += node.body if isinstance(node, ast.ClassDef) else ()
            # Where only a decorator or the signature holds the pattern, the body can go.
            first = node.body[0].lineno - 1
            body, margin = "\n".join(lines[first:end]), lines[first][: node.body[0].col_offset]
            can_go = margin.isspace() and not getattr(node.body[0], "decorator_list", ())
            if not (isinstance(node, ast.ClassDef) or "global " in body or wanted.search(body)) and can_go:
                lines[first:end] = [f"{margin}...", *[""] * (end - first - 1)]
        # A decorator's expression may start below its `@`.
        elif text.lstrip().startswith("@") == bool(node.decorator_list):
            lines[start:end] = [f"{indent}def {node.name}(): ...", *[""] * (end - start - 1)]
    file = parse_python(Source("\n".join(lines).encode()))
    file.source = source
    return file
