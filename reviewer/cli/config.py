"""`reviewer config`."""

import os
from pathlib import Path

import click

from reviewer.cli.options import config_option, directory_option
from reviewer.configs.composer import Composer
from reviewer.configs.coverage.recipes import config_recipe
from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.linked.documents import CONFIG_SUFFIXES
from reviewer.configs.listing import config_listing, document_listing, launch_listing, link_heading
from reviewer.configs.runs import Run
from reviewer.core.errors import ReviewerError
from reviewer.core.wording import printable
from reviewer.engine.jobs import Options, opened, settings_for
from reviewer.engine.review import Job
from reviewer.repo.place import place_at
from reviewer.report.escaping import for_stdout
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree


@click.group()
def config() -> None:
    """Look at configs and launch scripts as the program that loads them would."""


@config.command()
@click.argument("file")
@click.argument("choices", nargs=-1, metavar="[GROUP=OPTION]...")
@click.option("--rev", metavar="REV", help="Read this commit, not the files on disk.")
@directory_option
@config_option
def show(file: str, choices: tuple[str, ...], rev: str | None, directory: Path, config: Path | None) -> int:
    """Print FILE composed with its parents, the line that sets each value, and its program and schema.

    For a script or a page, print each command that starts a program of the repository, with its config and overrides.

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
        if path is None or path not in snapshot:
            where = f"at {rev}" if rev else "among those that git does not ignore"
            raise ReviewerError(f"{file} is not a file {where}; check the path")
        if choices and not path.endswith(YAML_SUFFIXES):
            raise ReviewerError(f"only a YAML config has groups to choose from; drop {choices[0]}")
        if path.endswith(CONFIG_SUFFIXES):
            _show_config(path, choices, review.head)
        else:
            _show_commands(path, review.head)
    return 0


def _show_config(path: str, choices: tuple[str, ...], tree: Tree) -> None:
    composer = tree.shared(Composer)
    is_yaml = path in composer.files
    values = config_listing(composer, _run(composer, path, choices)) if is_yaml else document_listing(path, tree)
    click.echo(for_stdout(link_heading(path, tree) + values), nl=False)
    if (recipe := config_recipe(path, tree)) and recipe.reason:
        remedy = f" To link it, set `{recipe.setting}`." if recipe.setting else ""
        click.echo(for_stdout(printable(f"Not checked against a program: {recipe.reason}.{remedy}")), err=True)


def _show_commands(path: str, tree: Tree) -> None:
    if not (launches := tree.shared(Launches).in_files([path])):
        raise ReviewerError(f"{path} is no config, and starts no Python program of this repository; check the path")
    click.echo(for_stdout("".join(dict.fromkeys(launch_listing(launch, tree) for launch in launches))), nl=False)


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
