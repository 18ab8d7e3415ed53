"""`reviewer audit`."""

from dataclasses import replace

import click

from reviewer.cli.options import Invocation, review_options
from reviewer.cli.output import deliver, progress_bar
from reviewer.jobs import job_for, opened
from reviewer.pipeline import run
from reviewer.repo.folder import folder_snapshot
from reviewer.repo.repository import Repository


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--rev", metavar="REV", help="Audit this commit, not the files on disk.")
@review_options
def audit(invocation: Invocation, paths: tuple[str, ...], rev: str | None) -> int:
    """Audit a whole tree. PATHS limit what is reported, not what is read."""
    repository = Repository.find(invocation.directory)
    if repository:
        snapshot = repository.at(repository.resolve(rev)) if rev else repository.working()
    else:
        snapshot = folder_snapshot(invocation.directory)
    job = replace(
        job_for(snapshot, None, snapshot, invocation.options), paths=paths, git=repository.git if repository else None
    )
    with progress_bar() as progress, opened(job, progress) as review:
        return deliver(run(review), review, invocation)
