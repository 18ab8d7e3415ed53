"""Reviewing later commits on the other cores, so that a replay finds their answers in the cache."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from reviewer.engine.forks import forked, spare_cores
from reviewer.engine.replay.commits import Commit
from reviewer.engine.replay.observer import Observer
from reviewer.engine.review import Job
from reviewer.facts.analyser import no_progress
from reviewer.repo.repository import Repository

# Each takes as much memory as a review does.
_MOST_HELPERS = 3
_FEWEST_COMMITS_EACH = 15


def helpers_for(commits: Sequence[Commit]) -> int:
    """How many further processes are worth starting."""
    return max(0, min(spare_cores(), _MOST_HELPERS, len(commits) // _FEWEST_COMMITS_EACH - 1))


@contextmanager
def working_ahead(
    repository: Repository, job: Job, commits: Sequence[Commit], helpers: int
) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of each commit that the replay comes to.

    A helper goes back from the end of its stretch until it meets the replay, so neither waits for the other.
    """
    reached = multiprocessing.RawValue("i") if helpers else None
    ends = [len(commits) * (number + 2) // (helpers + 1) for number in range(helpers)]
    with ExitStack() as stack:
        for start, end in zip([0, *ends], ends, strict=False):
            stack.enter_context(forked(partial(_review, repository, job, commits, range(start, end), reached)))
        yield partial(setattr, reached, "value") if helpers else lambda _: None


def _review(repository: Repository, job: Job, commits: Sequence[Commit], stretch: range, reached: Any) -> None:
    parent = os.getppid()
    with closing(Observer(repository, job, no_progress, has_the_cores=False)) as observer:
        for number in reversed(stretch):
            if number <= reached.value or os.getppid() != parent:
                return
            observer.review(commits[number])
