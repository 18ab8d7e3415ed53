"""A command's arguments, read as the parser of its program would read them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.semantics.commands.flags import Gap, option_for
from reviewer.semantics.commands.overrides import is_a_flag
from reviewer.semantics.libraries import launchers, loaders
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.judging import judge
from reviewer.semantics.schemas.schema import Load, Option, Schema
from reviewer.syntax.shell.words import Word

_FLAG = re.compile(r"--?[a-zA-Z][\w.-]*\+?")


class Refusal(NamedTuple):
    """`reason` completes a sentence that starts with `flag`. It is about a `value`, if there is one."""

    word: Word
    flag: str
    option: Option
    reason: str
    value: Word | None = None
    near: str | None = None


class Reading:
    """The words that a parser has `taken`, the flags that it has `gaps` for, and its `refusals` of the rest."""

    def __init__(self, words: Sequence[Word], load: Load, schemas: Schemas) -> None:
        self.load = load
        self.taken: dict[Word, Option] = {}
        self.gaps: dict[Word, Gap] = {}
        self.refusals: list[Refusal] = []
        self._words = words
        self._schemas = schemas
        self._chain = [load.schema]
        self._is_whole = not any(word.spreads for word in words)
        at = 0
        while at < len(words) and words[at].text != "--":
            at = self._flag(at) if is_a_flag(words[at]) else self._operand(at)
        self._is_whole &= at == len(words)

    @property
    def schema(self) -> Schema:
        """That of the subcommand, if one is given."""
        return self._chain[-1]

    def left_out(self) -> Iterator[Option]:
        """The required flags that are surely not given."""
        given = list(self.taken.values())
        is_declared = self.load.loader.flags == "declared" and not (self.gaps or self.schema.opening)
        if self._is_whole and is_declared and all(one.name not in ("help", "version") for one in given):
            required = (one for one in self.schema.options.values() if one.required and one.flags)
            yield from (one for one in required if one not in given and one.name not in launchers.ADDED_FLAGS)

    def _operand(self, at: int) -> int:
        text, positionals = self._words[at].text, [one for one in self.schema.options.values() if one.positional]
        if text in self.schema.commands:
            self._chain.append(self.schema.commands[text])
        elif self.schema.commands or any(one.takes == "..." for one in positionals):
            return len(self._words) + 1
        return at + 1

    def _flag(self, at: int) -> int:
        word = self._words[at]
        flag, equals, attached = word.text.partition("=")
        answers = [option_for(flag, one, self.load.loader, self._schemas) for one in reversed(self._chain)]
        found = next((one for one in answers if not isinstance(one, Gap)), answers[0])
        if isinstance(found, Gap) and _FLAG.fullmatch(flag):
            self.gaps[word] = found
        if not isinstance(found, Option):
            self._is_whole = False
            return at + 1 + (not equals and len(self._values_after(at, 1)))
        self.taken[word] = found
        if found.takes == "...":
            return len(self._words) + 1
        count = found.takes if isinstance(found.takes, int) else 1 if found.takes == "?" else len(self._words)
        values = [replace(word, text=attached)] if equals else self._values_after(at, count)
        self.refusals += self._judged(word, found, values)
        if self.load.loader.flags == "declared" and not equals:
            self.refusals += self._miscounted(at, found, len(values))
        return at + 1 + (0 if equals else len(values))

    def _values_after(self, at: int, most: int) -> list[Word]:
        """click takes the next word for a value whatever it looks like."""
        is_greedy = self.load.loader in (loaders.CLICK, loaders.TYPER) and most < len(self._words)
        values = []
        for word in self._words[at + 1 : at + 1 + most]:
            if (is_a_flag(word) and not is_greedy) or word.text in self.schema.commands:
                break
            values.append(word)
        return values

    def _judged(self, word: Word, option: Option, values: Sequence[Word]) -> Iterator[Refusal]:
        flag, loader = word.text.partition("=")[0], self.load.loader
        is_a_switch = any(shape.kind == "bool" for shape in option.shapes)
        if option.takes == 0 and values and flag.startswith("--"):
            yield Refusal(word, flag, option, "takes no value")
        # The word after an unknown number of others may be another option's.
        for value in values if option.takes and not (is_a_switch and "=" not in word.text) else ():
            if not value.is_known:
                break
            if (verdict := judge(value.text, option, loader)).outcome == "refused":
                yield Refusal(word, flag, option, verdict.reason, value, verdict.near)

    def _miscounted(self, at: int, option: Option, count: int) -> Iterator[Refusal]:
        word, following = self._words[at], self._words[at + 1 : at + 2]
        takes_operands = self.schema.commands or any(one.positional for one in self.schema.options.values())
        is_closed = not (takes_operands or self.schema.opening or self.load.leaves_unknown)
        is_in_doubt = any(not one.is_known or one.conditional or one.text in self.schema.commands for one in following)
        if is_in_doubt:
            return
        if not count and option.takes not in (0, "?", "*"):
            yield Refusal(word, word.text, option, "needs a value")
        elif option.takes == 0 and is_closed and following and not following[0].text.startswith("-"):
            yield Refusal(word, word.text, option, "takes no value")
