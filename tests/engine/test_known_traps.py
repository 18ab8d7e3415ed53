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
OVERLOADS = '''
    """Sizes."""

    from typing import overload


    @overload  # a number
    def size(value: int) -> int: ...
    @overload
    def size(value: str) -> str: ...  # a name
    def size(value):
        """Return the size."""
        return value


    def bare(value):
        return value
'''


def test_the_hook_finds_two_copies_that_come_in_separate_batches(project):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert hook["require_serial"]
    project.commit({"a.py": HELPER, "b.py": HELPER})
    for name in ("a.py", "b.py"):
        outcome = project.run("hook", name, "--select", "duplicate-helper", "--format", "json")
        assert outcome.places == [("duplicate-helper", name, 1)]


def test_an_overload_with_a_trailing_comment_needs_no_docstring(project):
    files = {"reviewer.toml": '[docstrings]\nconvention = "google"', "sizes.py": OVERLOADS}
    outcome = project.audit(files, "--select", "pydocstyle,docstring-*", "--profile", "assertive")
    assert (outcome.places, outcome.report["skipped"]) == ([("pydocstyle:D103", "sizes.py", 15)], [])
