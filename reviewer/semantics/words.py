"""Which Python files hold a word, known without parsing them."""

import re
from functools import cache
from itertools import compress, repeat
from operator import contains

from reviewer.facts.fact import Fact
from reviewer.repo.roles import is_test
from reviewer.syntax.source import Source
from reviewer.tree import PYTHON, Tree

_SPACED = bytes(code if code > 127 or re.match(r"\w", chr(code)) else ord(" ") for code in range(256))


def words_in(text: str) -> frozenset[str]:
    """Every run of letters, digits and underscores."""
    # Splitting is several times faster than a search, which only the runs beyond ASCII need.
    runs = frozenset(text.encode(errors="replace").translate(_SPACED).decode().split())
    if text.isascii():
        return runs
    return frozenset(word for run in runs for word in ([run] if run.isascii() else re.findall(r"\w+", run)))


def _words(source: Source) -> frozenset[str]:
    return words_in(source.text)


WORDS: Fact[frozenset[str]] = Fact(_words, frozenset[str], python=False)


class Words:
    """Get one with `tree.shared(Words)`."""

    def __init__(self, tree: Tree) -> None:
        self.by_path = tree.readable_facts(WORDS, tree.paths(*PYTHON))
        self.files_with = cache(self._files_with)

    def _files_with(self, word: str) -> frozenset[str]:
        return frozenset(compress(self.by_path, map(contains, self.by_path.values(), repeat(word))))


def words_outside_tests(tree: Tree) -> dict[str, frozenset[str]]:
    """The words of each module that is not a test. Get them with `tree.shared(words_outside_tests)`."""
    by_path = tree.shared(Words).by_path
    return {path: words for path, words in by_path.items() if path.endswith(".py") and not is_test(path)}
