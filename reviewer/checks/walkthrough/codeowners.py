"""Who owns a file, by GitHub's rules for CODEOWNERS."""

import posixpath
import re
from typing import NamedTuple

from reviewer.core.errors import ReviewerError, UnreadableError
from reviewer.repo.paths import matches
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import NEWLINE, Source

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
# Unlike in .gitignore, `!` and `[ ]` mean nothing.
_ESCAPE_OR_PLAIN_SIGN = re.compile(r"\\(.)|([!\[\]])")


class Ownership(NamedTuple):
    """One line. The pattern is as .gitignore would have it, and owners are without their `@`."""

    pattern: str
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
        Ownership(
            _ESCAPE_OR_PLAIN_SIGN.sub(r"\\\1\2", pattern),
            tuple(word.removeprefix("@") for word in words if "@" in word),
        )
        for pattern, *words in filter(None, lines)
    ]


def owners_of(path: str, codeowners: list[Ownership]) -> tuple[str, ...]:
    """The owners on the last line that matches."""
    return next((line.owners for line in reversed(codeowners) if _covers(line.pattern, path)), ())


def _covers(pattern: str, path: str) -> bool:
    """Unlike in .gitignore, `docs/*` stops at that folder. GitHub passes over a line that is not valid."""
    try:
        is_too_deep = pattern.endswith("/*") and matches((pattern,), posixpath.dirname(path))
        return not is_too_deep and matches((pattern,), path)
    except ReviewerError:
        return False
