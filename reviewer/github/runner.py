"""What a GitHub Actions runner gives a step, and what it takes back: log, annotations, job summary, outputs."""

import os
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import msgspec

from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Severity
from reviewer.github.host import Host
from reviewer.github.outcome import Outcome
from reviewer.github.payloads import Event
from reviewer.report import formats
from reviewer.report.escaping import for_log, prose
from reviewer.report.github import annotation
from reviewer.report.markdown import fitted

# The runner refuses a summary over 1 MiB outright. The rest is room for remarks.
_SUMMARY_BYTES = 1_000_000
_SUMMARY_ITEMS = 1000


def read_event() -> tuple[str, Event]:
    """The name and payload of the event that started the workflow."""
    name, path = os.environ.get("GITHUB_EVENT_NAME", "unnamed"), os.environ["GITHUB_EVENT_PATH"]
    try:
        return name, msgspec.json.decode(Path(path).read_bytes().decode("utf-8-sig", "replace"), type=Event)
    except OSError as error:
        raise ReviewerError(f"cannot read {path}: {error.strerror}; check GITHUB_EVENT_PATH") from None
    except msgspec.DecodeError as error:
        raise ReviewerError(f"{path} is not an event's payload ({error}); check GITHUB_EVENT_PATH") from None


@dataclass(frozen=True)
class Runner:
    """The step that we run in. Outside Actions there is only the log."""

    host: Host
    format_name: str
    output: Path | None
    in_actions: bool

    @property
    def run_url(self) -> str:
        """The page with the job summary."""
        run = os.environ.get("GITHUB_RUN_ID") if self.in_actions else None
        return f"{self.host.repository_url}/actions/runs/{run}" if run else ""

    def log(self, text: str) -> None:
        """Print text that may quote the pull request."""
        _print(for_log(text) + "\n", self._side_channel)

    def remark(self, level: str, text: str) -> None:
        """Say something about the run itself, where its reader will see it."""
        if self.in_actions:
            _print(annotation(level, text) + "\n", self._side_channel)
            _append("GITHUB_STEP_SUMMARY", f"\n> {prose(text)}\n")
        else:
            self.log(text)

    def annotate(self, outcome: Outcome) -> None:
        """Show the findings on the diff, which needs no permission."""
        if self.in_actions and (self.format_name != "github" or self.output):
            _print(formats.render("github", outcome.report, outcome.review), self._side_channel)

    def record(self, outcome: Outcome) -> None:
        """Write the report, the job summary and the outputs, none of which can be refused."""
        report, review = outcome.report, outcome.review
        rendered = formats.render(self.format_name, report, review)
        if self.output:
            self.output.write_bytes(rendered.encode(errors="backslashreplace"))
            self.log(formats.render("text", report, review))
        else:
            _print(rendered if self.format_name == "github" else for_log(rendered), sys.stdout)
        if not self.in_actions:
            return
        page = fitted(lambda most: outcome.render("markdown/report", most=most), _SUMMARY_ITEMS, _SUMMARY_BYTES)
        _append("GITHUB_STEP_SUMMARY", page)
        counts = Counter(finding.severity for finding in report.findings if finding.status == "new")
        outputs = {
            "passed": str(report.gate.passed).lower(),
            "complete": str(report.gate.complete).lower(),
            "commit": outcome.commit,
            **{f"{severity}s": counts[severity] for severity in Severity},
            "report": self.output or "",
        }
        _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))

    @property
    def _side_channel(self) -> TextIO:
        """A program may be reading the report on standard output. The runner reads both streams."""
        return sys.stdout if self.output or self.format_name in ("text", "github") else sys.stderr


def _print(text: str, stream: TextIO) -> None:
    stream.buffer.write(text.encode(errors="backslashreplace"))
    stream.buffer.flush()


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("ab") as file:
            file.write(text.encode(errors="backslashreplace"))
