"""What git remembers: the change's own commits, and the earlier ones that touched its files."""

import math
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from msgspec import Struct

from reviewer.checks.walkthrough.files import ChangedFile
from reviewer.engine.review import Job
from reviewer.repo.git import Git, GitError

_FORMAT = "--format=%x00%H%x00%P%x00%aN%x00%aE%x00%B"
_MOST_COMMITS = 200
_MOST_PATHS = 100
_LONGEST_AGO = timedelta(days=730)
_MOST_RELATED = 3
_LEAST_OVERLAP = 0.2

_SQUASHED = re.compile(r"(?P<title>.*?)\s*\(#(?P<number>\d{1,9})\)\s*$")
_MERGED = re.compile(r"Merge pull request #(?P<number>\d{1,9}) .*\s*(?P<title>.*)")
_NOREPLY = re.compile(r"(?:\d+\+)?(.+)@users\.noreply\.", re.IGNORECASE)
_BOT = re.compile(r"\[bot\]|\bbot\b|^(dependabot|renovate|github.actions|pre-commit.ci|copilot)\b", re.IGNORECASE)


class Commit(NamedTuple):
    """`paths` is all that it changed, where that was asked for."""

    id: str
    parents: int
    author: str
    email: str
    message: str
    paths: frozenset[str]

    @property
    def subject(self) -> str:
        """The message's first line."""
        return self.message.partition("\n")[0]

    @property
    def login(self) -> str:
        """The author's GitHub login, if the address gives it away."""
        return found[1] if (found := _NOREPLY.match(self.email)) else ""

    @property
    def by_bot(self) -> bool:
        """Whether a program wrote it."""
        return is_bot(self.author) or is_bot(self.login)


class RelatedPull(Struct, frozen=True):
    """A merged pull request, and the files that it shares with the change."""

    number: int
    title: str
    paths: tuple[str, ...]


def is_bot(name: str) -> bool:
    """Whether a name or login is a program's."""
    return _BOT.search(name.replace("_", "-")) is not None


def own_commits(job: Job) -> list[Commit] | None:
    """The change's commits, newest first and without merges. None if git cannot tell."""
    if not (job.git and job.base and job.base.commit):
        return None
    return _log(job.git, "--no-merges", job.head.commit or "HEAD", f"^{job.base.commit}", "--")


def earlier_commits(job: Job, files: Sequence[ChangedFile]) -> list[Commit]:
    """Recent commits on the base branch that touched the changed files, newest first."""
    most_changed = sorted(files, key=lambda file: -file.lines_to_read)
    paths = [file.diff.old_path for file in most_changed if file.diff.old_path and file.kind != "generated"]
    if not (job.git and job.base and job.base.commit and paths):
        return []
    commits = _log(
        job.git,
        *("--first-parent", "-m", "--name-only", "--no-renames", "--full-diff"),
        *(f"--max-count={_MOST_COMMITS}", f"--since={job.date - _LONGEST_AGO}"),
        *(job.base.commit, "--", *paths[:_MOST_PATHS]),
    )
    # The commit at which a shallow clone is cut off seems to have written every file.
    return [commit for commit in commits or () if commit.parents]


def shared_paths(commit: Commit, files: Sequence[ChangedFile]) -> tuple[str, ...]:
    """The changed files that an earlier commit touched too."""
    return tuple(file.path for file in files if file.diff.old_path in commit.paths and file.kind != "generated")


def overlap(commit: Commit, files: Sequence[ChangedFile]) -> float:
    """From 0 to 1. A sweep over the whole tree shares files with every change, and is close to none."""
    return len(shared_paths(commit, files)) / math.sqrt(max(1, len(commit.paths) * len(files)))


def related_pulls(earlier: Sequence[Commit], files: Sequence[ChangedFile]) -> tuple[RelatedPull, ...]:
    """The pull requests that changed most nearly the same files; of equals, the newest."""
    pulls: dict[int, RelatedPull] = {}
    for commit in sorted(earlier, key=lambda commit: -overlap(commit, files)):
        named = _MERGED.match(commit.message) or _SQUASHED.match(commit.subject)
        if named and not commit.by_bot and overlap(commit, files) >= _LEAST_OVERLAP:
            number = int(named["number"])
            pulls.setdefault(number, RelatedPull(number, named["title"], shared_paths(commit, files)))
    return tuple(pulls.values())[:_MOST_RELATED]


def _log(git: Git, *arguments: str) -> list[Commit] | None:
    try:
        fields = iter(git.records("log", "-z", "--no-notes", _FORMAT, *arguments)[1:])
    except GitError:
        return None
    commits = []
    for commit_id in fields:
        parents, author, email, message = (next(fields, "") for _ in range(4))
        # No path is empty, so the empty field with which the format starts ends the list.
        paths = frozenset(path.removeprefix("\n") for path in iter(lambda: next(fields, ""), ""))
        commits.append(Commit(commit_id, len(parents.split()), author, email, message, paths))
    return commits
