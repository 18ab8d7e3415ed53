"""Evidence from spelling: a name that occurs nowhere else, beside an established one that is a typo away."""

import re
from collections.abc import Container, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import zip_longest
from string import ascii_lowercase

from reviewer.semantics.flow.names import words_of
from reviewer.semantics.words import WordIndex, Words
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES
from reviewer.tree import Tree

# Most JSON is data, and may be too large for a partial clone to hold.
_OTHER_TEXT = (
    *YAML_SUFFIXES,
    *MARKDOWN_SUFFIXES,
    *(".toml", "config.json", ".cfg", ".ini", ".gin", ".rst", ".jinja", ".j2", ".pyi", ".pyx", ".proto", ".cpp", ".cu"),
    *(".sh", ".bash", ".slurm", ".sbatch", ".sub", "Makefile", "Dockerfile"),
)
_SHORTEST_NAME = 4
_LEAST_LIKENESS = 0.8
_LETTERS = f"_{ascii_lowercase}"


class Vocabulary:
    """The words of a repository's code, configs, scripts and docs. Get one with `tree.shared(Vocabulary)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.spelt_nearly = cache(self._spelt_nearly)

    def places(self, word: str) -> Iterator[tuple[str, int]]:
        """The path and line of each occurrence, Python's first. The flag `--max-steps` is one of `max_steps`."""
        name, flag = re.escape(word), re.escape(f"--{word.replace('_', '-')}")
        # A search skips quickly only to plain text at the start of a pattern.
        patterns = re.compile(rf"{name}(?<!\w{name})(?!\w)"), re.compile(rf"{flag}(?![\w-])")
        parts = [part for part in word.split("_") if part] or [word]
        for words in map(self._tree.shared, (Words, _other_words)):
            for path in sorted(words.files_with(word) | words.files_with_all(parts)):
                if source := self._tree.source(path):
                    ends = {found.end() for pattern in patterns for found in pattern.finditer(source.text)}
                    yield from ((path, source.line_at(end - 1)) for end in sorted(ends))

    def lines_with(self, word: str) -> Iterator[tuple[str, str]]:
        """The path of each occurrence, and the text of its line."""
        for path, line in self.places(word):
            if source := self._tree.source(path):
                yield path, source.lines[line - 1]

    def occurs_elsewhere(self, word: str, path: str, lines: Container[int]) -> bool:
        """Whether a word stands anywhere but on these lines of this file."""
        return any(other != path or line not in lines for other, line in self.places(word))

    def meant_by(self, word: str, path: str, lines: Container[int], established: Iterable[str]) -> str | None:
        """The established name for which a word is a typo, if it stands on these lines and nowhere else."""
        near = near_spelling(word, established)
        return near if near and not self.occurs_elsewhere(word, path, lines) else None

    def is_in_one_file(self, word: str) -> bool:
        """Whether just one Python file has a word."""
        return len(self._tree.shared(Words).files_with(word)) == 1

    def shares_part(self, word: str, part: str) -> bool:
        """Whether another name in the code has one of a word's parts, as `MixtralConfig` has `mixtral`."""
        return any(part in other.lower() and other != word and part in words_of(other) for other in self._all)

    def _spelt_nearly(self, word: str) -> list[str]:
        """If just one Python file has a word: the other words of the code for which it may be a typo."""
        if not self.is_in_one_file(word):
            return []
        edits = one_edit_from(word, _LETTERS.upper() if word.isupper() else _LETTERS)
        return sorted(other for other in self._tree.shared(Words).among(edits) if is_typo_of(word, other))

    @cached_property
    def _all(self) -> list[str]:
        return list(self._tree.shared(Words))


def _other_words(tree: Tree) -> WordIndex:
    return WordIndex(tree, tree.paths(*_OTHER_TEXT))


def one_edit_from(word: str, letters: str) -> set[str]:
    """All that comes of dropping a letter, swapping two, or putting in one of some."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    gaps = [*cuts, *((start, rest[1:]) for start, rest in cuts)]
    swapped = {start + rest[:2][::-1] + rest[2:] for start, rest in cuts}
    return swapped.union(*(map(letter.join, gaps) for letter in ("", *letters)))


def near_spelling(word: str, established: Iterable[str]) -> str | None:
    """The first of some names, in the order of the alphabet, for which a word may be a typo."""
    return min((other for other in established if is_typo_of(word, other)), default=None)


def module_near(stem: str, tree: Tree) -> str | None:
    """The module or package, in the same folder, whose name is closest to that of a path with no suffix."""
    folder, _, name = stem.rpartition("/")
    prefix = f"{folder}/" if folder else ""
    inside = (path.removeprefix(prefix).partition("/")[0] for path in tree.paths(".py") if path.startswith(prefix))
    beside = sorted({one.removesuffix(".py") for one in inside} - {name, "__init__"})
    return next(iter(get_close_matches(name, beside, 1, _LEAST_LIKENESS)), None)


def is_typo_of(word: str, other: str) -> bool:
    """Whether one letter is dropped, added or replaced, or two are swapped.

    Names that differ so by design are not typos: `fc1` and `fc2`, `layer` and `layers`, `q_proj` and `k_proj`,
    `size` and `_size`.
    """
    if word == other or abs(len(word) - len(other)) > 1 or max(len(word), len(other)) < _SHORTEST_NAME:
        return False
    at = next(at for at, (ours, theirs) in enumerate(zip_longest(word, other)) if ours != theirs)
    if len(word) != len(other):
        shorter, longer = sorted((word, other), key=len)
        is_plural = longer[at] == "s" and longer[at + 1 : at + 2] in ("", "_") and longer[at - 1] != "s"
        is_by_design = is_plural or longer[at].isdigit() or word.strip("_") == other.strip("_")
        return longer[at + 1 :] == shorter[at:] and not is_by_design
    if word[at].isdigit() or other[at].isdigit():
        return False
    if word[at + 1 :] == other[at + 1 :]:
        return len(other[:at].rpartition("_")[2] + other[at:].partition("_")[0]) >= _SHORTEST_NAME
    return word[at : at + 2] == other[at : at + 2][::-1] and word[at + 2 :] == other[at + 2 :]
