"""Python files and notebooks, from bytes to a tree. Deep input can crash libcst: call this in a worker first."""

import re
import sys
from collections.abc import Sequence

import libcst as cst

from reviewer.core import limits
from reviewer.core.errors import UnreadableError
from reviewer.syntax.notebook import code_cells
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.shortcuts import take_shortcuts
from reviewer.syntax.source import NEWLINE, Source, line_starts, with_lf_endings

NOTEBOOK_SUFFIX = ".ipynb"


def parse_python(source: Source) -> PythonFile:
    """Parse a module, or all the code cells of a notebook as one."""
    if source.path.endswith(NOTEBOOK_SUFFIX):
        return _parse_notebook(source)
    starts = [0, *map(re.Match.end, NEWLINE.finditer(source.text))] if "\r" in source.text else line_starts(source.text)
    # Python also ends a line at a lone CR, which git does not.
    has_lone_cr = len(starts) != source.text.count("\n") + 1
    file_lines = [source.line_at(start) for start in starts] if has_lone_cr else list(range(1, len(starts) + 1))
    return PythonFile(_parse(with_lf_endings(source.text), file_lines), source, file_lines, starts)


def parse_lines(lines: Sequence[tuple[str, int]], source: Source, is_notebook: bool = False) -> PythonFile:
    """Parse some of a file's code, given with the line on which each part stands. No edit can be made of it."""
    file_lines = [line for _, line in lines] or [1]
    module = _parse("".join(f"{code}\n" for code, _ in lines), file_lines)
    return PythonFile(module, source, [*file_lines, file_lines[-1]], None if is_notebook else [])


def _parse_notebook(source: Source) -> PythonFile:
    cells = code_cells(source)
    try:
        return _parse_cells(cells, source)
    except UnreadableError as error:
        if error.syntax_line is None:
            raise
        # A cell that does not parse does not stop the others from running in Jupyter either.
        sound = [cell for cell in cells if _parses(cell, source)]
        file = _parse_cells(sound, source)
        file.unread = (
            f"{len(cells) - len(sound)} of its cells are not valid Python, the first at line {error.syntax_line}"
        )
        return file


def _parses(cell: list[tuple[str, int]], source: Source) -> bool:
    try:
        _parse_cells([cell], source)
    except UnreadableError:
        return False
    return True


def _parse_cells(cells: list[list[tuple[str, int]]], source: Source) -> PythonFile:
    return parse_lines([line for cell in cells for line in cell], source, is_notebook=True)


def _parse(code: str, file_lines: list[int]) -> cst.Module:
    take_shortcuts()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.PYTHON_RECURSION))
    try:
        return cst.parse_module(code if code.endswith("\n") else f"{code}\n")
    except cst.ParserSyntaxError as error:
        line = file_lines[min(max(error.raw_line, 1), len(file_lines)) - 1]
        cause = re.sub(
            r"^(parser|tokenizer) error: (error at \d+:\d+: )?| at byte range .*", "", error.message.partition("\n")[0]
        )
        cause = "invalid syntax" if cause.startswith("expected one of") else cause
        raise UnreadableError(f"it does not parse as Python near line {line}: {cause}", line) from None
    except (cst.CSTValidationError, SyntaxError) as error:
        raise UnreadableError(f"it does not parse as Python: {error}", 1) from None
