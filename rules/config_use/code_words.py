"""Whether the tree's code says a word at all, which a search of its text can tell without parsing it."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from reviewer import Evidence, Tree, is_test

_OPPOSITES = [
    {"min", "max"},
    {"train", "val", "valid", "eval", "test"},
    {"input", "output"},
    {"in", "out"},
    {"start", "end"},
    {"low", "high"},
    {"src", "dst"},
    {"global", "local", "micro"},
    {"load", "save"},
    {"first", "last"},
    {"bos", "eos"},
]


class CodeWords:
    """Get one with `tree.shared(CodeWords)`. Tests do not count as code here."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.files = [path for path in tree.paths(".py") if not is_test(path)]
        self._holding: dict[str, list[str]] = {}

    def holding(self, word: str) -> list[str]:
        """The files in which the text occurs."""
        if word not in self._holding:
            self._holding[word] = self._tree.mentioning([word], self.files)
        return self._holding[word]

    def subscripting(self, keys: Collection[str]) -> list[str]:
        """The files in which one of the keys, in quotes, ends a subscript or a line."""
        pattern = re.compile(rf"""["'](?:{"|".join(map(re.escape, keys))})["'][^\S\n]*(?:\]|$)""", re.MULTILINE)
        sources = filter(None, map(self._tree.source, self.files if keys else ()))
        return [source.path for source in sources if pattern.search(source.text)]

    def find(self, word: str, pattern: str = r"\bWORD\b") -> Iterator[tuple[str, int]]:
        """The path and line of each match of a pattern, in which WORD stands for the word."""
        compiled = re.compile(pattern.replace("WORD", re.escape(word)))
        for path in self.holding(word):
            source = self._tree.source(path)
            lines = source.lines if source else []
            yield from (
                (path, number) for number, line in enumerate(lines, 1) if word in line and compiled.search(line)
            )

    def says(self, word: str, pattern: str = r"\bWORD\b") -> bool:
        """Whether any line of code matches."""
        return any(self.find(word, pattern))

    def field(self, name: str) -> Evidence | None:
        """Where a class declares a field of this name."""
        for path, line in self.find(name, r"^\s+WORD\s*:"):
            outline = self._tree.outline(path)
            for item in outline.definitions if outline else ():
                if item.kind == "variable" and item.line == line:
                    return Evidence(f"`{item.name}` is declared here", path, line)
        return None


def near_spelling(word: str, others: Iterable[str]) -> str | None:
    """The name that is most likely a respelling of this one, and not its counterpart, as `max_x` is of `min_x`."""
    close = get_close_matches(word, sorted(others), n=5, cutoff=0.75)
    return next((other for other in close if _may_respell(word, other)), None)


def _may_respell(word: str, other: str) -> bool:
    differing = set(word.split("_")) ^ set(other.split("_"))
    only_digits_differ = re.sub(r"\d", "", word) == re.sub(r"\d", "", other)
    return not only_digits_differ and not any(len(differing & family) > 1 for family in _OPPOSITES)
