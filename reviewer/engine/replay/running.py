"""A replay from start to end."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import groupby

from reviewer.core.findings import Skipped
from reviewer.engine.jobs import Options, job_for
from reviewer.engine.replay.ahead import helpers_for, working_ahead
from reviewer.engine.replay.commits import last_commits
from reviewer.engine.replay.endings import Outcome
from reviewer.engine.replay.following import Follower, Trail
from reviewer.engine.replay.observer import Observer
from reviewer.engine.replay.results import Replay, Story
from reviewer.engine.replay.steps import Step
from reviewer.facts.analyser import Progress
from reviewer.repo.repository import Repository

# A finding's outcome is the first of these that any of its places has.
_PRECEDENCE: tuple[Outcome, ...] = ("standing", "silenced", "fixed", "deleted", "unclear", "repeated")


def replay(repository: Repository, name: str, count: int, options: Options, progress: Progress) -> Replay:
    """Review a branch's last commits under the settings at its tip. `progress` is told how many are done."""
    tip = repository.resolve(name)
    commits, is_shallow = last_commits(repository.git, tip, count)
    today = repository.at(tip)
    job = job_for(today, today, today, options)
    done, helpers = 0, helpers_for(commits)

    def at_this_commit(activity: str, *_: int) -> None:
        progress(activity, done, len(commits))

    with (
        closing(repository.git),
        working_ahead(repository, job, commits, helpers) as come_to,
        closing(Observer(repository, job, at_this_commit, has_the_cores=not helpers)) as observer,
    ):
        follower = Follower(observer)
        for done, commit in enumerate(commits):
            come_to(done)
            progress("Reviewing", done, len(commits))
            reviewed = observer.review(commit)
            follower.take(Step(commit, reviewed), reviewed.spots)
        done = len(commits)
        progress("Looking for what still stands", done, done)
        follower.finish()
    stories = [_story(list(trails)) for _, trails in groupby(follower.trails, lambda trail: id(trail.said))]
    skipped: list[tuple[int | None, Skipped]] = [(None, item) for item in job.left_out]
    skipped += [(number, item) for number, step in enumerate(follower.steps) for item in step.skipped]
    return Replay(name, count, is_shallow, commits, stories, skipped)


def _story(trails: Sequence[Trail]) -> Story:
    first, places = trails[0], Counter(trail.outcome for trail in trails)
    outcome = next(filter(places.__contains__, _PRECEDENCE))
    deciding = [trail for trail in trails if trail.outcome == outcome]
    end = max((trail.end for trail in deciding if trail.end is not None), default=None)
    said, now = first.said, deciding[0].spot if outcome == "standing" else None
    spot = first.first.spot
    return Story(said.rule, said.severity, said.message, said.blocks, first.origin, spot, outcome, end, now, places)
