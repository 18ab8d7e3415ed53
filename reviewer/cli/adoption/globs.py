"""CodeRabbit's globs as `.gitignore` patterns."""

import re

from reviewer.core.errors import ReviewerError
from reviewer.repo.paths import matches

_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_BEYOND_GITIGNORE = re.compile(r"[?*+@!]\(|\{[^{}]*\.\.[^{}]*\}|^[!#]|^$")
_MOST_PATTERNS = 200


def patterns_for(glob: str, folders: frozenset[str], narrowly: bool = False) -> list[str] | None:
    """None if there are no such patterns. Taken `narrowly`, a glob with no slash names only what is at the root."""
    pending = [glob.strip().removeprefix("./")]
    patterns: list[str] = []
    while pending and len(pending) + len(patterns) <= _MOST_PATTERNS:
        one = pending.pop()
        if choice := _CHOICE.search(one):
            pending += (one[: choice.start()] + part + one[choice.end() :] for part in reversed(choice[1].split(",")))
            continue
        if _BEYOND_GITIGNORE.search(one) or not _is_valid(one):
            return None
        # Where an allowlist names files, a pattern for their folder must name them too, or it would lose.
        if one.endswith("/") or _names_a_folder(one, folders):
            one = f"{one.rstrip('/')}/**"
        patterns.append(f"/{one}" if narrowly and "/" not in one else one)
    return None if pending else list(dict.fromkeys(patterns))


def _names_a_folder(pattern: str, folders: frozenset[str]) -> bool:
    if pattern.startswith("**/"):
        return any(f"/{folder}".endswith(pattern.removeprefix("**")) for folder in folders)
    return pattern.removeprefix("/") in folders


def _is_valid(pattern: str) -> bool:
    try:
        matches((pattern,), "any")
    except ReviewerError:
        return False
    return pattern.isprintable()
