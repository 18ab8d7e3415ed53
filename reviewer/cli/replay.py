"""`reviewer replay`."""

import importlib
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from reviewer.cli import options
from reviewer.cli.progress import ProgressBar
from reviewer.cli.running import require_folders
from reviewer.core.errors import ReviewerError
from reviewer.engine.jobs import Options
from reviewer.repo.repository import Repository
from reviewer.report.escaping import for_stdout

_COMMITS_PER_LINE = 10


@click.command()
@click.argument("branch", default="HEAD")
@click.option(
    "-n", "--commits", type=click.IntRange(1, 1_000_000), default=200, help="How many commits; 200 by default."
)
@click.option(
    "--format", "format_name", type=click.Choice(("text", "json", "html")), default="text", help="The report's format."
)
@options.output_option
@options.directory_option
@options.config_option
@options.profile_option
@options.select_option
@options.fail_on_option
@options.trust_option
def replay(branch: str, commits: int, format_name: str, output: Path | None, directory: Path, **chosen: Any) -> int:
    """Review a branch's last commits as pull requests, and see which findings were later fixed."""
    from reviewer.engine.replay import running

    require_folders(output)
    if (repository := Repository.find(directory)) is None:
        raise ReviewerError(f"{directory} is not in a git repository, so it has no history; run this in a clone")
    chosen["select"] = options.selected(chosen["select"])
    with closing(_Progress()) as progress:
        result = running.replay(repository, branch, commits, Options(**chosen), progress.draw)
    writer = importlib.import_module(f"reviewer.report.replay.{format_name}")
    if output:
        output.write_bytes(writer.render(result).encode(errors="backslashreplace"))
    elif format_name == "text":
        from rich.console import Console

        Console().print(writer.as_text(result, complete=False), soft_wrap=True)
    else:
        click.echo(for_stdout(writer.render(result)).encode(errors="backslashreplace"), nl=False)
    return 0


class _Progress(ProgressBar):
    """A replay takes minutes, so a log gets a line now and then in place of the bar."""

    _logged = 0

    def draw(self, activity: str, done: int, total: int) -> None:
        super().draw(activity, done, total)
        if done >= self._logged + _COMMITS_PER_LINE and not sys.stderr.isatty():
            self._logged = done
            click.echo(f"Replayed {done:,} of {total:,} commits.", err=True)
