"""A Jupyter notebook's code cells as one Python module, each line traced to its line in the JSON."""

import json
import json.scanner
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from reviewer.core.errors import UnreadableError
from reviewer.syntax.magics import as_python, may_bind
from reviewer.syntax.source import NEWLINE, Source, refuse_if_too_large_to_parse


class _PlacedString(str):
    offset: int


def code_cells(source: Source) -> list[list[tuple[str, int]]]:
    """Each Python cell as (code, line in the file) pairs, with IPython's own syntax made harmless."""
    language, cells = _read(source)
    code = (as_python(lines) for kind, lines in cells if kind == "code" and _is_python(language))
    return [cell for cell in code if cell]


def code_in_cells(source: Source) -> str:
    """The Python cells as one module's text."""
    return "".join(f"{code}\n" for cell in code_cells(source) for code, _ in cell)


def is_in_python(source: Source) -> bool:
    """Whether a notebook's language is Python. Raises UnreadableError."""
    return _is_python(_read(source)[0])


def is_bound_by_a_magic(name: str, source: Source) -> bool:
    """Whether a magic such as `%%capture` or `%run` may give a name its value."""
    return any(may_bind(lines, name) for kind, lines in _read(source)[1] if kind == "code")


def with_python_as_its_language(source: Source) -> str:
    """The notebook's text for ruff, which passes over one whose language is spelt `ipython` or `Python 3`."""
    language, _ = _read(source)
    if language == "python" or not _is_python(language):
        return source.text
    notebook = json.loads(source.text)
    for table, key in (("kernelspec", "language"), ("language_info", "name")):
        if isinstance(entry := notebook["metadata"].get(table), dict):
            entry[key] = "python"
    return json.dumps(notebook)


def all_cells(source: Source) -> list[list[tuple[str, int]]]:
    """Every cell, of any type, as (text, line in the file) pairs."""
    return [lines for _, lines in _read(source)[1]]


# Several facts about one notebook are taken in a row.
@lru_cache(1)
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
        raise UnreadableError(f"it is not valid JSON: {error.msg} at line {error.lineno}", error.lineno) from None
    except (AttributeError, KeyError, TypeError):
        raise UnreadableError("it is not a version 4 notebook", 1) from None
    except RecursionError:
        raise UnreadableError("it is nested too deeply") from None
    refuse_if_too_large_to_parse(sum(len(text) + 1 for kind, lines in cells if kind == "code" for text, _ in lines))
    return str(language or "python"), cells


def _decode(text: str) -> Any:
    def placed_string(document: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(document, start, strict)  # type: ignore[attr-defined]
        # JSON can spell a lone surrogate, which libcst cannot take.
        placed = _PlacedString(value if value.isascii() else value.encode(errors="replace").decode())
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


def _is_python(language: str) -> bool:
    return language.lower().startswith(("python", "ipython"))
