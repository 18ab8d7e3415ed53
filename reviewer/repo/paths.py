"""Whether a pattern or a folder takes in a path."""

import re
from functools import cache

from pathspec import GitIgnoreSpec

from reviewer.core.errors import ReviewerError


def matches(patterns: tuple[str, ...], path: str) -> bool:
    """Whether patterns, written as in `.gitignore`, name a file or a folder around it."""
    return bool(patterns) and _compiled(patterns).match_file(path)


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it. The root is the empty string."""
    return not folder or path == folder or path.startswith(f"{folder}/")


@cache
def _compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error):
        raise ReviewerError(
            f"settings: one of {list(patterns)} is not a valid pattern; write it as in .gitignore"
        ) from None


def literal_pattern(path: str) -> str:
    """A path with the characters that are special in a pattern escaped."""
    return re.sub(r"[\\*?\[]|^[!#]| $", lambda special: f"\\{special[0]}", path)
