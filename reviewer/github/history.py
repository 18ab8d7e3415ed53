"""What a thread's finding was when we commented, and what has become of its lines since.

A marker holds no line, so the commit that was commented on is reviewed again, under today's policy.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Finding, Location, Report
from reviewer.core.rule_ids import family
from reviewer.engine.pipeline import run
from reviewer.engine.review import Review
from reviewer.engine.triage.baseline import Baseline
from reviewer.engine.triage.identity import Identity, identity
from reviewer.github.conversation import Thread
from reviewer.repo.diff import FileDiff, compare
from reviewer.repo.repository import Repository

Fetcher = Callable[[Path, str, str], AbstractContextManager[Repository]]
"""From a clone's folder, a base and a head, to a repository that has them."""


class Trace(NamedTuple):
    """Where a place stands at head, and what was said of it.

    `lines` is empty if they were deleted. It is None if the earlier commit cannot be had, and so is `message`.
    """

    path: str
    lines: range | None = None
    message: str | None = None

    def reaches(self, location: Location) -> bool:
        """Whether the lines overlap a place at head."""
        lines = self.lines or range(0)
        return location.path == self.path and lines.start <= location.end_line and location.line < lines.stop


class Replay(NamedTuple):
    """What one rule found at an earlier commit, each place traced to head, and the files that it could not read."""

    traces: dict[Identity, list[Trace]]
    unread: frozenset[str | None]


class History:
    """The earlier commits of a pull request. After a force-push they are fetched, while the server keeps them."""

    def __init__(self, review: Review, repository_with: Fetcher) -> None:
        self._review = review
        self._repository_with = repository_with
        self._replay = cache(self._replay_of)

    def replay(self, thread: Thread) -> Replay | None:
        """The review that started a thread, if it can be repeated. The model's cannot."""
        return self._replay(thread.comment.first_commit, family(thread.marker.rule))

    def traces(self, thread: Thread, place: Identity) -> list[Trace]:
        """Where one of a thread's places stands at head: several, if the same code stood there more than once."""
        replay, change = self.replay(thread), self._review.change
        known = replay.traces.get(place) if replay else None
        return known or [Trace(change.renames.get(place.path, place.path) if change else place.path)]

    def _replay_of(self, commit: str | None, rule: str) -> Replay | None:
        job = self._review.job
        if not (commit and job.git and job.base and job.base.commit and rule in self._review.rules):
            return None
        with (
            suppress(ReviewerError),
            self._repository_with(job.git.directory, job.base.commit, commit) as repository,
            closing(repository.git),
        ):
            base, head = repository.at(repository.merge_base(job.base.commit, commit)), repository.at(commit)
            report = run_alone(self._review.with_job(base=base, head=head), rule)
            diffs = {diff.old_path: diff for diff in compare(head, job.head)}
            traces = defaultdict(list)
            for item in new_in(report):
                path, lines = _followed(item.location, diffs.get(item.location.path))
                traces[identity(item)].append(Trace(path, lines, item.message))
            return Replay(dict(traces), frozenset(item.path for item in report.skipped))
        return None


def run_alone(review: Review, rule: str) -> Report:
    """All that one rule finds, suspicions included."""
    settings = replace(review.settings, profile="assertive")
    return run(review.with_job(rules=[review.rules[rule]], settings=settings, stages=(), baseline=Baseline()))


def new_in(report: Report) -> list[Finding]:
    """A report's new occurrences."""
    return [item for finding in report.findings if finding.status == "new" for item in finding.occurrences]


def _followed(location: Location, diff: FileDiff | None) -> tuple[str, range]:
    """The line on which a finding starts, or all the lines that replaced it."""
    if diff is None:
        return location.path, range(location.line, location.line + 1)
    if diff.path is None:
        return location.path, range(0)
    line = location.line
    for hunk in diff.hunks:
        if location.line in hunk.removed:
            return diff.path, hunk.added
        if hunk.removed.stop <= location.line:
            line += len(hunk.added) - len(hunk.removed)
    return diff.path, range(line, line + 1)
