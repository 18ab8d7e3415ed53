"""What the shell makes of a word: quotes, escapes, variables, arrays, and the substitutions that name a folder."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace
from tree_sitter import Node

from reviewer.syntax.shell.parsing import Parsed
from reviewer.syntax.shell.words import (
    HOLE,
    NEXT_ITEM,
    OWN_PATH,
    OWN_STEM,
    TOP,
    Invocation,
    Piece,
    Value,
    array_of,
    fields_of,
    text_of,
)

Variables = ChainMap[str, Value]
FOLDER = "PWD"

_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
_ESCAPED_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
_ESCAPED = re.compile(r"\\(?:\n|(.))")
_PATTERN = re.compile(r"(?<!\\)[*{]")
_SPECIAL = re.compile(r"[\\*{]")
_DEFAULTS = (":-", "-", ":=", "=")
_OWN_NAMES = ("0", "BASH_SOURCE")
_MOST_CHARACTERS = 50_000
_MOST_PIECES = 2000


class Expander:
    """`substitute` reads the commands of a `$(...)`, and gives the last of them."""

    def __init__(self, parsed: Parsed, variables: Variables, substitute: Callable[[Node], Invocation | None]) -> None:
        self._parsed = parsed
        self._variables = variables
        self._substitute = substitute

    def fields(self, nodes: Sequence[Node]) -> list[list[Piece]]:
        """The words that some nodes become. Two with only a line continuation between them are one."""
        pieces: list[Piece] = []
        for before, node in zip([None, *nodes], nodes, strict=False):
            if before and self._parsed.between(before.end_byte, node.start_byte).replace("\\\n", ""):
                pieces.append(NEXT_ITEM)
            pieces += self.value(node)
        return list(fields_of(pieces))

    def value(self, node: Node, quoted: bool = False) -> Value:
        """A node's text. It is unknown past a limit, since a variable can be doubled again and again."""
        if node.type == "word":
            pieces = self._plain(node.start_byte, node.end_byte, quoted)
        else:
            pieces = list(self._pieces(node, quoted))
        is_too_long = len(pieces) > _MOST_PIECES or len(text_of(pieces)) > _MOST_CHARACTERS
        return [self._hole(node, splits=True)] if is_too_long else pieces

    def _pieces(self, node: Node, quoted: bool) -> Iterator[Piece]:
        start, end = node.start_byte, node.end_byte
        match node.type:
            case "string":
                inner = list(self._interpolated(node, start + self._parsed.text(node).index('"') + 1, end - 1))
                is_a_list = "@" in self._parsed.text(node)
                yield from inner if inner or is_a_list else [Piece("", self._parsed.line(start))]
            case "heredoc_body":
                yield from self._interpolated(node, start, end)
            case "raw_string":
                yield from self._parsed.pieces(start + 1, end - 1) or [Piece("", self._parsed.line(start))]
            case "concatenation" | "command_name":
                yield from (piece for child in node.children for piece in self._pieces(child, quoted))
            case "array":
                yield from array_of(self.fields([one for one in node.named_children if one.type != "comment"]))
            case "simple_expansion" | "expansion":
                yield from self._variable(node, quoted)
            case "command_substitution":
                text = _output_of(self._substitute(node))
                yield Piece(text, self._parsed.line(start), splits=not quoted, borrowed=True)
            case _ if node.type in ("word", "number", "variable_name") or not node.is_named:
                yield from self._plain(start, end, quoted)
            case _:
                yield self._hole(node, splits=node.type == "brace_expression")

    def _plain(self, start: int, end: int, quoted: bool) -> list[Piece]:
        pieces = self._parsed.pieces(start, end)
        for at, piece in enumerate(pieces):
            if _SPECIAL.search(piece.text):
                text = piece.text if quoted else _PATTERN.sub(HOLE, piece.text)
                pieces[at] = replace(piece, text=_ESCAPED.sub(r"\1", text), splits=text == HOLE)
        return pieces

    def _interpolated(self, node: Node, start: int, end: int) -> Iterator[Piece]:
        for child in [*(one for one in node.named_children if one.type in _EXPANSIONS), None]:
            # The grammar counts the blanks before an expansion as part of it.
            stop = child.end_byte - len(self._parsed.text(child).lstrip().encode()) if child else end
            for piece in self._parsed.pieces(start, stop):
                yield replace(piece, text=_ESCAPED_IN_QUOTES.sub(r"\1", piece.text)) if "\\" in piece.text else piece
            if child:
                yield from self._pieces(child, quoted=True)
                start = child.end_byte

    def _variable(self, node: Node, quoted: bool) -> Iterator[Piece]:
        parts = node.children[1:-1] if node.type == "expansion" else node.children[1:]
        name, _, index = (self._parsed.text(parts[0]) if parts else "").removesuffix("]").partition("[")
        operator = parts[1].type if len(parts) > 1 else ""
        value = self._named(name, index, node)
        if operator in _DEFAULTS and not text_of(value or ()):
            value = [piece for part in parts[2:] for piece in self._pieces(part, quoted=True)] or None
            if "=" in operator and value:
                self._variables[name] = value
        elif operator and operator not in (*_DEFAULTS, ":?"):
            value = None
        is_a_list = name == "@" or (value is None and "@" in self._parsed.text(node)) or index == "@"
        yield from self._expanded(value, node, quoted, is_a_list)

    def _expanded(self, value: Value | None, node: Node, quoted: bool, is_a_list: bool) -> Iterator[Piece]:
        # An empty variable is often one that the reader is to fill in.
        if value is None or not (is_a_list or text_of(value)):
            yield self._hole(node, splits=is_a_list or not quoted)
            return
        for piece in value:
            if piece == NEXT_ITEM:
                yield piece if is_a_list or not quoted else Piece(" ", value[0].line, borrowed=True)
            else:
                spreads = is_a_list and piece.splits and piece.text == HOLE
                yield replace(piece, splits=spreads or not quoted, borrowed=True)

    def _named(self, name: str, index: str, node: Node) -> Value | None:
        if name in _OWN_NAMES:
            return [Piece(OWN_PATH, self._parsed.line(node.start_byte))]
        if name.isdecimal():
            items = list(fields_of(self._variables.get("@", ())))[: int(name[:4])]
            is_known = len(items) == int(name[:4]) and not any(piece.splits for item in items for piece in item)
            return items[-1] if items and is_known else None
        return self._variables.get("@" if name == "*" else name) if index in ("", "@", "*") else None

    def _hole(self, node: Node, splits: bool) -> Piece:
        return Piece(HOLE, self._parsed.line(node.start_byte), splits, borrowed=True)


def _output_of(command: Invocation | None) -> str:
    """What the commands print with which scripts find their own place, or a program's."""
    words = [word.text for word in command.words if word.text not in ("--", "-f", "-P")] if command else []
    match words:
        case ["dirname", path] if path.startswith((OWN_PATH, TOP)):
            return f"{path}/.."
        case ["realpath" | "readlink", path]:
            return path
        case ["pwd"] if command:
            return command.folder if command.folder.startswith((OWN_PATH, TOP)) else HOLE if command.folder else "."
        case ["basename", path, ".sh"] if path == OWN_PATH:
            return OWN_STEM
        case ["which", name] | ["command", "-v", name]:
            return f"{HOLE}/bin/{name}"
        case ["git", "rev-parse", "--show-toplevel"]:
            return TOP
    return HOLE
