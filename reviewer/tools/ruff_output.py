"""What ruff says, in terms of the file's own lines."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from reviewer.core.findings import Edit, Fix
from reviewer.syntax.meaning import PYTHON_CODE
from reviewer.syntax.notebook import all_cells, code_cells
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.syntax.source import NEWLINE, Source
from reviewer.tools.hunks import Rewrite, in_batches, rewrites
from reviewer.tools.ruff_versions import Version, holding_in_any_version

SYNTAX_ERROR = "invalid-syntax"


class Diagnostic(Struct, frozen=True):
    """One thing that ruff reports, and the text that it underlines. `overlooked`: the repository ignores it."""

    code: str
    message: str
    line: int
    end_line: int
    flagged: str
    fix: Fix | None
    overlooked: bool


class Result(Struct, frozen=True):
    """What ruff says of one file. `version` is the repository's, and `refusal` is why it would not open a notebook."""

    diagnostics: tuple[Diagnostic, ...]
    rewrites: tuple[Rewrite, ...]
    version: Version
    refusal: str | None


class _Position(Struct, frozen=True):
    row: int
    column: int


class _Edit(Struct, frozen=True):
    content: str
    location: _Position
    end_location: _Position


class _Fix(Struct, frozen=True):
    applicability: str
    message: str | None
    edits: tuple[_Edit, ...]


class Item(Struct, frozen=True):
    """An entry of the linter's JSON. `overlooked` is ours."""

    code: str | None
    name: str
    message: str
    filename: str
    location: _Position
    end_location: _Position
    cell: int | None
    fix: _Fix | None
    overlooked: bool = False


def result_of(items: Sequence[Item], source: Source, formatted: Source, version: Version) -> Result:
    """From a file's items in the linter's JSON, and its text after the formatter."""
    return Result(
        tuple(_diagnostics(items, source)),
        tuple(_rewrites(source, formatted, version)),
        version,
        _refusal(items, source),
    )


def _refusal(items: Sequence[Item], source: Source) -> str | None:
    """A notebook that breaks Jupyter's schema gets a syntax error that is in no cell. An empty file hides no code."""
    errors = (item.message[:200] for item in items if item.code == SYNTAX_ERROR and item.cell is None)
    return next(errors, None) if source.path.endswith(NOTEBOOK_SUFFIX) and source.text.strip() else None


def _diagnostics(items: Sequence[Item], source: Source) -> Iterator[Diagnostic]:
    if not items:
        return
    # Ruff, like Python, also ends a line at a lone CR.
    starts = [0, *(match.end() for match in NEWLINE.finditer(source.text))]
    is_notebook = source.path.endswith(NOTEBOOK_SUFFIX)
    cells = all_cells(source) if is_notebook else []
    whole = list(zip(NEWLINE.split(source.text), map(source.line_at, starts), strict=True))
    for item in sorted(items, key=lambda item: (item.cell or 0, item.location.row, item.location.column)):
        rows = (cells[item.cell - 1] if is_notebook and item.cell else whole) or [("", 1)]
        start, end = item.location, item.end_location
        last_row = max(start.row, end.row - (end.column == 1))
        (text, line), (_, end_line) = (rows[min(row, len(rows)) - 1] for row in (start.row, last_row))
        yield Diagnostic(
            item.code or item.name,
            item.message,
            min(line, len(source.lines) or 1),
            min(end_line, len(source.lines) or 1),
            text[start.column - 1 : end.column - 1] if start.row == end.row else "",
            _fix(item.fix, source, starts) if item.fix and not is_notebook else None,
            item.overlooked,
        )


def _fix(fix: _Fix, source: Source, starts: Sequence[int]) -> Fix | None:
    """Ruff's edits as edits of whole lines, joining those that share one."""

    def offset(position: _Position) -> int:
        return starts[position.row - 1] + position.column - 1 if position.row <= len(starts) else len(source.text)

    if fix.applicability not in ("safe", "unsafe"):
        return None
    spans: list[tuple[int, int, str]] = []
    for start, end, content in sorted((offset(e.location), offset(e.end_location), e.content) for e in fix.edits):
        if spans and "\n" not in source.text[spans[-1][1] : start]:
            first, last, text = spans[-1]
            spans[-1] = first, end, text + source.text[last:start] + content
        else:
            spans.append((start, end, content))
    edits = [source.edit(*span) for span in spans]
    changing = tuple(edit for edit in edits if _changes(edit, source))
    return Fix(fix.message or "Apply ruff's fix", changing, fix.applicability == "safe") if changing else None


def _changes(edit: Edit, source: Source) -> bool:
    is_same = edit.text == "".join(f"{line}\n" for line in source.lines[edit.line - 1 : edit.end_line])
    return not is_same or (edit.end_line == len(source.lines) and not source.text.endswith("\n"))


def _rewrites(source: Source, formatted: Source, version: Version) -> Iterator[Rewrite]:
    def sure(old: Sequence[str], new: Sequence[str]) -> list[Rewrite]:
        found = rewrites(old, new)
        return found if version.pin is None else holding_in_any_version(found, old)

    if source.text == formatted.text or re.search("\r(?!\n)", source.text):
        return
    if not source.path.endswith(NOTEBOOK_SUFFIX):
        yield from in_batches(sure(source.lines, formatted.lines), source.lines, PYTHON_CODE)
        return
    for old, new in zip(code_cells(source), code_cells(formatted), strict=False):
        for rewrite in sure([code for code, _ in old], [code for code, _ in new]):
            yield Rewrite(old[rewrite.line - 1][1], rewrite.old, rewrite.new)
