"""New file contents as a patch that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Mapping

from reviewer.repo.snapshot import Snapshot


def patch(before: Snapshot, files: Mapping[str, bytes | None]) -> bytes:
    """The unified diff from a snapshot to these files."""
    lines: list[bytes] = []
    for path, new in sorted(files.items()):
        old = before.get(path)
        names = _name("a", path, old), _name("b", path, new)
        lines += difflib.diff_bytes(difflib.unified_diff, _lines(old), _lines(new), *names)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _lines(data: bytes | None) -> list[bytes]:
    return io.BytesIO(data or b"").readlines()


def _name(side: str, path: str, data: bytes | None) -> bytes:
    if data is None:
        return b"/dev/null"
    name = os.fsencode(f"{side}/{path}")
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda byte: b"\\%03o" % byte[0][0], name)
    return name if escaped == name else b'"%b"' % escaped
