"""Which files hold a word, known without parsing them."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain

from reviewer.facts.fact import Fact
from reviewer.syntax.source import Source
from reviewer.tree import PYTHON, Tree

_SPACED = bytes(code if code > 127 or re.match(r"\w", chr(code)) else ord(" ") for code in range(256))
# Most of a notebook's bytes are pictures, whose letters would pass for words.
_PICTURE = re.compile(r'"image/(?:png|jpeg|gif)": ?"[^"]{1000}[^"]*"')
_FUNCTION = re.compile(r"def (\w+)")
# Before a word in the index, this stands for a `def` of it.
_DEFINED = "("
_FILES_KEPT = 64
_NONE: frozenset[str] = frozenset()


def words_in(text: str) -> frozenset[str]:
    """Every run of letters, digits and underscores."""
    # Splitting is several times faster than a search, which only the runs beyond ASCII need.
    runs = frozenset(text.encode(errors="replace").translate(_SPACED).decode().split())
    if text.isascii():
        return runs
    return frozenset(word for run in runs for word in ([run] if run.isascii() else re.findall(r"\w+", run)))


def _listed(source: Source) -> str:
    """One string takes a tenth of the memory of a set."""
    text = _PICTURE.sub(" ", source.text)
    return " ".join([*words_in(text), *{_DEFINED + name for name in _FUNCTION.findall(text)}])


LISTED: Fact[str] = Fact(_listed, str, python=False)


class _Holders:
    """The lists that have each word. One serves all the trees of a run, which have most of their files in common."""

    def __init__(self) -> None:
        self.by_word: defaultdict[str, list[int]] = defaultdict(list)
        self._numbers: dict[str, int] = {}
        self._adding = threading.Lock()

    def add(self, listed: str) -> int:
        """The number by which a list of words goes."""
        with self._adding:
            if (number := self._numbers.get(listed)) is None:
                number = self._numbers[listed] = len(self._numbers)
                for holders in map(self.by_word.__getitem__, listed.split()):
                    holders.append(number)
            return number


class WordIndex:
    """The words of some of a tree's files. `paths` are those that can be read."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self._listed = tree.readable_facts(LISTED, paths)
        self.paths = list(self._listed)
        holders = tree.analyser.shared(_Holders)
        self._by_word = holders.by_word
        self._paths: dict[int, list[str]] = {}
        for path, listed in self._listed.items():
            self._paths.setdefault(holders.add(listed), []).append(path)
        self.files_with = cache(self._files_with)
        self.of = lru_cache(_FILES_KEPT)(self._of)

    def __contains__(self, word: str) -> bool:
        """Whether any of the files has a word."""
        return not self._paths.keys().isdisjoint(self._by_word.get(word, ()))

    def __iter__(self) -> Iterator[str]:
        """Each word once, in no set order."""
        return (word for word in list(self._by_word) if word[0] != _DEFINED and word in self)

    def among(self, words: Iterable[str]) -> set[str]:
        """Those words that any of the files has."""
        return set(filter(self.__contains__, filter(self._by_word.__contains__, words)))

    def files_defining(self, name: str) -> frozenset[str]:
        """The files whose text has `def` and then this name."""
        return self.files_with(_DEFINED + name)

    def files_with_all(self, words: Iterable[str]) -> frozenset[str]:
        """The files that have every one of some words."""
        holding = sorted(map(self.files_with, words), key=len)
        return holding[0].intersection(*holding[1:]) if holding else frozenset(self.paths)

    def files_with_any(self, words: Iterable[str]) -> frozenset[str]:
        """The files that have one of some words."""
        return _NONE.union(*map(self.files_with, words))

    def files_with_some(self, words: Iterable[str], fewest: int) -> list[str]:
        """The files that have at least so many of some distinct words."""
        counts = Counter(chain.from_iterable(map(self.files_with, words)))
        return [path for path, count in counts.items() if count >= fewest] if fewest > 0 else self.paths

    def _files_with(self, word: str) -> frozenset[str]:
        paths = filter(None, map(self._paths.get, self._by_word.get(word, ())))
        return frozenset(chain.from_iterable(paths)) or _NONE

    def _of(self, path: str) -> frozenset[str]:
        return frozenset(self._listed.get(path, "").partition(_DEFINED)[0].split())


class Words(WordIndex):
    """Those of the Python files. Get one with `tree.shared(Words)`."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree, tree.paths(*PYTHON))
