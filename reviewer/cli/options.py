"""The options that the reviewing commands share."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_args

import click

from reviewer.cli.model_options import model_options, operator_options
from reviewer.engine.jobs import Options
from reviewer.model.assistant import Assistant
from reviewer.model.options import ModelOptions
from reviewer.model.stages import stages_for
from reviewer.report.formats import FORMATS
from reviewer.settings.schema import FailOn, Profile

Command = Callable[..., int]

FILE = click.Path(dir_okay=False, path_type=Path)

directory_option = click.option(
    "-C",
    "directory",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="Work on the repository or folder here.",
)
config_option = click.option("--config", type=FILE, help="Read settings from this file, not from the repository.")
trust_option = click.option("--trust-repo", is_flag=True, help="Run the repository's own rules and sandbox hooks.")
output_option = click.option("--output", type=FILE, help="Write the report to this file.")
profile_option = click.option(
    "--profile", type=click.Choice(get_args(Profile)), help="assertive also shows suspicions."
)
select_option = click.option("--select", metavar="ID,...", multiple=True, help="Run only these rules.")
fail_on_option = click.option(
    "--fail-on", type=click.Choice(get_args(FailOn)), help="The mildest new finding that fails the gate."
)

_REVIEW_OPTIONS = (
    directory_option,
    config_option,
    click.option("--format", "format_name", type=click.Choice(FORMATS), default="text", help="The report's format."),
    output_option,
    profile_option,
    select_option,
    fail_on_option,
    click.option("--baseline", type=FILE, help="Treat the findings in this file as existing."),
    trust_option,
    model_options,
)
_WRITING_OPTIONS = (
    click.option(
        "--write-baseline", type=FILE, help="Accept all that the tree holds today by writing it to this file."
    ),
    click.option("--fix", is_flag=True, help="Apply the safe fixes, then report what is left."),
    click.option("--unsafe-fixes", is_flag=True, help="Include the fixes that can change behaviour."),
    click.option("--diff", "show_diff", is_flag=True, help="Print the fixes as a patch and change nothing."),
)


@dataclass(frozen=True)
class Invocation:
    """Where to look, how to review, and what to do with the result."""

    directory: Path
    options: Options
    model: ModelOptions
    format_name: str
    output: Path | None
    show_all: bool = False
    write_baseline: Path | None = None
    fix: bool = False
    unsafe_fixes: bool = False
    show_diff: bool = False


def review_options(command: Command) -> Command:
    """Give a command the shared options, gathered into an Invocation as its first argument."""

    @functools.wraps(command)
    def gathered(**given: Any) -> int:
        given["model"] = operator_options(given)
        given["options"] = Options(
            config=given.pop("config"),
            profile=given.pop("profile"),
            fail_on=given.pop("fail_on"),
            select=selected(given.pop("select")),
            baseline=given.pop("baseline"),
            trust_repo=given.pop("trust_repo"),
            stages=stages_for(Assistant(given["model"])),
        )
        shared = {field.name: given.pop(field.name) for field in fields(Invocation) if field.name in given}
        return command(Invocation(**shared), **given)

    return _with_options(gathered, _REVIEW_OPTIONS)


def selected(given: Iterable[str]) -> list[str]:
    """The ids that `--select` names, however often it is given."""
    return [name.strip() for names in given for name in names.split(",") if name.strip()]


def writing_options(command: Command) -> Command:
    """Give a command the options that fix files or write a baseline."""
    return _with_options(command, _WRITING_OPTIONS)


def _with_options(command: Command, options: tuple[Callable[[Command], Command], ...]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
