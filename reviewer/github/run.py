"""What every kind of event works with."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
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
from reviewer.repo.repository import Repository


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

    def repository_with(self, directory: Path, base: str, head: str) -> AbstractContextManager[Repository]:
        """A repository that has both commits. Only a runner's own clone is added to."""
        return repository_with(self.runner.host, directory, base, head, self.runner.in_actions)

    @contextmanager
    def job_for(self, base: str | None, head: str) -> Iterator[Job]:
        """A review of `head` under the policy at `base` or, with no base, an audit of it."""
        with self.repository_with(self.directory, base or head, head) as repository:
            if base:
                yield commits_job(repository, base, head, self.options)
            else:
                snapshot = repository.at(head)
                yield replace(job_for(snapshot, None, snapshot, self.options), git=repository.git)
