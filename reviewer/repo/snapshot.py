"""One state of a tree of files, wherever its bytes are kept."""

import hashlib
import posixpath
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from reviewer.core.credentials import masked
from reviewer.core.errors import UnavailableError, UnreadableError
from reviewer.syntax.source import has_python_shebang

_MOST_LINKS_FOLLOWED = 20

# "unlisted" is a folder on disk that could not be opened.
Kind = Literal["file", "executable", "link", "submodule", "unlisted"]


class Entry(NamedTuple):
    """What stands at a path. `blob` is empty for bytes that git has not hashed."""

    kind: Kind
    blob: str
    read: Callable[[], bytes]


class Snapshot:
    """Paths relative to the root, with `/` between folders. Nothing is ever read through a link.

    `unavailable` holds the reason for each file that was asked for, and that git did not hand over. `hashed` holds
    the id of each file that was asked for and that git has not hashed; it is empty for one that could not be read.
    """

    def __init__(self, entries: Mapping[str, Entry], commit: str | None = None) -> None:
        self.entries = entries
        self.commit = commit
        self.unavailable: dict[str, str] = {}
        self.hashed: dict[str, str] = {}
        self._scripts: dict[str, bool] = {}

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "Snapshot":
        """A snapshot held in memory."""
        return cls({}).overlay(files)

    def overlay(self, files: Mapping[str, bytes | None]) -> "Snapshot":
        """This snapshot with some files replaced, added or, for None, deleted."""
        entries = dict(self.entries)
        for path, data in files.items():
            old = entries.pop(path, None)
            if data is not None:
                entries[path] = in_memory(data, "executable" if old and old.kind == "executable" else "file")
        return Snapshot(entries)

    @cached_property
    def files(self) -> list[str]:
        """The regular files, sorted."""
        return sorted(path for path in self.entries if path in self)

    @cached_property
    def folders(self) -> frozenset[str]:
        """Every folder that holds something. The root is the empty string."""
        return frozenset(
            folder for parent in set(map(posixpath.dirname, self.entries)) for folder in (parent, *parents(parent))
        )

    def __contains__(self, path: str) -> bool:
        """Whether a regular file stands at `path`."""
        entry = self.entries.get(path)
        return entry is not None and entry.kind in ("file", "executable")

    def read(self, path: str) -> bytes:
        """A regular file's bytes, with a stand-in for each token so that none is repeated. Raises UnreadableError."""
        return masked(self.exact(path))

    def exact(self, path: str) -> bytes:
        """As `read`, with the tokens: only for bytes that go back into the user's tree."""
        if path not in self:
            raise UnreadableError("it is not a regular file in this tree")
        try:
            return self._bytes_of(path)
        except UnavailableError as error:
            self.unavailable[path] = error.reason
            raise

    def get(self, path: str) -> bytes | None:
        """A regular file's bytes, or None if there is no such file. Raises UnreadableError."""
        return self.read(path) if path in self else None

    def get_exact(self, path: str) -> bytes | None:
        """As `get`, with the tokens."""
        return self.exact(path) if path in self else None

    def is_python_script(self, path: str) -> bool:
        """Whether a file with no suffix is run by Python."""
        if path not in self._scripts:
            self._scripts[path] = False
            if path in self and not posixpath.splitext(path)[1]:
                with suppress(UnreadableError):
                    self._scripts[path] = has_python_shebang(self.exact(path))
        return self._scripts[path]

    def blob(self, path: str) -> str:
        """An id for the contents at `path`: equal ids mean equal bytes. Raises UnreadableError."""
        entry = self.entries[path]
        if not (entry.blob or self.hashed.get(path)):
            self._bytes_of(path)
        return entry.blob or self.hashed[path]

    def still_holds(self, hashed: Mapping[str, str]) -> bool:
        """Whether files are as they were in an earlier snapshot of the same paths."""
        for path in hashed:
            with suppress(UnreadableError):
                self.blob(path)
        return hashed.items() <= self.hashed.items()

    def _bytes_of(self, path: str) -> bytes:
        entry = self.entries[path]
        if entry.blob or self.hashed.setdefault(path, ""):
            return entry.read()
        self.hashed[path] = blob_id(data := entry.read())
        return data

    def resolve(self, path: str) -> str | None:
        """`path` with `..` and links resolved, or None if it leaves the tree. It need not exist."""
        done: list[str] = []
        pending = path.split("/")[::-1]
        links = 0
        if path.startswith("/"):
            return None
        while pending:
            part = pending.pop()
            if part == "..":
                if not done:
                    return None
                done.pop()
            elif (entry := self.entries.get("/".join([*done, part]))) and entry.kind == "link":
                links += 1
                target = _link_target(entry)
                if links > _MOST_LINKS_FOLLOWED or target.startswith("/"):
                    return None
                pending += target.split("/")[::-1]
            elif part not in ("", "."):
                done.append(part)
        return "/".join(done)


def _link_target(entry: Entry) -> str:
    try:
        return entry.read().decode(errors="surrogateescape")
    except UnreadableError:
        return "/"


def in_memory(data: bytes, kind: Kind = "file") -> Entry:
    """An entry for bytes that we hold."""
    return Entry(kind, blob_id(data), lambda: data)


def blob_id(data: bytes) -> str:
    """The id that git would give these bytes, so that a file and its blob share cache entries."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


@lru_cache(1 << 15)
def parents(path: str) -> tuple[str, ...]:
    """The folders around a path, nearest first, ending with the root's empty string."""
    folders = []
    while path:
        path = path.rpartition("/")[0]
        folders.append(path)
    return tuple(folders)
