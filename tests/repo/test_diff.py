import random

import pytest

from reviewer.repo.diff import compare
from reviewer.repo.snapshot import Snapshot


@pytest.mark.parametrize("seed", range(20))
def test_hunks_rebuild_the_head(seed):
    rng = random.Random(seed)
    words = [b"a", b"b", b"", b"@@ -1 +1 @@", b"diff --git a/base/0 b/head/0", b"x\ry", b"\\ No newline"]
    old, new = ([rng.choice(words) for _ in range(rng.randrange(1, 12))] + [b"end"] for _ in range(2))
    (diff,) = compare(Snapshot.of({"f": b"\n".join(old)}), Snapshot.of({"f": b"\n".join(new) + b"\n"}))
    for hunk in reversed(diff.hunks):
        old[hunk.removed.start - 1 : hunk.removed.stop - 1] = new[hunk.added.start - 1 : hunk.added.stop - 1]
    assert old == new


def test_renames_additions_and_deletions():
    text = b"".join(b"line %d\n" % number for number in range(20))
    base = Snapshot.of({"old.py": text, "a/same.txt": b"same", "gone.txt": b"gone\n", "kept": b"x"})
    head = Snapshot.of({"new.py": text + b"more\n", "b/same.txt": b"same", "image.png": b"\0", "kept": b"x"})
    assert [(diff.old_path, diff.path, len(diff.hunks)) for diff in compare(base, head)] == [
        ("a/same.txt", "b/same.txt", 0),
        ("gone.txt", None, 1),
        (None, "image.png", 0),
        ("old.py", "new.py", 1),
    ]
