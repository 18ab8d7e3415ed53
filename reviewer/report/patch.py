"""New file contents as a patch that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Mapping

from reviewer.core.credentials import holds_a_stand_in, masked
from reviewer.repo.snapshot import Snapshot


def patch(before: Snapshot, files: Mapping[str, bytes | None]) -> bytes:
    """The unified diff from a snapshot to these files, less those that are `withheld`."""
    return b"".join(_diff(path, before.get(path), new) or b"" for path, new in sorted(files.items()))


def withheld(before: Snapshot, files: Mapping[str, bytes | None]) -> list[str]:
    """The files whose diff would show a token."""
    return [path for path, new in sorted(files.items()) if _diff(path, before.get(path), new) is None]


def _diff(path: str, old: bytes | None, new: bytes | None) -> bytes | None:
    """With as much context as shows no token. Git wants one line of it at least, and would refuse a stand-in."""
    names = _name("a", path, old), _name("b", path, new)
    for context in (3, 2, 1):
        lines = difflib.diff_bytes(difflib.unified_diff, _lines(old), _lines(new and masked(new)), *names, n=context)
        diff = b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
        if not holds_a_stand_in(diff.replace(b"\0", b"").decode("latin-1")):
            return diff
    return None


def _lines(data: bytes | None) -> list[bytes]:
    return io.BytesIO(data or b"").readlines()


def _name(side: str, path: str, data: bytes | None) -> bytes:
    if data is None:
        return b"/dev/null"
    name = os.fsencode(f"{side}/{path}")
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda byte: b"\\%03o" % byte[0][0], name)
    return name if escaped == name else b'"%b"' % escaped
