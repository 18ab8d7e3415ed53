"""Python text as logical lines, for comparing code whatever its layout. Nothing is parsed, so it is cheap."""

import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.syntax.source import Source

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*|\\\r?\n)
    |(?P<string>[rRbBuUfFtT]{0,2}(?:\"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\"|'''(?:[^'\\]++|\\.|'(?!''))*+'''
        |"(?:[^"\\\n]++|\\\r\n|\\.)*+"|'(?:[^'\\\n]++|\\\r\n|\\.)*+'))
    |\d[\w.]*|\w+|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=|\*\*|//|<<|>>|\n|\S""",
    re.VERBOSE | re.DOTALL,
)
_CLOSING = (")", "]", "}")


class Line(NamedTuple):
    """A simple statement, or the header of a compound one. `indent` is as written."""

    tokens: tuple[str, ...]
    indent: str
    line: int
    end_line: int


class Scope(NamedTuple):
    """A function with all that is nested in it or, with no `header`, the blocks that run when the module does."""

    symbol: str
    header: Line | None
    lines: list[Line]

    @property
    def texts(self) -> list[tuple[str, ...]]:
        """The lines without their places."""
        return [line.tokens for line in self.lines]


def scopes_in(source: Source) -> list[Scope]:
    """The code of a file, less its docstrings, its imports, and the constants of the module and its classes."""
    script = Scope("", None, [])
    scopes = [script]
    around: list[tuple[Line, Scope | None]] = []
    for line in _logical_lines(source):
        while around and len(line.indent) <= len(around[-1][0].indent):
            around.pop()
        first, *rest = line.tokens[line.tokens[0] == "async" :] or ("",)
        if around and (function := around[-1][1]):
            function.lines.extend([line] * _does_something(line))
        elif first in ("def", "class") and rest:
            symbol = ".".join([*(outer.tokens[1] for outer, _ in around), rest[0]])
            scopes += [Scope(symbol, line, [])] if first == "def" else []
            around.append((line, scopes[-1] if first == "def" else None))
        elif not around and line.indent and _does_something(line):
            script.lines.append(line)
    return scopes


def is_name(token: str) -> bool:
    """Whether a token is an identifier."""
    return token.isidentifier() and not keyword.iskeyword(token)


def is_string(token: str) -> bool:
    """Whether a token is a string literal."""
    return token.endswith('"')


def _does_something(line: Line) -> bool:
    return line.tokens[0] not in ("import", "from", "pass") and not all(map(is_string, line.tokens))


def _logical_lines(source: Source) -> Iterator[Line]:
    text = source.text
    tokens: list[str] = []
    depth = start = end = 0
    for match in _TOKEN.finditer(f"{text}\n"):
        token = match[0]
        if token == "\n" and tokens and depth <= 0:
            indent = text[text.rfind("\n", 0, start) + 1 : start]
            yield Line(_unwrapped(tokens), indent, source.line_at(start), source.line_at(end - 1))
            tokens, depth = [], 0
        elif token != "\n" and not match["comment"]:
            start, end = start if tokens else match.start(), match.end()
            depth += (token in ("(", "[", "{")) - (token in _CLOSING)
            if token in _CLOSING and tokens[-1:] == [","]:
                tokens.pop()
            tokens.append(token.replace("'", '"').replace("\r\n", "\n") if match["string"] else token)


def _unwrapped(tokens: list[str]) -> tuple[str, ...]:
    """The tokens without the parentheses that a formatter puts around a long value or test."""
    last = len(tokens) - 1 - (tokens[-1] == ":")
    depth = 0
    for position in range(last, 0, -1) if tokens[last] == ")" else ():
        depth += (tokens[position] == ")") - (tokens[position] == "(")
        if depth == 0:
            if tokens[position - 1] in ("=", "+=", ",", "return", "if", "elif", "while", "assert", "in", "with"):
                return (*tokens[:position], *tokens[position + 1 : last], *tokens[last + 1 :])
            break
    return tuple(tokens)
