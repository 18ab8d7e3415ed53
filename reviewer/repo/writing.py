"""Writing into a user's tree: all the files or none, each in one step, with its mode kept."""

import os
import secrets
import signal
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.signals import ENDING_SIGNALS
from reviewer.repo.snapshot import Snapshot


def is_on_disk(root: Path, seen: Snapshot, path: str) -> bool:
    """Whether the disk holds what `seen` does, with no link on the way. A sparse checkout, for one, does not."""
    file, expected = root / path, seen.get_exact(path)
    # Git's blob has LF where it checks files out with CRLF.
    return file.resolve() == file and _bytes_in(file) in (expected, expected and _with_crlf(expected))


def write_fixed(root: Path, seen: Snapshot, files: Mapping[str, bytes | None]) -> None:
    """Put new bytes in place of those that `seen` holds. A file that differs from them by now stops everything."""
    on_disk = {}
    for path, data in files.items():
        if not is_on_disk(root, seen, path):
            raise ReviewerError(f"{path} changed while it was being reviewed, so nothing was fixed; run it again")
        on_disk[root / path] = data if _bytes_in(root / path) == seen.get_exact(path) else data and _with_crlf(data)
    write_files(on_disk)


def _bytes_in(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def write_files(files: Mapping[Path, bytes | None]) -> None:
    """Replace, create or, for None, delete files. Nothing changes until every new content is safely on disk."""
    staged: dict[Path, Path] = {}
    try:
        for file, data in files.items():
            if data is not None:
                staged[file] = file.with_name(f".reviewer-{secrets.token_hex(6)}.tmp")
                _stage(staged[file], data, file)
        with _interrupts_deferred():
            for file in files:
                if file in staged:
                    staged[file].replace(file)
                else:
                    file.unlink(missing_ok=True)
    except OSError as error:
        raise ReviewerError(f"cannot write {file}: {error.strerror}; check its folder and permissions") from None
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()


def _stage(temporary: Path, data: bytes, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with temporary.open("xb") as stream:
        with suppress(FileNotFoundError):
            old = file.stat()
            # Only root may give a file away, and Windows has no owners to keep.
            with suppress(PermissionError, AttributeError):
                os.chown(temporary, old.st_uid, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode))
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    received: list[int] = []
    previous = {number: signal.signal(number, lambda number, _: received.append(number)) for number in ENDING_SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _with_crlf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
