"""A command, with its launchers taken off."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from reviewer.semantics.libraries import launchers
from reviewer.semantics.libraries.launchers import Launcher
from reviewer.syntax.shell.blocks import Setting
from reviewer.syntax.shell.words import Break, Invocation, Word

SHELL_SUFFIXES = (".sh", ".bash", ".sbatch", ".slurm", ".sub")

Kind = Literal["file", "module", "name"]

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SEPARATORS = ("&&", ";", "||", "|")
_MOST_LAUNCHERS = 12


class Command(Struct, frozen=True, omit_defaults=True):
    """`program` is a file's path, a module, or a name to be found on the PATH, as `kind` says.

    `launcher` holds the words before it. If the first is not known, the program is only `assumed` to be run.
    `folder` is where earlier `cd` commands led, and `environment` holds the assignments in front.
    """

    program: Word
    kind: Kind
    arguments: tuple[Word, ...]
    setting: Setting
    launcher: tuple[Word, ...] = ()
    environment: tuple[Word, ...] = ()
    folder: str = ""
    breaks: tuple[Break, ...] = ()
    assumed: bool = False
    path: str = ""

    @property
    def line(self) -> int:
        """The line on which its program is named."""
        return self.program.line


def commands_of(invocation: Invocation, setting: Setting) -> Iterator[Command]:
    """The command that a line of shell comes down to, and those that it is handed after `--` to run elsewhere."""
    command = _unwrapped(invocation.words, setting)
    own = tuple(takewhile(lambda word: word.text != "--", command.arguments))
    runs = groupby(command.arguments[len(own) + 1 :], lambda word: word.text in _SEPARATORS)
    handed = [_unwrapped(tuple(words), setting) for is_separator, words in runs if not is_separator]
    handed = [one for one in handed if one.launcher and not one.assumed]
    if command.program.text not in launchers.SHELL_TOOLS or invocation.breaks:
        yield replace(
            command,
            arguments=(*own, Word("--", command.line)) if handed else command.arguments,
            environment=(*invocation.environment, *command.environment),
            folder=invocation.folder,
            breaks=invocation.breaks,
        )
        yield from (replace(one, folder=invocation.folder) for one in handed)


def _unwrapped(words: tuple[Word, ...], setting: Setting) -> Command:
    at, is_module = 0, False
    is_assumed = not words[0].is_known and not _is_a_program(words[0]) and _launcher_at(words, 0) is None
    for _ in range(_MOST_LAUNCHERS):
        found = _launcher_at(words, at)
        if is_module:
            found = (module, 1) if (module := launchers.LAUNCHING_MODULES.get(words[at].text)) else found
        elif is_assumed and not at:
            found = (launchers.PYTHON._replace(ends=()), 1)
        if not (found and (inner := _program_after(words, at + found[1], found[0]))):
            break
        at, is_module = inner
    kind: Kind = "module" if is_module else "file" if _is_file(words[at]) else "name"
    environment = tuple(word for word in words[:at] if _ASSIGNMENT.match(word.text))
    is_assumed = is_assumed and not any(_launcher_at(words, index) for index in range(at))
    return Command(words[at], kind, words[at + 1 :], setting, words[:at], environment, assumed=is_assumed)


def _launcher_at(words: Sequence[Word], at: int) -> tuple[Launcher, int] | None:
    """A launcher whose name starts here, and how many words the name has."""
    first = posixpath.basename(words[at].text)
    name = ["python" if launchers.VERSIONED_PYTHON.fullmatch(first) else first]
    name += [word.text for word in words[at + 1 : at + launchers.LONGEST_NAME]]
    found = ((launchers.LAUNCHERS.get(tuple(name[:length])), length) for length in range(len(name), 0, -1))
    return next(((launcher, length) for launcher, length in found if launcher), None)


def _program_after(words: Sequence[Word], start: int, launcher: Launcher) -> tuple[int, bool] | None:
    """Where a launcher's own words end, and whether what follows is a module."""
    operands, is_module, may_be_a_value = launcher.operands, False, False
    for at in range(start, len(words)):
        word, text = words[at], words[at].text
        if text in launcher.ends:
            return None
        if text.startswith("-"):
            is_module |= text in launcher.module_flags
            may_be_a_value = not ("=" in text or text in (*launcher.module_flags, "--") or text in launcher.switches)
            continue
        if _is_a_program(word) or _launcher_at(words, at) or (is_module and not may_be_a_value):
            return at, is_module and not _is_file(word)
        if not (may_be_a_value or word.spreads or _ASSIGNMENT.match(text)):
            if not operands:
                return None if launcher.runs_python and word.is_known and "/" not in text else (at, False)
            operands -= 1
        may_be_a_value = False
        if word.spreads and launcher == launchers.PYTHON:
            return at, False
    return None


def _is_file(word: Word) -> bool:
    return word.text.endswith((".py", *SHELL_SUFFIXES)) and "=" not in word.text and " " not in word.text


def _is_a_program(word: Word) -> bool:
    return _is_file(word) or (posixpath.dirname(word.text).endswith("/bin") and "=" not in word.text)
