"""`reviewer config`."""

import os
from pathlib import Path

import click

from reviewer.cli.options import config_option, directory_option
from reviewer.configs.composer import Composer
from reviewer.configs.listing import config_listing
from reviewer.configs.runs import Run
from reviewer.core.errors import ReviewerError
from reviewer.engine.jobs import Options, opened, settings_for
from reviewer.engine.review import Job
from reviewer.repo.place import place_at
from reviewer.report.escaping import for_stdout


@click.group()
def config() -> None:
    """Look at YAML configs as the program that loads them would."""


@config.command()
@click.argument("file")
@click.argument("choices", nargs=-1, metavar="[GROUP=OPTION]...")
@click.option("--rev", metavar="REV", help="Read this commit, not the files on disk.")
@directory_option
@config_option
def show(file: str, choices: tuple[str, ...], rev: str | None, directory: Path, config: Path | None) -> int:
    """Print FILE composed with its parents, and the line that sets each value.

    For Hydra, choose options as on its command line: model=large +experiment=long.
    """
    target = (directory / file).parent.resolve() / Path(file).name
    place = place_at(directory)
    if not rev and target.is_file() and not target.is_relative_to(place.root or directory):
        place = place_at(target.parent)
    snapshot = place.snapshot(rev)
    path = snapshot.resolve(Path(os.path.relpath(target, place.root or directory)).as_posix())
    job = Job(snapshot, None, snapshot, settings_for(snapshot, Options(config=config)), rules=(), git=place.git)
    with opened(job) as review:
        composer = review.head.shared(Composer)
        if path not in composer.files:
            where = f"at {rev}" if rev else "among those that git does not ignore"
            raise ReviewerError(f"{file} is not a .yaml or .yml file {where}; check the path")
        click.echo(for_stdout(config_listing(composer, _run(composer, path, choices))), nl=False)
    return 0


def _run(composer: Composer, path: str, typed: tuple[str, ...]) -> Run:
    choices = tuple((group, option) for group, _, option in (choice.partition("=") for choice in typed))
    if choices and composer.run(path).dialect == "paths":
        raise ReviewerError(f"{path} names its parents by path, so it has no groups to choose from; drop {typed[0]}")
    run = composer.run(path, choices)
    groups = {group.key: group.options for group in run.groups}
    for group, option in choices:
        if group.startswith("+") and any(group[1:] == selected.key for selected in composer.run(path).groups):
            raise ReviewerError(f"{path} has the group {group[1:]} already; write {group[1:]}={option}")
        options = groups.get(group.removeprefix("+"))
        if not options:
            known = ", ".join(sorted(key for key in groups if groups[key])) or "none"
            raise ReviewerError(
                f"{path} has no group {group}; its groups are: {known}. To append one, write +GROUP=OPTION"
            )
        if not option or not (option.removesuffix(".yaml") in options or "/" in option):
            raise ReviewerError(f"{group} has no option {option!r}; choose from {', '.join(options)}")
    return run
