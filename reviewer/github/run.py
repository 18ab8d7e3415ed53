"""What every kind of event works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.engine.jobs import Options, commits_job, job_for
from reviewer.engine.review import Job
from reviewer.github.api import branch_tip
from reviewer.github.client import Client, GitHubError
from reviewer.github.fetching import repository_with
from reviewer.github.runner import Runner
from reviewer.model.assistant import Assistant
from reviewer.model.options import ModelOptions


@dataclass(frozen=True)
class Run:
    """`directory` may hold a checkout. Only its git objects are read, never its files."""

    runner: Runner
    client: Client
    directory: Path
    options: Options
    model: ModelOptions

    def without_model(self) -> Assistant:
        """One that runs the hooks, which are part of the gate, and spends nothing."""
        return Assistant(replace(self.model, ai=False))

    def tip_of(self, branch: str, last_known: str) -> str:
        """Where a branch is now. An event names the commit that it was at on the last push to the pull request."""
        try:
            return branch_tip(self.client, branch)
        except GitHubError as error:
            self.runner.log(f"Taking {last_known} as the tip of {branch}: {error}")
            return last_known

    @contextmanager
    def job_for(self, base: str | None, head: str) -> Iterator[Job]:
        """A review of `head` under the policy at `base` or, with no base, an audit of it."""
        with repository_with(
            self.runner.host, self.directory, base or head, head, self.runner.in_actions
        ) as repository:
            if base:
                yield commits_job(repository, base, head, self.options)
            else:
                snapshot = repository.at(head)
                yield replace(job_for(snapshot, None, snapshot, self.options), git=repository.git)
