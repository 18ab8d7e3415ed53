from datetime import date

from reviewer.repo.diff import Difference
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.history import History
from reviewer.settings.schema import Settings
from reviewer.tree import Change, Tree


def test_only_a_last_definition_counts_as_removed(analyser):
    base = Snapshot.of(
        {
            "a.py": b"class A:\n    size: int\n    depth: int\n\ndef moved(): ...\n",
            "broken.py": b"kept = 1\n",
            "deleted.py": b"LIMIT = 1\n",
        }
    )
    edits = {"a.py": b"\nclass A:\n    size: int\n    layers: int\n", "b.py": b"def moved(x, y):\n    return x\n"}
    head = base.overlay({**edits, "broken.py": b"kept = (\n", "deleted.py": None})
    difference = Difference(base, head)
    trees = [Tree(side, Settings(), base, analyser, difference) for side in (base, head)]
    history = Change(*trees, difference.files, date(2026, 1, 1)).head.shared(History)

    assert history.removed_names() == ["LIMIT", "depth"]
    (depth,), (limit,) = history.removals("depth"), history.removals("LIMIT")
    assert (depth.symbol.definition.line, depth.replacement.line, depth.successor) == (3, 4, "layers")
    assert limit.replacement is None
    assert "moved" in history.lost
