"""Throwaway copies of a snapshot for programs that read from disk."""

import posixpath
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from reviewer.core.errors import UnreadableError
from reviewer.repo.snapshot import Snapshot


@contextmanager
def scratch_copy(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[Path]:
    """A temporary folder that holds these regular files and no links. Unreadable files are left out."""
    with tempfile.TemporaryDirectory(prefix="reviewer-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        make_folder = cache(lambda folder: (root / folder).mkdir(parents=True, exist_ok=True))
        for path in paths:
            with suppress(UnreadableError):
                data, target = snapshot.read(path), root / path
                make_folder(posixpath.dirname(path))
                target.write_bytes(data)
                if snapshot.entries[path].kind == "executable":
                    target.chmod(0o755)
        yield root
