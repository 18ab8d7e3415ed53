"""`reviewer init`."""

import re
import sys
import textwrap
from pathlib import Path

import click

from reviewer.cli.options import directory_option
from reviewer.core.errors import ReviewerError
from reviewer.core.wording import counted, joined
from reviewer.engine.jobs import opened
from reviewer.engine.review import Job
from reviewer.repo.place import place_at
from reviewer.repo.writing import write_files
from reviewer.settings.schema import Settings

_NEXT_STEPS = """
Next:
  reviewer replay         see what it would have said of your last commits
  reviewer audit          see what there is
  reviewer audit --fix    mend what is mechanical
  reviewer audit --write-baseline .reviewer-baseline.jsonl
                          freeze the rest
  {install:<24}switch the pre-commit hook on"""
_LOCAL_HOOK = """\
The pre-commit hook needs `reviewer` on each contributor's PATH. To have pre-commit install it instead, delete the entry
and run `reviewer init --action OWNER/REPO@REF`."""


@click.command()
@click.option("--action", metavar="OWNER/REPO@REF", help="Where the workflows and pre-commit take reviewer from.")
@click.option("--claude-code", is_flag=True, help="Also add the Stop hook to .claude/settings.json.")
@click.option("--dry-run", is_flag=True, help="Show the files and write nothing.")
@click.option("--yes", is_flag=True, help="Write without asking, as it does when there is no terminal.")
@directory_option
def init(action: str | None, claude_code: bool, dry_run: bool, yes: bool, directory: Path) -> int:
    """Write settings that fit this repository, the workflows and the pre-commit hook. Nothing is overwritten."""
    from reviewer.cli.adoption.plan import UNKNOWN_ACTION, Workflow, default_branch, hook_runner, plan
    from reviewer.cli.adoption.survey import survey

    if action is not None and not re.fullmatch(r"[\w.-]+(/[\w.-]+)+@[\w./-]+", action):
        raise ReviewerError(f"--action is {action!r}; write it as OWNER/REPO@REF")
    place = place_at(directory)
    if place.root is None:
        raise ReviewerError("this repository has no work tree to write in; run `reviewer init` in a clone")
    snapshot = place.snapshot()
    with opened(Job(snapshot, None, snapshot, Settings(), rules=(), git=place.git)) as review:
        found, workflow = survey(review.head), Workflow(action, default_branch(place.git))
        steps = plan(place.root, review.head, found, workflow, claude_code)
        for step in steps:
            click.echo(f"{click.style(step.path, bold=True)}: {step.heading}\n")
            if step.text:
                click.echo(textwrap.indent(step.text, "    "))
        writes = [step for step in steps if step.data is not None]
        if dry_run or not writes or not (yes or _agrees(counted(len(writes), "file"))):
            click.echo("Nothing was written.")
            return 0
        # The question can stand for minutes.
        if plan(place.root, review.head, found, workflow, claude_code) != steps:
            raise ReviewerError("these files changed in the meantime, so nothing was written; run it again")
    write_files({place.root / step.path: step.data for step in writes})
    next_steps = _NEXT_STEPS.format(install=f"{hook_runner(steps)} install")
    click.echo(f"Wrote {', '.join(step.path for step in writes)}.\n{next_steps}")
    placeholder = UNKNOWN_ACTION.partition("@")[0]
    if unfinished := [step.path for step in writes if placeholder in step.text]:
        click.echo(f"\nIn {joined(unfinished)}, replace {placeholder} and its version with where reviewer lives.")
    if any(re.search(r"entry\W+reviewer hook", step.text) for step in writes):
        click.echo(f"\n{_LOCAL_HOOK}")
    return 0


def _agrees(files: str) -> bool:
    # Python writes a prompt to standard error, so with that redirected nobody would see the question.
    has_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
    return not has_terminal or click.confirm(f"Write {files}?", default=True)
