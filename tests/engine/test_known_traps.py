"""Mistakes that other review tools have shipped, and that span several of our parts."""

from pathlib import Path

import yaml

HELPER = """
    def pad(batch, pad_id):
        longest = max(len(row) for row in batch)
        padded = []
        for row in batch:
            missing = longest - len(row)
            padded.append(row + [pad_id] * missing)
        return tuple(padded)
"""


def test_the_hook_finds_two_copies_that_come_in_separate_batches(project):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert hook["require_serial"]
    project.commit({"a.py": HELPER, "b.py": HELPER})
    for name in ("a.py", "b.py"):
        outcome = project.run("hook", name, "--select", "duplicate-helper", "--format", "json")
        assert outcome.places == [("duplicate-helper", name, 1)]
