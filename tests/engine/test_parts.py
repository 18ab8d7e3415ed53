"""An audit that takes a large tree in parts, and forgets between them, finds what one pass finds."""

import gc

import pytest

from reviewer.core import limits
from reviewer.facts.analyser import Analyser

HELPER = "def scale(rows, by):\n" + "".join(f"    rows = by.step{number}(rows)\n" for number in range(12))
FILES = {
    "a/base.py": "class Task:\n    def run(self):\n        self.step(1)\n\n    def step(self, count): ...\n",
    "a/io.py": "import torch\n\ndef load(path):\n    return torch.load(path)\n\n" + HELPER,
    "b/task.py": "from a.base import Task\nfrom a.gone import x\n\nclass Fast(Task):\n    def step(self): ...\n",
    "b/unreadable.py": b"\xff",
    "c/train.py": "from a.io import load\nfrom b.task import Fast\n\nload()\nFast().stpe()\n\n" + HELPER,
    "run.sh": "python c/train.py \\\n  --seed 1\n  --steps 2\n",
}


@pytest.mark.parametrize("has_a_cache", [True, False])
def test_parts_give_the_report_of_the_whole(project, monkeypatch, tmp_path, has_a_cache):
    whole = project.audit(FILES, "--all").report
    found = {finding["rule"] for finding in whole["findings"]}
    assert {"call-signature", "override-mismatch", "torch-load", "unresolved-import", "broken-command"} <= found
    (tmp_path / "a file").touch()
    monkeypatch.setenv("REVIEWER_CACHE_DIR", str(tmp_path / ("another" if has_a_cache else "a file")))
    monkeypatch.setattr(limits, "FILES_PER_PART", 2)
    monkeypatch.setattr(limits, "HELD_BYTES", 0)
    # With no room at all, every read would start a full collection.
    monkeypatch.setattr(gc, "collect", lambda *_: 0)
    forget, times = Analyser.forget, []

    def counted(analyser):
        times.append(analyser)
        forget(analyser)

    monkeypatch.setattr(Analyser, "forget", counted)
    assert project.audit({}, "--all").report == whole
    assert len(times) > 6
