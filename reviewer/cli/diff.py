"""`reviewer diff`."""

from dataclasses import replace
from pathlib import Path

import click

from reviewer.checks import pre_merge_checks
from reviewer.cli.options import Invocation, review_options, writing_options
from reviewer.cli.running import carry_out
from reviewer.core.errors import ReviewerError
from reviewer.engine.jobs import commits_job
from reviewer.engine.uncommitted import uncommitted_job
from reviewer.repo.repository import Repository


@click.command()
@click.option("--base", metavar="REV", help="The branch that the change is for. Its settings apply.")
@click.option("--head", metavar="REV", help="The change's last commit, in place of the work tree.")
@click.option("--staged", is_flag=True, help="Review what is staged.")
@writing_options
@review_options
def diff(invocation: Invocation, base: str | None, head: str | None, staged: bool) -> int:
    """Review a change: by default, this branch and its uncommitted work."""
    if staged and head:
        raise ReviewerError("--staged and --head both name the changed side; give one of them")
    repository = repository_at(invocation.directory)
    named_base = repository.resolve(base) if base else None
    options = invocation.options
    if base or head:
        options = replace(options, stages=[pre_merge_checks(), *options.stages])
    if head is None:
        job = uncommitted_job(repository, named_base, staged, options)
        return carry_out(job, invocation, None if staged else repository.root)
    if (target := named_base or repository.default_base()) is None:
        raise ReviewerError("there is no main or master branch to compare with; name one with --base")
    return carry_out(commits_job(repository, target, repository.resolve(head), options), invocation, None)


def repository_at(directory: Path) -> Repository:
    """The repository that a change must be in."""
    if repository := Repository.find(directory):
        return repository
    raise ReviewerError(f"{directory} is not in a git repository; use `reviewer audit` for a plain folder")
