"""Snapshots of files on disk."""

import os
import stat
from functools import partial
from pathlib import Path

from pathspec import GitIgnoreSpec

from reviewer.core import limits
from reviewer.core.errors import UnreadableError
from reviewer.repo.git import too_large
from reviewer.repo.snapshot import Entry, Snapshot, in_memory

_NEVER_SOURCE = {".git", ".hg", ".svn", ".tox", ".nox", "__pycache__", "node_modules", "site-packages"}
_MARKS_OF_GENERATED_FOLDERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")


def folder_snapshot(root: Path) -> Snapshot:
    """A folder that git does not manage, less environments, caches and what its `.gitignore` files name."""
    entries: dict[str, Entry] = {}
    pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    while pending:
        prefix, outer_ignores = pending.pop()
        ignores = [*outer_ignores, *_ignores_in(root, prefix)]
        try:
            children = list(os.scandir(root / prefix))
        except OSError as error:
            entries[prefix.rstrip("/")] = Entry("unlisted", "", partial(_refuse, error))
            continue
        for child in children:
            is_folder = child.is_dir(follow_symlinks=False)
            path = prefix + child.name + ("/" if is_folder else "")
            if child.name in _NEVER_SOURCE or any(spec.match_file(path[len(base) :]) for base, spec in ignores):
                continue
            if is_folder and not is_generated(root / path):
                pending.append((path, ignores))
            elif entry := disk_entry(root / path):
                entries[path] = entry
    return Snapshot(entries)


def is_generated(folder: Path) -> bool:
    """Whether a folder is a Python environment or a tool's cache."""
    return any(os.path.lexists(folder / mark) for mark in _MARKS_OF_GENERATED_FOLDERS)


def disk_entry(file: Path) -> Entry | None:
    """The entry for a regular file or a link; None for anything else."""
    try:
        mode = file.lstat().st_mode
        if stat.S_ISLNK(mode):
            return in_memory(os.fsencode(file.readlink()), "link")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return Entry("file", "", partial(_refuse, error))
    if not stat.S_ISREG(mode):
        return None
    return Entry("executable" if mode & stat.S_IXUSR else "file", "", _DiskFile(file).read)


class _DiskFile:
    """Read once, so that an edit during the run cannot store one content's results under another's id."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._data: bytes | None = None

    def read(self) -> bytes:
        if self._data is not None:
            return self._data
        try:
            if self._file.stat().st_size > limits.FILE_BYTES:
                raise too_large()
            data = self._file.read_bytes()
        except OSError as error:
            return _refuse(error)
        # Binary files are never parsed, and a folder of weights would not fit in memory.
        if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" not in data:
            self._data = data
        return data


def _refuse(error: OSError) -> bytes:
    raise UnreadableError(f"it cannot be read: {error.strerror}")


def _ignores_in(root: Path, prefix: str) -> list[tuple[str, GitIgnoreSpec]]:
    entry = disk_entry(root / prefix / ".gitignore")
    if entry is None or entry.kind == "link":
        return []
    try:
        return [(prefix, GitIgnoreSpec.from_lines(entry.read().decode("utf-8-sig", "replace").splitlines()))]
    except (UnreadableError, ValueError):
        return []
