"""The options that the reviewing commands share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import click

from reviewer.cli.model_options import model_options, model_stages
from reviewer.jobs import Options
from reviewer.report.formats import FORMATS
from reviewer.settings.schema import FailOn, Profile

FILE = click.Path(dir_okay=False, path_type=Path)

directory_option = click.option(
    "-C",
    "directory",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="Work on the repository or folder here.",
)
config_option = click.option("--config", type=FILE, help="Read settings from this file, not from the repository.")
trust_option = click.option("--trust-repo", is_flag=True, help="Run the repository's own rules and hooks.")

_OPTIONS = (
    directory_option,
    config_option,
    click.option(
        "--format", "format_name", type=click.Choice(FORMATS), default="text", help="How to write the report."
    ),
    click.option("--output", type=FILE, help="Write the report to this file."),
    click.option("--profile", type=click.Choice(get_args(Profile)), help="assertive also shows suspicions."),
    click.option("--select", metavar="ID,...", multiple=True, help="Report only these rules."),
    click.option("--fail-on", type=click.Choice(get_args(FailOn)), help="The mildest new finding that fails the gate."),
    click.option("--baseline", type=FILE, help="Treat the findings in this file as existing."),
    trust_option,
    model_options,
)


@dataclass(frozen=True)
class Invocation:
    """Where to look, how to review and where the report goes."""

    directory: Path
    options: Options
    format_name: str
    output: Path | None


def review_options(command: Callable[..., int]) -> Callable[..., int]:
    """Give a command the shared options, gathered into an Invocation as its first argument."""

    @functools.wraps(command)
    def gathered(**given: Any) -> int:
        options = Options(
            config=given.pop("config"),
            profile=given.pop("profile"),
            fail_on=given.pop("fail_on"),
            select=[name.strip() for names in given.pop("select") for name in names.split(",") if name.strip()],
            baseline=given.pop("baseline"),
            trust_repo=given.pop("trust_repo"),
            stages=model_stages(given),
        )
        return command(
            Invocation(given.pop("directory"), options, given.pop("format_name"), given.pop("output")), **given
        )

    decorated: Callable[..., int] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
