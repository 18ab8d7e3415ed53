"""Source text as the page shows it: alone, or beside another version."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from reviewer.core.wording import printable, shortened

_LONGEST_LINE = 400
_CONTEXT_LINES = 2

Cell = tuple[int, str]
Row = tuple[Cell | None, Cell | None] | None
"""A numbered line of each side, or None where equal lines are left out."""


def visible(text: str) -> str:
    """Text with its control characters spelt out, so that none can reorder or hide what a reader sees."""
    return "\n".join(map(printable, text.split("\n")))


def clipped(text: str, most: int = _LONGEST_LINE) -> str:
    """Text short enough to show. A notebook or a minified file can hold megabytes in one line."""
    return shortened(text, most)


def side_by_side(left: Sequence[Cell], right: Sequence[Cell]) -> list[Row]:
    """The differences between two runs of numbered lines, with a little context."""
    rows: list[Row] = []
    matcher = SequenceMatcher(None, [text for _, text in left], [text for _, text in right])
    for hunk in matcher.get_grouped_opcodes(_CONTEXT_LINES):
        rows += [None] if rows else []
        for _, left_from, left_to, right_from, right_to in hunk:
            sides = left[left_from:left_to], right[right_from:right_to]
            one, other = ([(line, clipped(text)) for line, text in side] for side in sides)
            rows += zip_longest(one, other)
    return rows
