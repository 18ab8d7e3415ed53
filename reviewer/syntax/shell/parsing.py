"""Text that was put together from a file's lines, parsed by tree-sitter."""

import re
from bisect import bisect_right
from functools import cache, partial
from itertools import accumulate

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from reviewer.syntax.shell.words import HOLE, Piece, Value

UNKNOWN_VARIABLE = "${_}"
# The grammar takes this way of commenting on a continued line for an unclosed substitution.
_COMMENT_IN_BACKTICKS = re.compile(r"`#[^`\n]*`")
_INNER_VARIABLE = re.compile(rb"""(?<=[^\s"$])\$(\d|\w+)""")
_DEFAULT = re.compile(rb"\$\{(\w+):?[-=?]((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}")


class Parsed:
    """A syntax tree that knows the line on which each of its bytes was written."""

    def __init__(self, pieces: Value) -> None:
        texts = (_COMMENT_IN_BACKTICKS.sub("", piece.text).replace(HOLE, UNKNOWN_VARIABLE) for piece in pieces)
        self._pieces = pieces
        parts = [text.encode(errors="replace") for text in texts]
        # A backslash on the last line needs a line to continue on.
        parts[-1] += b"\n"
        self._parse(parts)
        if self.root.has_error:
            parts = [_DEFAULT.sub(_plain_or_unknown, part) for part in parts]
            self._parse(parts)
        # It also ends a word such as `$A/$B/c` at the second `$`, unless the name has braces.
        braced = [
            _INNER_VARIABLE.sub(partial(self._braced, start), part) if b"$" in part else part
            for start, part in zip(self._starts, parts, strict=True)
        ]
        if braced != parts:
            self._parse(braced)

    def _parse(self, parts: list[bytes]) -> None:
        self._starts = [0, *accumulate(map(len, parts))][:-1]
        self._data = b"".join(parts)
        self.root = _parser().parse(self._data).root_node

    def _braced(self, start: int, found: re.Match[bytes]) -> bytes:
        token = self.root.descendant_for_byte_range(start + found.start(), start + found.start() + 1)
        return b"${%s}" % found[1] if token and token.type == "$" else found[0]

    def text(self, node: Node) -> str:
        """A node as it is written."""
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        """The text from one offset to another."""
        return self._data[start:end].decode(errors="replace")

    def line(self, offset: int) -> int:
        """The file's line for an offset."""
        return self._pieces[bisect_right(self._starts, offset) - 1].line

    def before_on_line(self, offset: int) -> str:
        """What stands between the start of a line and an offset."""
        return self.between(self._data.rfind(b"\n", 0, offset) + 1, offset)

    def pieces(self, start: int, end: int) -> list[Piece]:
        """The text from one offset to another, cut where its line changes."""
        found = []
        while start < end:
            index = bisect_right(self._starts, start)
            stop = min(self._starts[index], end) if index < len(self._starts) else end
            origin = self._pieces[index - 1]
            found.append(Piece(self.between(start, stop), origin.line, conditional=origin.conditional))
            start = stop
        return found


def _plain_or_unknown(found: re.Match[bytes]) -> bytes:
    """The grammar fails on defaults that hold brackets or arithmetic."""
    return b"${%s}" % found[1] if re.search(rb"[\[{(]", found[2]) else found[0]


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))
