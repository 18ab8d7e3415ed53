"""The settings that a command's arguments give, read with no knowledge of its program."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.syntax.shell.words import Word
from reviewer.syntax.yaml_nodes import Keys

_OVERRIDE = re.compile(r"(--|\+\+|\+|~|)([A-Za-z_][\w./@-]*)(?:=(.*))?", re.DOTALL)
_NUMBER = re.compile(r"-[\d.]")


class Override(NamedTuple):
    """`name` is as written, less its `prefix`: a flag's `--`, or Hydra's `+`, `++` or `~`. A switch has no `value`."""

    prefix: str
    name: str
    value: Word | None
    word: Word
    follows_a_flag: bool = False

    @property
    def keys(self) -> Keys:
        """The sections and the key, as code spells them."""
        return tuple(self.name.replace("-", "_").split("."))

    @property
    def written(self) -> str:
        """The flag or key as it stands in the command."""
        return self.prefix + self.name


def overrides_in(words: Sequence[Word]) -> Iterator[Override]:
    """Each long flag with the word that follows it, and each `key=value` that is no flag's value."""
    is_a_value = False
    for at, word in enumerate(words):
        found = _OVERRIDE.fullmatch(word.text)
        if found and found[3] is not None and (found[1] or not is_a_value or "." in found[2]):
            yield Override(found[1], found[2], replace(word, text=found[3]), word, is_a_value and not found[1])
        elif found and found[3] is None and found[1] in ("--", "~"):
            following = words[at + 1] if at + 1 < len(words) and not is_a_flag(words[at + 1]) else None
            yield Override(found[1], found[2], following if found[1] == "--" else None, word)
        is_a_value = is_a_flag(word) and "=" not in word.text


def is_a_flag(word: Word) -> bool:
    """Whether parsers take a word for an option. A negative number is none, nor is a word with a blank in it."""
    name = word.text.partition("=")[0]
    return len(name) > 1 and name[0] == "-" and " " not in name and not _NUMBER.match(name)
