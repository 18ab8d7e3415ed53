"""The stretch of a branch that is replayed."""

from datetime import UTC, datetime
from typing import NamedTuple

from reviewer.core.credentials import masked
from reviewer.repo.git import Git


class Commit(NamedTuple):
    """`parent` is the first parent, or None for the commit that began the history."""

    id: str
    parent: str | None
    time: datetime
    title: str


class Stretch(NamedTuple):
    """Commits, oldest first. `is_shallow` means that more were asked for, and the clone lacks them."""

    commits: list[Commit]
    is_shallow: bool


def last_commits(git: Git, tip: str, count: int) -> Stretch:
    """Along first parents, so that a merge stands for its whole pull request."""
    records = git.run("log", "-z", "--first-parent", f"--max-count={count}", "--format=%H%n%P%n%ct%n%s", tip, "--")
    commits = [_commit(record) for record in reversed(masked(records).decode(errors="replace").split("\0")[:-1])]
    # Where a clone is cut off, `log` shows no parent, though the commit itself names one.
    header = git.run("cat-file", "commit", commits[0].id).partition(b"\n\n")[0]
    is_shallow = commits[0].parent is None and b"\nparent " in header
    return Stretch(commits[is_shallow:], is_shallow)


def _commit(record: str) -> Commit:
    name, parents, seconds, title = record.split("\n", 3)
    return Commit(name, parents.partition(" ")[0] or None, datetime.fromtimestamp(int(seconds or 0), UTC), title)
