"""The parameters that a docstring describes, in Google, NumPy or Sphinx style, each with its place."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import libcst as cst

from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import docstring_node

_PARAMETERS = re.compile(
    r"(?P<extra>(Keyword|Other) )?(Args|Arguments|Parameters|Params)(?P<colon> ?:)?", re.IGNORECASE
)
_RETURNS = re.compile(
    r"^\s*((Returns?|Yields?) ?(:|\n\s*---)|:(returns?|rtype|yields?):)", re.MULTILINE | re.IGNORECASE
)
# reStructuredText needs a backslash before an underscore that ends a word.
_NAME = r"[`\\*]*[A-Za-z_]\w*(?:\\_\w*)*[`*]*"
_GOOGLE_ENTRY = re.compile(
    rf"(?:[-*] )?(?P<names>{_NAME}(?:(?:, *| */ *| and ){_NAME})*)"
    r"(?: *[(\[].*?[)\]] *(?::|--? )| *:(?!//)|(?P<loose> +\(| +--? ))"
)
_NUMPY_ENTRY = re.compile(rf"(?P<names>{_NAME}(?:, *{_NAME})*)(?: *:| *\(.*|$)")
_SPHINX_ENTRY = re.compile(rf"[:@](?:param|parameter|arg|argument|key|keyword) (?:[^:]*? )?(?P<names>{_NAME}) *:")
_UNDERLINE = re.compile(r"[-=]{3,}")
_BULLETS = ("- ", "* ")
_NEXT_SECTION = re.compile(r"(Returns?|Yields?|Raises|Outputs?|Attributes|Shapes?|Examples?|Notes?) ?:{1,2}")
# Labels that these styles, or a URL, put before a colon.
_LABEL = re.compile(
    r"(?i:notes?|examples?|e|i|default|returns?|raises|yields|todo|warning|where|shape|none|https?|\w*args)|[A-Z][a-z]+"
)
_HEADING = re.compile(r"[A-Z][a-z]+( [A-Za-z]+)?:.*")


class Line(NamedTuple):
    """A line of a docstring without its indentation. `offset` is where that text starts in the file."""

    text: str
    indent: int
    offset: int


class Entry(NamedTuple):
    """A documented parameter. A `loose` one may be something else: a further keyword, a label or prose."""

    name: str
    offset: int
    end: int
    loose: bool = False


class Docstring(NamedTuple):
    """`entries` is None where there is no section for parameters."""

    node: cst.SimpleString
    lines: list[Line]
    entries: list[Entry] | None
    has_returns: bool


def docstrings(file: PythonFile) -> dict[cst.FunctionDef | cst.ClassDef | cst.Module, Docstring]:
    """The docstring of each definition that has one. Use it through `file.shared`."""
    owners: list[cst.FunctionDef | cst.ClassDef | cst.Module] = file.find((cst.FunctionDef, cst.ClassDef))
    nodes = ((owner, docstring_node(owner)) for owner in [file.module, *owners])
    return {owner: _read(node, file) for owner, node in nodes if isinstance(node, cst.SimpleString)}


def _read(node: cst.SimpleString, file: PythonFile) -> Docstring:
    start = file.span(node)[0]
    offset = start + len(node.prefix) + len(node.quote)
    lines: list[Line] = []
    for raw in node.raw_value.split("\n"):
        margin = len(raw) - len(raw.lstrip())
        indent = len(raw[:margin].expandtabs()) if lines else start - file.text.rfind("\n", 0, start) - 1
        lines.append(Line(raw.strip(), indent, offset + margin))
        offset += len(raw) + 1
    written = [line for line in lines if line.text]
    sections = list(_sections(written))
    entries = [entry for section in sections for entry in section] if sections else None
    return Docstring(node, lines, entries, _RETURNS.search(node.raw_value) is not None)


def _sections(lines: Sequence[Line]) -> Iterator[list[Entry]]:
    # A section that is indented further belongs to an example or to a callback's description.
    margin = max(min((line.indent for line in lines[1:]), default=0), lines[0].indent if lines else 0)
    if fields := _entries([line for line in lines if line.indent <= margin], _SPHINX_ENTRY, extra=False):
        yield fields
    for index, line in enumerate(lines[:-1]):
        if line.indent > margin or not (title := _PARAMETERS.fullmatch(line.text)):
            continue
        extra = bool(title["extra"])
        rest = [lines[index + 1], *takewhile(lambda one: not _NEXT_SECTION.fullmatch(one.text), lines[index + 2 :])]
        if _UNDERLINE.fullmatch(rest[0].text):
            end = next((n for n, one in enumerate(rest[2:], 1) if _UNDERLINE.fullmatch(one.text)), len(rest))
            yield _entries([one for one in rest[1:end] if one.indent == rest[0].indent], _NUMPY_ENTRY, extra)
        elif title["colon"]:
            yield _entries(_google_items(line, rest), _GOOGLE_ENTRY, extra)


def _google_items(title: Line, rest: Sequence[Line]) -> list[Line]:
    """The lines at the first entry's depth, up to the next section or the prose that follows."""
    depth = rest[0].indent
    if depth > title.indent:
        body = takewhile(lambda line: line.indent > title.indent, rest)
    else:
        body = takewhile(lambda line: line.indent > depth or not _HEADING.fullmatch(line.text), rest)
    # Bullets among plain entries list the values of the entry above.
    is_bulleted = rest[0].text.startswith(_BULLETS)
    return [line for line in body if line.indent <= depth and (is_bulleted or not line.text.startswith(_BULLETS))]


def _entries(lines: Sequence[Line], pattern: re.Pattern[str], extra: bool) -> list[Entry]:
    entries = []
    for line in lines:
        if entry := pattern.match(line.text):
            start = line.offset + entry.start("names")
            for written in re.finditer(r"(?<![*\w])(?!and\b)(?:\w|\\_)+|(?<=\*\*)\w+(?=\*\*)", entry["names"]):
                name = written[0].replace("\\", "")
                is_loose = extra or entry.lastgroup == "loose" or _LABEL.fullmatch(name) is not None
                entries.append(Entry(name, start + written.start(), start + written.end(), is_loose))
    return entries
