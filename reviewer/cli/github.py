"""`reviewer github`."""

import os
import re
from contextlib import closing
from dataclasses import replace

import click

from reviewer.cli.options import Invocation, review_options
from reviewer.core.errors import ReviewerError


@click.command()
@click.option("--pr", metavar="OWNER/REPO#N", help="Review this pull request, not the one in a workflow's event.")
@click.option("--dry-run", is_flag=True, help="Print what would be posted, and post nothing.")
@review_options
def github(invocation: Invocation, pr: str | None, dry_run: bool) -> int:
    """Review a pull request on GitHub and comment on it. The token comes from GITHUB_TOKEN."""
    # These bring in PyGithub and Jinja, which the other commands should not wait for.
    from reviewer.github.client import Client
    from reviewer.github.events import handle, review_by_hand
    from reviewer.github.host import take_host
    from reviewer.github.run import Run
    from reviewer.github.runner import Runner, read_event

    named = re.fullmatch(r"([^#]+)#([0-9]{1,9})", pr or "")
    if pr is not None and not named:
        raise ReviewerError(f"--pr cannot be {pr!r}; write it as OWNER/REPO#N")
    if not named and "GITHUB_EVENT_PATH" not in os.environ:
        raise ReviewerError("there is no GitHub event here; outside Actions, use --pr OWNER/REPO#N --dry-run")
    host = take_host(named[1] if named else os.environ.get("GITHUB_REPOSITORY", ""))
    runner = Runner(host, invocation.format_name, invocation.output, in_actions=not named)
    # A workflow's own repository is trusted: its rules and hooks are read from the base branch.
    options = replace(invocation.options, trust_repo=invocation.options.trust_repo or runner.in_actions)
    try:
        with closing(Client(host)) as client:
            run = Run(runner, client, invocation.directory, options, invocation.model)
            passed = review_by_hand(run, int(named[2]), dry_run) if named else handle(run, *read_event(), dry_run)
    except ReviewerError as error:
        if runner.in_actions:
            runner.remark("error", f"The review could not run: {error}")
        raise
    return 0 if passed else 1
