"""The Stop hook of Claude Code, which hands new errors and warnings back to the agent."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import click
import msgspec
from click.core import ParameterSource

from reviewer.cli.diff import repository_at
from reviewer.cli.isolation import shut_out_reviewed_tree
from reviewer.cli.options import Invocation
from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Finding, Report, Severity
from reviewer.engine.jobs import opened
from reviewer.engine.pipeline import run
from reviewer.engine.uncommitted import uncommitted_job
from reviewer.facts.cache import cache_folder
from reviewer.repo.writing import write_files

FLAG = "--claude-code"
FAILED = 1
"""Claude Code shows this status to the user. Our usual 2 would keep the agent from stopping."""

_NOT_FOR_AGENTS = {"files": "file names", "format_name": "--format", "output": "--output", "fail_on": "--fail-on"}


class _Stop(msgspec.Struct):
    hook_event_name: Literal["Stop"] = "Stop"
    cwd: str = ""
    session_id: str = ""
    stop_hook_active: bool = False


class _Told:
    """The warnings that the latest session in a work tree has heard. It may leave them, so each is said once."""

    def __init__(self, root: Path, session: str) -> None:
        self._file = cache_folder() / "told" / hashlib.sha256(os.fsencode(root)).hexdigest()
        self._session = session
        self._heard: list[str] = []
        with suppress(OSError, ValueError):
            self._heard = msgspec.json.decode(self._file.read_bytes(), type=dict[str, list[str]]).get(session, [])

    def __contains__(self, finding: Finding) -> bool:
        is_heard = all(item.fingerprint in self._heard for item in finding.occurrences)
        return is_heard and finding.severity != Severity.ERROR

    def keep_only(self, findings: Iterable[Finding]) -> None:
        """A warning that went away is news again if it returns."""
        heard = [item.fingerprint for finding in findings for item in finding.occurrences]
        if self._session and heard != self._heard:
            with suppress(ReviewerError):
                write_files({self._file: msgspec.json.encode({self._session: heard})})


def stop_hook(invocation: Invocation) -> int:
    """Print a decision if the agent has something to mend, and return the exit status."""
    if refused := [label for name, label in _NOT_FOR_AGENTS.items() if _is_given(name)]:
        raise ReviewerError(f"{FLAG} answers in Claude Code's own form; drop {refused[0]}")
    stop = _read_event()
    # A hook has already sent the agent back in this turn.
    if stop.stop_hook_active:
        return 0
    repository = repository_at(invocation.directory if _is_given("directory") else _folder_of(stop))
    job = uncommitted_job(repository, None, False, invocation.options, with_branch=False)
    told = _Told(repository.root or Path(), stop.session_id)
    with opened(job) as review:
        report = run(review) if review.change and review.change.files else Report()
        found = [one for one in report.findings if one.status == "new" and one.severity != Severity.NOTE]
        unchecked = [f"{item.path or item.rule}: {item.reason}" for item in report.skipped if item.required]
        said: list[Finding] = []
        if news := [finding for finding in found if finding not in told]:
            from reviewer.report.agent import handed_back

            reason, said = handed_back(news, unchecked, review.head)
            click.echo(json.dumps({"decision": "block", "reason": reason}))
    told.keep_only([*said, *(finding for finding in found if finding in told)])
    if unchecked and not news:
        raise ReviewerError(f"not all was checked ({unchecked[0]}); run `reviewer diff` for the whole report")
    return 0


def _is_given(parameter: str) -> bool:
    context = click.get_current_context()
    return context.get_parameter_source(parameter) == ParameterSource.COMMANDLINE and bool(context.params[parameter])


def _read_event() -> _Stop:
    try:
        return msgspec.convert(json.loads(b"" if sys.stdin.isatty() else sys.stdin.buffer.read()), _Stop)
    except (ValueError, msgspec.ValidationError) as error:
        raise ReviewerError(
            f"standard input is not Claude Code's Stop event ({error}); by hand, run `reviewer diff`"
        ) from None


def _folder_of(stop: _Stop) -> Path:
    """In a worktree this moves with the agent, while CLAUDE_PROJECT_DIR does not."""
    folder = Path(stop.cwd).resolve()
    if not folder.is_dir():
        raise ReviewerError(f"the event's `cwd`, {folder}, is not a folder; name the repository with -C")
    shut_out_reviewed_tree([str(folder)])
    return folder
