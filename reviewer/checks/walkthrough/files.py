"""The changed files, each with its size and the part that it plays."""

import re
from typing import Literal, NamedTuple

from reviewer.core.errors import UnreadableError
from reviewer.repo.diff import FileDiff
from reviewer.repo.roles import is_test, is_written_by_a_tool
from reviewer.tree import Change, Tree

Kind = Literal["source", "test", "config", "docs", "dependencies", "ci", "generated", "other"]

_KINDS_BY_NAME: dict[Kind, str] = {
    "ci": r"^(\.github/(workflows|actions)|\.circleci|\.?ci)/|(^|/)(\.gitlab-ci\.yml|\.pre-commit-config\.ya?ml)$",
    "dependencies": r"(^|/)((requirements|constraints)/?[^/]*\.(txt|in)|environment\.ya?ml|setup\.py)$",
    "docs": r"\.(md|mdx|rst|ipynb)$|^docs?/",
    "source": r"\.(pyi?|pyx|sh|c|cc|cpp|h|hpp|cu|cuh|rs|go|js|ts)$",
    "config": r"\.(ya?ml|toml|cfg|ini|gin)$|config[^/]*\.json$",
}


class ChangedFile(NamedTuple):
    """`path` is the one at head, or at base for a deleted file. `is_repeat` marks a second copy of the same edit."""

    path: str
    kind: Kind
    added: int
    removed: int
    is_repeat: bool
    diff: FileDiff

    @property
    def lines_to_read(self) -> int:
        """The changed lines that a person has to look at."""
        return 0 if self.is_repeat or self.kind == "generated" or not self.diff.path else self.added + self.removed


def kind_of(path: str) -> Kind:
    """The part that a file plays, going by its name."""
    if is_written_by_a_tool(path):
        return "generated"
    kind: Kind = next((kind for kind, pattern in _KINDS_BY_NAME.items() if re.search(pattern, path)), "other")
    return "test" if is_test(path) and kind in ("source", "config", "other") else kind


def changed_files(change: Change) -> list[ChangedFile]:
    """Every changed file, in order of path."""
    files = []
    seen = set()
    for diff in change.files:
        path = diff.path or diff.old_path or ""
        contents = _contents(change.base, diff.old_path), _contents(change.head, diff.path)
        added, removed = sum(len(hunk.added) for hunk in diff.hunks), sum(len(hunk.removed) for hunk in diff.hunks)
        files.append(ChangedFile(path, kind_of(path), added, removed, contents in seen, diff))
        seen.add(contents)
    return files


def _contents(tree: Tree, path: str | None) -> str | None:
    try:
        return path and tree.snapshot.blob(path)
    except UnreadableError:
        return path
