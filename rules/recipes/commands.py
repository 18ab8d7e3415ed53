"""Shell commands that run a script, as pages, scripts and comments write them."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

_TOKEN = re.compile(r"""&&|\|\||[;|]|(?<![<>])&(?!>)|(?:"[^"]*"|'[^']*'|\$\((?:[^()]|\([^()]*\))*+\)|[^\s;|&])+""")
_PROMPT = re.compile(r"\s*(?:[$%>!]\s*(?=[a-z.])|- )?(?:(?:run|script|command|RUN|CMD):?\s+)?")
_LAUNCHER = re.compile(
    r"python[\d.]*|torchrun|uv|accelerate|deepspeed|srun|mpirun|sbatch|bash|sh|zsh|source|pytest|coverage|poetry|pixi"
)
_INSTALLER = re.compile(r"pip3?|docker|podman|conda|mamba")
_MODULE_LAUNCHERS = ("torch.distributed.run", "torch.distributed.launch", "pdb", "cProfile")
_OTHER_PROGRAM = re.compile(r"(?!(run|launch)$)[a-z][\w-]*")
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z\d_]*=")
_SCRIPT = re.compile(r"[^=\s]+\.(py|sh|sbatch|slurm|sub)")


class Word(Struct, frozen=True, array_like=True):
    """One word of a command, without its quotes."""

    text: str
    line: int


class Command(Struct, frozen=True, omit_defaults=True):
    """`program` is a script's path or, with `is_module`, what follows `-m`.

    There is none where a file is only handed to an installer, a linter or pytest, since the flags are then theirs.
    `folder` is where earlier `cd` commands led. `environment` holds the assignments in front.
    """

    program: Word | None
    arguments: tuple[Word, ...]
    environment: tuple[Word, ...] = ()
    is_module: bool = False
    folder: str = ""


def commands_in(text: str, first_line: int = 1) -> Iterator[Command]:
    """The commands in shell text. Anything else in it, such as prose or output, is passed over."""
    folder = ""
    for words in _simple_commands(text, first_line):
        if words[0].text in ("cd", "pushd") and len(words) > 1:
            folder = posixpath.normpath(posixpath.join(folder, words[1].text))
        elif command := _command(words, folder):
            yield command


def comments_of(text: str) -> str:
    """The whole-line comments of a script or config, without their marks and on their own lines."""
    lines = (line.lstrip() for line in text.split("\n"))
    return "\n".join(line.lstrip("#") if line.startswith("#") else "" for line in lines)


def _command(words: list[Word], folder: str) -> Command | None:
    start = next((index for index, word in enumerate(words) if not _ASSIGNMENT.match(word.text)), len(words))
    environment, rest = tuple(words[:start]), words[start:]
    first = rest[0].text if rest else ""
    if _INSTALLER.fullmatch(first) or [word.text for word in rest[:2]] == ["uv", "pip"]:
        return Command(None, tuple(rest), environment, folder=folder)
    if not (_LAUNCHER.fullmatch(first) or (first.startswith("./") and _SCRIPT.fullmatch(first))):
        return None
    launches = True
    for index, (before, word) in enumerate(pairwise([Word("", 0), *rest])):
        is_module = before.text == "-m"
        if _LAUNCHER.fullmatch(word.text):
            launches = word.text != "pytest"
        elif launches and ((is_module and word.text not in _MODULE_LAUNCHERS) or _SCRIPT.fullmatch(word.text)):
            return Command(word, tuple(rest[index + 1 :]), environment, is_module, folder)
        elif _OTHER_PROGRAM.fullmatch(word.text) and not before.text.startswith("-"):
            launches = False
    return Command(None, tuple(rest), environment, folder=folder)


def _simple_commands(text: str, first_line: int) -> Iterator[list[Word]]:
    words: list[Word] = []
    continued = False
    for number, line in enumerate(text.split("\n"), first_line):
        # People leave the backslashes out in comments, so a line that starts with a flag continues too.
        if not (continued or line.lstrip().startswith("--")):
            yield from filter(None, [words])
            words, line = [], _PROMPT.sub("", line, count=1)  # noqa: PLW2901
        continued = line.rstrip().endswith("\\")
        for token in _TOKEN.findall(line.rstrip().removesuffix("\\")):
            if token.startswith("#"):
                break
            if token in ("&&", "||", ";", "|", "&"):
                yield from filter(None, [words])
                words = []
            else:
                words.append(Word(re.sub("[\"'`]", "", token), number))
    yield from filter(None, [words])
