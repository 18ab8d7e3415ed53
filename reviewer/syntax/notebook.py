"""A Jupyter notebook's code cells as one Python module, each line traced to its line in the JSON."""

import json
import json.scanner
import re
from collections.abc import Iterator
from typing import Any

from reviewer.core.errors import UnreadableError
from reviewer.syntax.source import NEWLINE, Source, refuse_if_too_large_to_parse

_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun", "debug")
_MAGIC = re.compile(r"(?P<indent>\s*)(?:(?P<target>[\w.]+(?:\s*,\s*[\w.]+)*)\s*=\s*)?(?:!(?!=)|%+[A-Za-z]|\?)")
_HELP_OR_BARE_MAGIC = re.compile(r"(?P<indent>\s*)(?:[\w.]+\?\??\s*$|(?:pip|conda|cd|ls|cat|mkdir) +[-\w./~])")
_STRING_OR_COMMENT = re.compile(
    r"'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'(?:\\.|[^'\n])*'|\"(?:\\.|[^\"\n])*\"|#[^\n]*", re.S
)


class _PlacedString(str):
    offset: int


def code_cells(source: Source) -> list[list[tuple[str, int]]]:
    """Each Python cell as (code, line in the file) pairs, with IPython's own syntax made harmless."""
    language, cells = _read(source)
    code = [lines for kind, lines in cells if kind == "code" and language.lower().startswith("python")]
    return [_without_magics(cell) for cell in code if cell and _is_python(cell)]


def all_cells(source: Source) -> list[list[tuple[str, int]]]:
    """Every cell, of any type, as (text, line in the file) pairs."""
    return [lines for _, lines in _read(source)[1]]


def _read(source: Source) -> tuple[str, list[tuple[str, list[tuple[str, int]]]]]:
    # Editors create a notebook as an empty file, and open one as having no cells.
    if not source.text.strip():
        return "python", []
    try:
        notebook = _decode(source.text)
        metadata = notebook.get("metadata") or {}
        language = (metadata.get("kernelspec") or {}).get("language") or (metadata.get("language_info") or {}).get(
            "name"
        )
        cells = [(cell["cell_type"], list(_lines(cell["source"], source))) for cell in notebook["cells"]]
    except json.JSONDecodeError as error:
        raise UnreadableError(f"it is not valid JSON: {error.msg} at line {error.lineno}") from None
    except (AttributeError, KeyError, TypeError):
        raise UnreadableError("it is not a version 4 notebook") from None
    except RecursionError:
        raise UnreadableError("it is nested too deeply") from None
    refuse_if_too_large_to_parse(sum(len(text) + 1 for kind, lines in cells if kind == "code" for text, _ in lines))
    return str(language or "python"), cells


def _decode(text: str) -> Any:
    def placed_string(document: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(document, start, strict)  # type: ignore[attr-defined]
        # JSON can spell a lone surrogate, which libcst cannot take.
        placed = _PlacedString(value.encode(errors="replace").decode())
        placed.offset = start
        return placed, end

    # An output may hold a number with more digits than `int` takes.
    decoder: Any = json.JSONDecoder(parse_int=float)
    # Only the pure-Python scanner lets us see where a string starts.
    decoder.parse_string = placed_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(text)


def _lines(cell_source: _PlacedString | list[_PlacedString], source: Source) -> Iterator[tuple[str, int]]:
    unfinished, line = "", 0
    for piece in [cell_source] if isinstance(cell_source, str) else cell_source:
        line = source.line_at(piece.offset)
        *finished, unfinished = NEWLINE.split(unfinished + piece)
        yield from ((code, line) for code in finished)
    if unfinished:
        yield unfinished, line


def _is_python(cell: list[tuple[str, int]]) -> bool:
    magic = re.match(r"\s*%%(\w+)", "\n".join(code for code, _ in cell))
    return magic is None or magic[1] in _PYTHON_CELL_MAGICS


def _without_magics(cell: list[tuple[str, int]]) -> list[tuple[str, int]]:
    cleaned: list[tuple[str, int]] = []
    continued, statement_start = False, 0
    for code, line in cell:
        magic = _MAGIC.match(code) or _HELP_OR_BARE_MAGIC.match(code)
        if continued:
            cleaned.append(("", line))
        elif magic and _starts_statement(cleaned[statement_start:]):
            statement_start = len(cleaned)
            target = magic.groupdict().get("target")
            cleaned.append((magic["indent"] + (f"{target} = get_ipython()" if target else "pass"), line))
        else:
            cleaned.append((code, line))
            continue
        continued = code.endswith("\\")
    return cleaned


def _starts_statement(before: list[tuple[str, int]]) -> bool:
    """Whether the next line is outside every bracket and string, where `%` and `!` cannot be Python."""
    code = _STRING_OR_COMMENT.sub("", "".join(f"{code}\n" for code, _ in before) + "$")
    depth = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    return depth <= 0 and code.endswith("$") and not code.endswith("\\\n$")
