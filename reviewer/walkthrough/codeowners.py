"""Who owns a file, by GitHub's rules for CODEOWNERS."""

import re
from typing import NamedTuple

from reviewer.errors import UnreadableError
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import NEWLINE, Source

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Ownership(NamedTuple):
    """One line. Owners are without their `@`."""

    pattern: re.Pattern[str]
    owners: tuple[str, ...]


def read_codeowners(snapshot: Snapshot) -> list[Ownership]:
    """The lines of the first CODEOWNERS file that GitHub would find."""
    path = next((path for path in _PLACES if path in snapshot), "")
    try:
        text = Source(snapshot.read(path)).text
    except UnreadableError:
        return []
    lines = (re.findall(r"(?:\\.|\S)+", re.sub(r"(^|\s)#.*", "", line)) for line in NEWLINE.split(text))
    return [
        Ownership(_compiled(words[0]), tuple(word.removeprefix("@") for word in words[1:] if "@" in word))
        for words in lines
        if words
    ]


def owners_of(path: str, codeowners: list[Ownership]) -> tuple[str, ...]:
    """The owners on the last line that matches."""
    return next((line.owners for line in reversed(codeowners) if line.pattern.fullmatch(path)), ())


def _compiled(pattern: str) -> re.Pattern[str]:
    """Unlike in .gitignore, `docs/*` stops at that folder, and `!` and `[ ]` mean nothing."""
    anywhere = "" if "/" in pattern.rstrip("/") else _WILDCARDS["**/"]
    parts = re.findall(r"\*\*/|\*\*|\\.|.", pattern.strip("/"))
    body = "".join(_WILDCARDS.get(part) or re.escape(part[-1]) for part in parts)
    below = "/.*" if pattern.endswith("/") else "" if pattern.endswith("/*") else "(?:/.*)?"
    return re.compile(anywhere + body + below, re.DOTALL)
