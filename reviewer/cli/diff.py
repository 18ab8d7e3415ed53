"""`reviewer diff`."""

from dataclasses import replace

import click

from reviewer.cli.options import Invocation, review_options
from reviewer.cli.output import deliver, progress_bar
from reviewer.errors import ReviewerError
from reviewer.jobs import Options, commits_job, job_for, opened
from reviewer.pipeline import run
from reviewer.repo.repository import Repository
from reviewer.review import Job


@click.command()
@click.option("--base", metavar="REV", help="The branch that the change is for. Its settings apply.")
@click.option("--head", metavar="REV", help="The change's last commit, in place of the work tree.")
@click.option("--staged", is_flag=True, help="Review what is staged.")
@review_options
def diff(invocation: Invocation, base: str | None, head: str | None, staged: bool) -> int:
    """Review a change: by default, this branch and its uncommitted work."""
    if staged and head:
        raise ReviewerError("--staged and --head both name the changed side; give one of them")
    repository = Repository.find(invocation.directory)
    if repository is None:
        raise ReviewerError(
            f"{invocation.directory} is not in a git repository; use `reviewer audit` for a plain folder"
        )
    job = diff_job(repository, base, head, staged, invocation.options)
    with progress_bar() as progress, opened(job, progress) as review:
        report = run(review)
        return deliver(report, review, invocation)


def diff_job(repository: Repository, base: str | None, head: str | None, staged: bool, options: Options) -> Job:
    """The job for these flags. With `base`, policy comes from there; without, from the local files."""
    target = repository.resolve(base) if base else None if staged else repository.default_base()
    if head:
        if target is None:
            raise ReviewerError("there is no main or master branch to compare with; name one with --base")
        return commits_job(repository, target, repository.resolve(head), options)
    snapshot = repository.staged() if staged else repository.working()
    current = repository.git.commit("HEAD")
    start = repository.merge_base(target, current) if target and current else current
    policy = repository.at(target) if base else snapshot
    return replace(job_for(snapshot, repository.at(start), policy, options), git=repository.git)
