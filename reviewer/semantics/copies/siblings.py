"""Code that is nearly the same as what a repair was made in, and still has the old lines."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from reviewer.semantics.copies.drift import shared_start
from reviewer.semantics.copies.repairs import Repair, parameters_of
from reviewer.semantics.words import WordIndex, words_in
from reviewer.syntax.python.logical_lines import Line, Scope

_LEAST_LIKENESS = 0.8
_LEAST_LIKENESS_OF_COUNTERPARTS = 0.5
_SHORTEST_FUNCTION = 3
_FEWEST_TOKENS = 30
_SHORTEST_BLOCK = 6
_FEWEST_TOKENS_IN_A_BLOCK = 70


class Sibling(NamedTuple):
    """`scope.lines[start:end]` are the old lines. `shared` counts the statements that both places had.

    `likeness` is their share of the two functions, or 0 where only a part is alike: a block, or most of a method's
    counterpart in another class.
    """

    scope: Scope
    start: int
    end: int
    shared: int
    likeness: float

    @property
    def stale(self) -> list[Line]:
        """The old lines or, where lines are missing, the one that they should precede or follow."""
        lines = self.scope.lines
        return lines[self.start : self.end] or [lines[min(self.start, len(lines) - 1)]]


class Footprint:
    """The words of the code around a repair, by which most files are ruled out unread."""

    def __init__(self, repair: Repair) -> None:
        self._texts, self._start = repair.before.texts, repair.start
        self._method = _method_of(repair.before)
        self._words = [words_in(" ".join(text)) for text in self._texts]
        self._removed = frozenset[str]().union(*self._words[repair.start : repair.end])

    def files_in(self, words: WordIndex) -> list[str]:
        """The files that have the words to hold a sibling."""
        paths = words.files_with_all(self._removed)
        by_line = list(map(words.files_with_all, self._words)) if paths else []
        with_the_method = words.files_with(self._method[0]) if self._method else ()
        return [path for path in paths if self._fits([path in holding for holding in by_line], path in with_the_method)]

    def _fits(self, has_line: list[bool], has_the_method: bool) -> bool:
        held = [text if is_held else () for text, is_held in zip(self._texts, has_line, strict=True)]
        block = [*takewhile(bool, held[: self._start][::-1]), *takewhile(bool, held[self._start :])]
        shared = list(filter(None, held))
        in_both = len(held) + len(shared)
        return _is_a_block(block) or _are_alike(shared, in_both) or (has_the_method and _are_akin(shared, in_both))


def siblings(repair: Repair, scope: Scope) -> Iterator[Sibling]:
    """The places in a function to which the repair could be applied."""
    old, texts = repair.before.texts, scope.texts
    length = repair.end - repair.start
    for start in range(len(texts) - length + 1):
        if texts[start : start + length] != old[repair.start : repair.end]:
            continue
        above = shared_start(old[: repair.start][::-1], texts[:start][::-1])
        below = shared_start(old[repair.end :], texts[start + length :])
        is_anchored = [
            above > 0 or repair.start == start == 0,
            below > 0 or (repair.end, start + length) == (len(old), len(texts)),
        ]
        if not (any(is_anchored) if length else all(is_anchored)):
            continue
        shared, in_both = _shared(repair, texts, start), len(old) + len(texts)
        if _are_alike(shared, in_both):
            yield Sibling(scope, start, start + length, len(shared), 2 * len(shared) / in_both)
        elif _is_a_block(block := old[repair.start - above : repair.end + below]):
            yield Sibling(scope, start, start + length, len(block), 0)
        elif _are_counterparts(repair.before, scope) and _are_akin(shared, in_both):
            yield Sibling(scope, start, start + length, len(shared), 0)


def _method_of(scope: Scope) -> tuple[str, ...]:
    """A method's name and parameters. Nothing, for a function."""
    owner, _, name = scope.symbol.rpartition(".")
    return (name, *parameters_of(scope)) if owner else ()


def _are_counterparts(one: Scope, other: Scope) -> bool:
    """Whether two classes offer one operation. Each works on its own attributes, so fewer of the lines are equal."""
    return one.symbol != other.symbol and _method_of(one) == _method_of(other) != ()


def _shared(repair: Repair, texts: list[tuple[str, ...]], start: int) -> list[tuple[str, ...]]:
    """The statements that two functions share when lined up at the repair."""
    old, end = repair.before.texts, start + repair.end - repair.start
    shared = old[repair.start : repair.end]
    for ours, theirs in ((old[: repair.start], texts[:start]), (old[repair.end :], texts[end:])):
        blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        shared += [text for block in blocks for text in ours[block.a : block.a + block.size]]
    return shared


def _are_alike(shared: list[tuple[str, ...]], lines_in_both: int) -> bool:
    is_substantial = len(shared) >= _SHORTEST_FUNCTION and sum(map(len, shared)) >= _FEWEST_TOKENS
    return is_substantial and 2 * len(shared) >= _LEAST_LIKENESS * lines_in_both


def _are_akin(shared: list[tuple[str, ...]], lines_in_both: int) -> bool:
    return _is_a_block(shared) and 2 * len(shared) >= _LEAST_LIKENESS_OF_COUNTERPARTS * lines_in_both


def _is_a_block(shared: list[tuple[str, ...]]) -> bool:
    return len(shared) >= _SHORTEST_BLOCK and sum(map(len, shared)) >= _FEWEST_TOKENS_IN_A_BLOCK
