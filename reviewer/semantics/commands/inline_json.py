"""Arguments that are meant as JSON, and are not."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from reviewer.semantics.commands.command import Command
from reviewer.syntax.shell.words import Word

_STARTS = ('{"', '[{"')
_LONGEST = 20_000


class BadJson(NamedTuple):
    """One that `is_yaml` would still pass with a lenient reader."""

    word: Word
    reason: str
    is_yaml: bool


def bad_json_in(command: Command) -> Iterator[BadJson]:
    """A word with a part that is known only at run time is not judged."""
    for word in (*command.launcher, *command.arguments):
        text = word.text if word.text.startswith(("{", "[")) else word.text.partition("=")[2]
        if word.is_known and len(text) < _LONGEST and "".join(text.split()).startswith(_STARTS) and "${" not in text:
            try:
                json.loads(text)
            except json.JSONDecodeError as error:
                yield BadJson(word, f"{error.msg.removesuffix(' at')} at character {error.pos + 1}", _is_yaml(text))
            except (RecursionError, ValueError):
                continue


def _is_yaml(text: str) -> bool:
    try:
        yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return False
    return True
