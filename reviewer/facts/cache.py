"""A disposable store of results. If it is damaged it is rebuilt, and if it cannot be used we do without."""

import contextlib
import hashlib
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

import platformdirs

from reviewer.core import limits

_FILE_NAME = "results-1.sqlite"
_KEYS_PER_QUERY = 900


def cache_folder() -> Path:
    """Where the cache is kept."""
    return Path(os.environ.get("REVIEWER_CACHE_DIR") or platformdirs.user_cache_dir("recipe-reviewer"))


class Cache:
    """Bytes by key. A key must name everything on which its value depends. Threads and processes may share it."""

    def __init__(self, folder: Path | None) -> None:
        self._file = folder / _FILE_NAME if folder else None
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._connect()

    def for_another_process(self) -> "Cache":
        """The same store. A connection must not be used, or closed, after a fork."""
        return Cache(self._file and self._file.parent)

    def get(self, key: str) -> bytes | None:
        """The value under one key."""
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The values of those keys that are held."""
        by_digest = {_digest(key): key for key in keys}
        digests = iter(by_digest)
        found = {}
        with self._lock:
            try:
                while self._database and (batch := list(islice(digests, _KEYS_PER_QUERY))):
                    query = f"SELECT key, value, checksum FROM results WHERE key IN ({','.join('?' * len(batch))})"
                    for digest, value, checksum in self._database.execute(query, batch):
                        # SQLite does not notice damage inside a value.
                        if isinstance(value, bytes) and zlib.crc32(digest + value) == checksum:
                            found[by_digest[digest]] = value
            except sqlite3.Error as error:
                self._recover(error)
        return found

    def put(self, key: str, value: bytes) -> None:
        """Store one value."""
        self.put_many({key: value})

    def put_many(self, values: Mapping[str, bytes]) -> bool:
        """Store values in one transaction, and say whether that was done."""
        rows = [(digest := _digest(key), value, zlib.crc32(digest + value)) for key, value in values.items()]
        with self._lock:
            try:
                if self._database and rows:
                    with self._database:
                        self._database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
            except sqlite3.Error as error:
                self._recover(error)
                return False
            return self._database is not None

    def close(self) -> None:
        """Close the database, dropping its older half if it has outgrown its limit."""
        if database := self._database:
            self._database = None
            with contextlib.suppress(sqlite3.Error), contextlib.closing(database), database:
                pages, free, size = (
                    database.execute(f"PRAGMA {name}").fetchone()[0]
                    for name in ("page_count", "freelist_count", "page_size")
                )
                if (pages - free) * size > limits.CACHE_BYTES:
                    database.execute("DELETE FROM results WHERE rowid < (SELECT avg(rowid) FROM results)")

    def _connect(self, retry: bool = True) -> None:
        if self._file is None:
            return
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._file, timeout=10, check_same_thread=False)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, value BLOB, checksum INTEGER)")
        except OSError:
            pass
        except sqlite3.Error as error:
            if retry:
                self._recover(error)
            else:
                self.close()

    def _recover(self, error: sqlite3.Error) -> None:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_READONLY"):
            return
        self.close()
        if self._file and name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            with contextlib.suppress(OSError):
                self._file.unlink()
                self._connect(retry=False)


def _digest(key: str) -> bytes:
    return hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=20).digest()
