"""`reviewer hook`, which pre-commit or Claude Code runs."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import click

from reviewer.cli.claude_code import FLAG, stop_hook
from reviewer.cli.diff import repository_at
from reviewer.cli.options import Invocation, review_options
from reviewer.cli.running import carry_out
from reviewer.core.errors import ReviewerError
from reviewer.engine.jobs import Options, commits_job, job_for
from reviewer.engine.review import Job
from reviewer.engine.uncommitted import new_to_both, uncommitted_job
from reviewer.repo.repository import Repository


class _HookCommand(click.Command):
    """pre-commit appends file names with no `--`, so a file called `--fail-on=never` would be an option."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        files = [word for word in arguments if word.startswith("-") and os.path.lexists(word)]
        options = {option for parameter in self.get_params(context) for option in parameter.opts}
        for name in files:
            if name.partition("=")[0] in options:
                raise ReviewerError(f"the file {name} cannot be told from an option of the hook; rename it")
        return super().parse_args(context, [*(word for word in arguments if word not in files), "--", *files])


@click.command(cls=_HookCommand)
@click.argument("files", nargs=-1)
@click.option(FLAG, is_flag=True, help="Run as Claude Code's Stop hook, which reviews the uncommitted work.")
@review_options
def hook(invocation: Invocation, files: tuple[str, ...], claude_code: bool) -> int:
    """Run as a pre-commit hook: review what is staged, a range of commits, or all files."""
    if claude_code:
        return stop_hook(invocation)
    repository = repository_at(invocation.directory)
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        base, head = repository.resolve(start), repository.resolve(end)
        return carry_out(_range_job(repository, base, head, invocation.options), invocation, None)
    if _is_commit(files, repository):
        return carry_out(uncommitted_job(repository, None, True, invocation.options), invocation, None)
    local = repository.working()
    job = replace(job_for(local, None, local, invocation.options), paths=files, git=repository.git)
    status = carry_out(job, invocation, None)
    if status:
        command = shlex.join([*_how_to_run_us(), "audit", "--write-baseline", job.settings.baseline])
        click.echo(
            f"To accept what is there today and fail only on new findings, run and commit:\n  {command}", err=True
        )
    return status


def _range_job(repository: Repository, base: str, head: str, options: Options) -> Job:
    """A push's range starts at the branch's old tip, so after a rebase or a merge it also holds main's commits."""
    starts = [repository.merge_base(base, head)]
    if pushed_to := os.environ.get("PRE_COMMIT_REMOTE_BRANCH"):
        starts = [*_left_main_at(repository, head, pushed_to), *starts]
    latest = repository.git.run("merge-base", "--independent", *starts).decode().split()
    first, *others = (start for start in dict.fromkeys(starts) if start in latest)
    job = commits_job(repository, first, head, options, repository.working())
    return replace(job, stages=[*(partial(new_to_both, repository.at(other)) for other in others), *job.stages])


def _left_main_at(repository: Repository, head: str, pushed_to: str) -> Iterator[str]:
    """The last commit that the head shares with each copy of the main branch."""
    for branch in repository.main_branches():
        with suppress(ReviewerError):
            shared = repository.merge_base(repository.resolve(branch), head)
            # The local copy vouches for nothing when it is what is being pushed.
            if branch.startswith("refs/remotes/") or not (shared == head or branch == pushed_to):
                yield shared


def _is_commit(files: tuple[str, ...], repository: Repository) -> bool:
    """pre-commit does not say that it was given --all-files or --files; only the names that it passes show it."""
    if "GIT_INDEX_FILE" in os.environ:
        return True
    staged = repository.git.records("diff", "--cached", "-z", "--name-only", "--no-renames")
    # For a commit it puts unstaged edits aside.
    return set(files) <= set(staged) - set(repository.unlike_index())


def _how_to_run_us() -> list[str]:
    """pre-commit installs us in an environment of its own, which is not on the user's PATH."""
    return [sys.argv[0]] if "PRE_COMMIT" in os.environ else ["reviewer"]
