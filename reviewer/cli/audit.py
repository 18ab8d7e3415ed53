"""`reviewer audit`."""

import os
from dataclasses import replace
from pathlib import Path

import click

from reviewer.cli.options import Invocation, review_options, writing_options
from reviewer.cli.running import carry_out
from reviewer.core.errors import ReviewerError
from reviewer.engine.jobs import job_for
from reviewer.repo.place import Place, place_at


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--rev", metavar="REV", help="Audit this commit, not the files on disk.")
@click.option("--all", "show_all", is_flag=True, help="Show every finding, not only the worst.")
@writing_options
@review_options
def audit(invocation: Invocation, paths: tuple[str, ...], rev: str | None) -> int:
    """Audit a whole tree, or a plain folder. PATHS limit what is reported, not what is read."""
    targets = [_absolute(invocation.directory / path) for path in paths]
    place = place_at(invocation.directory) if rev or not targets else _place_of(targets[0], invocation.directory)
    snapshot = place.snapshot(rev)
    asked = [Path(os.path.relpath(target, place.root or invocation.directory)).as_posix() for target in targets]
    resolved = [snapshot.resolve(path) for path in asked]
    for given, path in zip(paths, resolved, strict=True):
        if path is None or not (path in snapshot.entries or path in snapshot.folders or not path):
            where = f"at {rev}" if rev else "among the files that git does not ignore"
            raise ReviewerError(f"{given} is not in this tree {where}; check the path")
    job = job_for(snapshot, None, snapshot, invocation.options)
    job = replace(job, paths=[path or "" for path in resolved], git=place.git)
    return carry_out(job, invocation, None if rev else place.root)


def _absolute(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _place_of(target: Path, directory: Path) -> Place:
    """A path in another repository, or outside the current tree, is audited where it stands."""
    here = place_at(directory)
    if not target.exists():
        return here
    there = place_at(target if target.is_dir() else target.parent)
    is_inside = here.repository is None and there.repository is None and target.is_relative_to(directory)
    return here if is_inside else there
