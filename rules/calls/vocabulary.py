"""The words in each Python file, for telling without a parse which files can concern each other."""

import re

from reviewer import Fact, Tree, is_test
from reviewer.syntax.source import Source


def words_in(text: str) -> frozenset[str]:
    """Every run of letters, digits and underscores."""
    return frozenset(re.findall(r"\w+", text))


def _words(source: Source) -> frozenset[str]:
    return words_in(source.text)


_WORDS: Fact[frozenset[str]] = Fact(_words, frozenset[str], python=False)


def vocabulary(tree: Tree) -> dict[str, frozenset[str]]:
    """The words of every module that is not a test. Get it with `tree.shared(vocabulary)`."""
    return tree.readable_facts(_WORDS, [path for path in tree.paths(".py") if not is_test(path)])
