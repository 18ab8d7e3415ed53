"""Files that may exist in a working copy without being in the tree."""

import posixpath

from reviewer.core.errors import ReviewerError
from reviewer.repo.paths import matches
from reviewer.repo.snapshot import parents
from reviewer.tree import Tree


def is_untracked(path: str, tree: Tree, by_pattern_with: str = "") -> bool:
    """Whether a path lies in a submodule or behind a link, or git ignores it by a pattern that holds some text."""
    for folder in parents(path):
        source = tree.source(posixpath.join(folder, ".gitignore"))
        patterns = [line for line in source.lines if by_pattern_with in line] if source else []
        if folder in tree.snapshot.entries or _ignores(patterns, path.removeprefix(folder).lstrip("/")):
            return True
    return False


def _ignores(lines: list[str], path: str) -> bool:
    try:
        return matches(tuple(lines), path) or matches(tuple(lines), f"{path}/")
    except ReviewerError:
        # Git passes over a malformed pattern, where we would refuse the whole list.
        return len(lines) > 1 and any(_ignores([line], path) for line in lines)
