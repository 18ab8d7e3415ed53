"""The files and lines in which two snapshots differ."""

import os
import posixpath
import re
import tempfile
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reviewer.core.errors import UnreadableError
from reviewer.repo.git import Git, GitError, without_git_variables
from reviewer.repo.snapshot import Snapshot
from reviewer.syntax.source import Source

_HEADER = re.compile(rb"^diff --git a/\w+/(\d+) b/\w+/(\d+)$|^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Hunk(NamedTuple):
    """Lines at base and the lines that replace them at head. An empty range starts at the line that follows."""

    removed: range
    added: range


class FileDiff(NamedTuple):
    """One changed file. An added file has no `old_path`, a deleted one no `path`, a binary one no hunks."""

    old_path: str | None
    path: str | None
    hunks: tuple[Hunk, ...] = ()

    def adds(self, line: int, end_line: int) -> bool:
        """Whether the change wrote any of these lines at head."""
        return any(hunk.added and hunk.added.start <= end_line and line < hunk.added.stop for hunk in self.hunks)

    def first_edit(self, line: int, end_line: int) -> int | None:
        """The first of these lines at head that the change wrote, or above which it removed others."""
        edits = (hunk.added for hunk in self.hunks if hunk.added.start <= end_line and line < hunk.added.stop)
        return next((max(added.start, line) for added in edits), None)

    def touches(self, line: int, end_line: int) -> bool:
        """Whether the change wrote any of these lines, or deleted lines between them."""
        return self.first_edit(line, end_line) is not None


class Difference:
    """Two snapshots compared. It reads the same from either side."""

    def __init__(self, base: Snapshot, head: Snapshot) -> None:
        self._base, self._head = base, head
        self.files = compare(base, head)
        self.paths = frozenset(path for diff in self.files for path in (diff.old_path, diff.path) if path)
        self.words = cache(self._words)

    def _words(self, suffixes: tuple[str, ...]) -> frozenset[str]:
        """The words on the lines that were removed from or added to files with these endings."""
        words: set[str] = set()
        for old_path, path, hunks in self.files:
            removed, added = (hunk.removed for hunk in hunks), (hunk.added for hunk in hunks)
            for snapshot, side, ranges in ((self._base, old_path, removed), (self._head, path, added)):
                if side and side.endswith(suffixes or ""):
                    with suppress(UnreadableError):
                        lines = Source(snapshot.read(side), side).lines
                        edited = ("\n".join(lines[span.start - 1 : span.stop - 1]) for span in ranges)
                        words.update(re.findall(r"\w+", "\n".join(edited)))
        return frozenset(words)


def compare(base: Snapshot, head: Snapshot) -> list[FileDiff]:
    """The regular files that differ, with renames found, in order of path."""
    deleted = [path for path in base.files if path not in head]
    added = [path for path in head.files if path not in base]
    edited = [path for path in head.files if path in base and _id(base, path) != _id(head, path)]
    moves = _exact_moves(base, deleted, head, added) if deleted else {}
    moved_to = set(moves.values())
    rest = [*edited, *(path for path in deleted if path not in moves), *(p for p in added if p not in moved_to)]
    diffs = [*(FileDiff(old, new) for old, new in moves.items()), *_line_diffs(base, head, rest)]
    return sorted(diffs, key=lambda diff: diff.path or diff.old_path or "")


def _id(snapshot: Snapshot, path: str) -> object:
    try:
        return snapshot.blob(path)
    except UnreadableError:
        return snapshot.entries[path]


def _exact_moves(base: Snapshot, deleted: list[str], head: Snapshot, added: list[str]) -> dict[str, str]:
    """Pair equal contents ourselves, so that among several copies a file keeps its own name."""
    gone = defaultdict(list)
    for path in deleted:
        gone[_id(base, path), posixpath.basename(path)].append(path)
    return {same.pop(0): path for path in added if (same := gone.get((_id(head, path), posixpath.basename(path))))}


def _line_diffs(base: Snapshot, head: Snapshot, paths: list[str]) -> list[FileDiff]:
    """Let git compare scratch copies. They are named by number, so no path needs quoting."""
    if not paths:
        return []
    differs = False
    with tempfile.TemporaryDirectory(prefix="reviewer-diff-") as scratch:
        sides = {"base": base, "head": head}
        for side in sides:
            Path(scratch, side).mkdir()
        for number, path in enumerate(paths):
            texts = {side: _text(tree, path) for side, tree in sides.items() if path in tree}
            differs |= (texts.get("base") or b"") != (texts.get("head") or b"")
            # An edited file stays on both sides, or git would take its unreadable side for a rename.
            for side, text in texts.items() if any(text is not None for text in texts.values()) else ():
                Path(scratch, side, str(number)).write_bytes(text or b"")
        isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}
        git = Git(Path(scratch), without_git_variables() | isolated)
        patch = git.run("diff", "--no-index", "--text", "-U0", "-M", "-l5000", "base", "head", succeeds_with=(0, 1))
    if differs and not _HEADER.match(patch):
        raise GitError("git diff gave no changes for files that differ; check the free space and git's version")
    hunks: dict[tuple[str, str], list[Hunk]] = {}
    for match in _HEADER.finditer(patch):
        if match[1]:
            current = hunks[paths[int(match[1])], paths[int(match[2])]] = []
        else:
            current.append(Hunk(_lines(match[3], match[4]), _lines(match[5], match[6])))
    listed = {path for pair in hunks for path in pair}
    hunks.update({(path, path): [] for path in paths if path not in listed})
    return [
        FileDiff(old if old in base else None, new if new in head else None, tuple(found))
        for (old, new), found in hunks.items()
    ]


def _text(snapshot: Snapshot, path: str) -> bytes | None:
    try:
        data = snapshot.read(path)
    except UnreadableError:
        return None
    if b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return None
    # A work tree checked out with CRLF has not changed every line.
    return data.replace(b"\r\n", b"\n")


def _lines(start: bytes, count: bytes | None) -> range:
    length = 1 if count is None else int(count)
    first = int(start) + (length == 0)
    return range(first, first + length)
