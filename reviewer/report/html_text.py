"""Source text as the page shows it: alone, or beside another version."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from reviewer.report.wording import printable

_LONGEST_LINE = 400
_CONTEXT_LINES = 2

Cell = tuple[int, str]
Row = tuple[Cell | None, Cell | None] | None
"""A numbered line of each side, or None where equal lines are left out."""


def visible(text: str) -> str:
    """Text with its control characters spelt out, so that none can reorder or hide what a reader sees."""
    return "\n".join(map(printable, text.split("\n")))


def clipped(line: str) -> str:
    """A line short enough to show. A notebook or a minified file can hold megabytes in one."""
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def side_by_side(left: Sequence[str], right: Sequence[str], left_start: int = 1, right_start: int = 1) -> list[Row]:
    """The differences between two runs of lines, with a little context."""
    rows: list[Row] = []
    for hunk in SequenceMatcher(None, left, right).get_grouped_opcodes(_CONTEXT_LINES):
        rows += [None] if rows else []
        for _, left_from, left_to, right_from, right_to in hunk:
            rows += zip_longest(
                enumerate(map(clipped, left[left_from:left_to]), left_start + left_from),
                enumerate(map(clipped, right[right_from:right_to]), right_start + right_from),
            )
    return rows
