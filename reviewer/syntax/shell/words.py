"""The words of a command, and the pieces of text of which they are made."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

# No source holds these, so they can stand in text for what is not known from the file's bytes.
HOLE = "\0"
OWN_PATH = "\1"
OWN_STEM = "\2"
TOP = "\3"

_BLANKS = re.compile(r"([ \t\n]+)")


class Word(Struct, frozen=True, array_like=True, omit_defaults=True):
    """One word as the program gets it, with a `HOLE` for what is known only at run time.

    `line` is where it is written, which may be in a variable. One that `spreads` stands for any number of words,
    and one that is `conditional` is passed on some runs only. A `borrowed` one has text from a variable.
    """

    text: str
    line: int
    spreads: bool = False
    conditional: bool = False
    borrowed: bool = False

    @property
    def is_known(self) -> bool:
        """Whether all its text is known."""
        return HOLE not in self.text


class Break(Struct, frozen=True):
    """The command that stops at `line` was meant to go on with `lost`, which stands on `lost_line`."""

    kind: Literal["missing", "doubled", "space", "comment", "blank", "glued"]
    line: int
    lost_line: int
    lost: str


class Invocation(Struct, frozen=True):
    """A simple command. `folder` is where `cd` led, and `environment` holds the assignments in front."""

    words: tuple[Word, ...]
    environment: tuple[Word, ...] = ()
    folder: str = ""
    breaks: tuple[Break, ...] = ()


class Piece(Struct, frozen=True, gc=False):
    """Text from one line. It `splits` at blanks if it came from an unquoted variable, and is `borrowed` from any."""

    text: str
    line: int
    splits: bool = False
    borrowed: bool = False
    conditional: bool = False


Value = Sequence[Piece]
NEXT_ITEM = Piece(" ", 0)
"""Stands between the items of an array."""


def text_of(value: Value) -> str:
    """A value as one string."""
    return "".join([piece.text for piece in value])


def fields_of(value: Value) -> Iterator[list[Piece]]:
    """The words into which the shell splits a value."""
    field: list[Piece] = []
    for piece in value:
        if not (piece.splits or piece == NEXT_ITEM):
            field.append(piece)
            continue
        for index, part in enumerate(_BLANKS.split(piece.text)):
            if index % 2 and field:
                yield field
                field = []
            elif part and not index % 2:
                field.append(replace(piece, text=part))
    yield from filter(None, [field])


def word_of(field: Value) -> Word:
    """A word stands where its own text does or, if it has none, where that of its variables does."""
    if len(field) == 1:
        (only,) = field
        return Word(only.text, only.line, only.splits and not only.text.strip(HOLE), only.conditional, only.borrowed)
    first = min(field, key=lambda piece: (not piece.text.strip(HOLE), piece.borrowed))
    text = text_of(field)
    spreads = not text.strip(HOLE) and any(piece.splits for piece in field)
    return Word(text, first.line, spreads, any(one.conditional for one in field), any(one.borrowed for one in field))


def array_of(items: Iterable[Value]) -> list[Piece]:
    """The value that holds some items."""
    return [piece for item in items for piece in (NEXT_ITEM, *item)][1:]


def either_of(values: Sequence[Value]) -> Value:
    """A value that is one of several: what they start with, and then each one's own words, between holes."""
    if all(value == values[0] for value in values):
        return values[0]
    columns = enumerate(zip(*values, strict=False))
    shared = next(
        (at for at, column in columns if len({(one.text, one.line) for one in column}) > 1), min(map(len, values))
    )
    rests = [value[shared:] for value in values if value[shared:]]
    if not rests:
        return values[0]
    hole = Piece(HOLE, rests[0][-1].line, splits=True)
    merged = [*values[0][:shared], *[NEXT_ITEM] * all(rest[0].text[:1].isspace() for rest in rests), hole]
    for rest in rests:
        own = (piece if piece == NEXT_ITEM else replace(piece, conditional=True) for piece in rest)
        merged += [NEXT_ITEM, *own, NEXT_ITEM, hole]
    return merged
