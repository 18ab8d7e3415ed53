"""The `reviewer` command, and the one place where errors become messages and exit codes."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

import click

from reviewer.cli import claude_code
from reviewer.cli.audit import audit
from reviewer.cli.config import config
from reviewer.cli.diff import diff
from reviewer.cli.github import github
from reviewer.cli.hook import hook
from reviewer.cli.init import init
from reviewer.cli.replay import replay
from reviewer.cli.rules import rules
from reviewer.core.errors import ReviewerError
from reviewer.core.wording import printable
from reviewer.facts.extraction import crash_reason
from reviewer.report.escaping import for_log

COULD_NOT_RUN = 2
INTERRUPTED = 130


@click.group(
    commands=[diff, audit, replay, github, hook, init, rules, config],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="recipe-reviewer")
def reviewer() -> None:
    """Review changes to Python ML repositories.

    Exit status: 0 the gate passed, 1 it failed, 2 the review could not run.
    """


def run_command(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Source lines must not crash a terminal that cannot show them.
        sys.stdout.reconfigure(errors="backslashreplace")
    # A run builds many long-lived objects, and it is not worth freeing them one by one at the end.
    atexit.register(gc.freeze)
    status = _status_of(arguments)
    is_stop_hook = "hook" in arguments and any(word.startswith(claude_code.FLAG) for word in arguments)
    return claude_code.FAILED if is_stop_hook and status == COULD_NOT_RUN else status


def _status_of(arguments: Sequence[str]) -> int:
    try:
        return int(reviewer.main(arguments, "reviewer", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return COULD_NOT_RUN
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "reviewer"
        return _refuse(f"{error.format_message()} See `{command} --help`.")
    except click.Abort:
        return INTERRUPTED
    except ReviewerError as error:
        return _refuse(str(error))
    except Exception as error:
        if os.environ.get("REVIEWER_DEBUG"):
            raise
        if isinstance(error, OSError):
            return _refuse(f"{error}; check the path, its permissions and the free space")
        return _refuse(f"{crash_reason(error)}; please report it, with the traceback that REVIEWER_DEBUG=1 prints")


def _refuse(message: str) -> int:
    print(f"reviewer: {for_log(printable(' '.join(message.splitlines())))}", file=sys.stderr)
    return COULD_NOT_RUN
