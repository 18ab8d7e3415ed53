"""Which runs of lines differ between two texts, in time that grows with their length and no faster."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

# difflib is quadratic, so it gets a long text in pieces.
_LINES_PER_PIECE = 500
_MOST_LINES_MATCHED = 5000

Span = tuple[int, int, int, int]
"""The start and end of some old lines, and of the new ones that replace them, as indices."""


def differing(old: Sequence[str], new: Sequence[str]) -> Iterator[Span]:
    """The runs that differ, in order."""
    cuts = [(0, 0)]
    for pair in _common_lines(old, new) if len(old) > _MOST_LINES_MATCHED else ():
        if pair[0] - cuts[-1][0] >= _LINES_PER_PIECE:
            cuts.append(pair)
    for (start, new_start), (end, new_end) in pairwise([*cuts, (len(old), len(new))]):
        before, after = old[start:end], new[new_start:new_end]
        if len(before) <= _MOST_LINES_MATCHED:
            for kind, first, last, new_first, new_last in SequenceMatcher(None, before, after).get_opcodes():
                if kind != "equal":
                    yield start + first, start + last, new_start + new_first, new_start + new_last
        elif before != after:
            yield start, end, new_start, new_end


def _common_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Where the same line stands in each, for the lines that both have equally often and that were not moved."""
    places: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((old, new)):
        for index, line in enumerate(lines):
            places[line][side].append(index)
    paired = (zip(*both, strict=True) for line, both in places.items() if line and len(both[0]) == len(both[1]))
    return _longest_rising(sorted(pair for pairs in paired for pair in pairs))


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs whose second numbers rise, by patience sorting."""
    tops: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int]] = {}
    for pair in pairs:
        if pile := bisect_left(tops, pair[1], key=lambda top: top[1]):
            previous[pair] = tops[pile - 1]
        tops[pile : pile + 1] = [pair]
    chain = tops[-1:]
    while chain and chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return chain[::-1]
