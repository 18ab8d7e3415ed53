"""Reading less than a whole file. The interpreter's own parser takes a fraction of the time of libcst."""

import ast
import re
import warnings
from collections.abc import Callable, Iterable, Iterator

from reviewer.core.errors import UnreadableError
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX, parse_lines, parse_python
from reviewer.syntax.source import Source, refuse_if_too_large_to_parse

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Lines = dict[int, str]


def quickly_parsed(code: str) -> ast.Module | None:
    """None if the interpreter cannot read the code, which may only mean that its syntax is newer."""
    refuse_if_too_large_to_parse(len(code))
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse_excerpt(
    source: Source, wanted: re.Pattern[str], confirms: Callable[[ast.AST], bool] = lambda _: True
) -> PythonFile:
    """A module with stubs for all definitions but those that hold a pattern, and a node that `confirms` it.

    Stubs and imports that the rest does not name are left out. Each line keeps its number, and `source` is the whole.
    """
    # Python also ends a line at a lone CR, and a notebook's JSON passes for Python.
    is_odd = source.path.endswith(NOTEBOOK_SUFFIX) or re.search("\r(?!\n)", source.text)
    if is_odd or (module := quickly_parsed(source.text)) is None:
        return parse_python(source)
    excerpt = _Excerpt(source.lines, wanted, confirms)
    kept: _Lines = {}
    spare: list[tuple[ast.stmt, _Lines]] = []
    for node in module.body:
        if (lines := excerpt.of(node)) is None:
            spare.append((node, excerpt.stub(node)))
        elif isinstance(node, ast.Import | ast.ImportFrom) and not _shares_a_line(lines):
            spare.append((node, lines))
        else:
            kept |= lines
    words = set(re.findall(r"\w+", "\n".join(kept.values())))
    for node, lines in spare:
        # A string that is not the first statement must not become the docstring.
        if node is module.body[0] or not words.isdisjoint(_bound_by(node)):
            kept |= lines
    try:
        return parse_lines([(kept[number], number) for number in sorted(kept)], source)
    except UnreadableError:
        # A backslash may have joined a statement to a line that is left out.
        return parse_python(source)


class _Excerpt:
    def __init__(self, lines: list[str], wanted: re.Pattern[str], confirms: Callable[[ast.AST], bool]) -> None:
        self._lines = lines
        self._wanted = wanted
        self._confirms = confirms

    def of(self, node: ast.stmt) -> _Lines | None:
        """A statement's lines by their numbers, or None if a stub will do."""
        lines = self._between(self._start(node), node.end_lineno)
        if not isinstance(node, _Definition):
            return lines
        if not self._matters(lines.values(), ast.walk(node)):
            return None
        first = node.body[0]
        margin = self._lines[first.lineno - 1][: first.col_offset]
        if not margin.isspace():
            return lines
        head, body = (
            self._between(self._start(node), self._start(first) - 1),
            self._between(self._start(first), node.end_lineno),
        )
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                head |= self.of(member) or self.stub(member)
            return head
        # Where only a decorator or the signature holds the pattern, the body can go.
        return lines if self._matters(body.values(), None) else head | {first.lineno: f"{margin}..."}

    def stub(self, node: ast.stmt) -> _Lines:
        """One line that binds a definition's name."""
        assert isinstance(node, _Definition)
        return {node.lineno: f"{self._lines[node.lineno - 1][: node.col_offset]}def {node.name}(): ..."}

    def _matters(self, lines: Iterable[str], nodes: Iterable[ast.AST] | None) -> bool:
        text = "\n".join(lines)
        is_wanted = self._wanted.search(text) is not None and (nodes is None or any(map(self._confirms, nodes)))
        return is_wanted or "global " in text

    def _start(self, node: ast.stmt) -> int:
        """A decorator's expression may start below its `@`."""
        decorators = getattr(node, "decorator_list", ())
        start = decorators[0].lineno if decorators else node.lineno
        while decorators and not self._lines[start - 1].lstrip().startswith("@"):
            start -= 1
        return start

    def _between(self, first: int, last: int | None) -> _Lines:
        return dict(enumerate(self._lines[first - 1 : last], first))


def _shares_a_line(lines: _Lines) -> bool:
    return any(";" in line for line in lines.values())


def _bound_by(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, _Definition):
        yield node.name
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from (one.asname or one.name.partition(".")[0] for one in node.names)
