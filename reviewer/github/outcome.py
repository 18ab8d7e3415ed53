"""A finished review, with what the bot must know beyond the report."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from reviewer.core.findings import Finding, Report, Severity, Skipped
from reviewer.core.rule_ids import family
from reviewer.engine.jobs import opened
from reviewer.engine.pipeline import finished, run
from reviewer.engine.review import Job, Review
from reviewer.github.history import Fetcher, History
from reviewer.report.markdown_writer import MarkdownWriter


@dataclasses.dataclass(frozen=True)
class Outcome:
    """`unfiltered` also has the findings that the profile hides: those are not fixed."""

    review: Review
    report: Report
    unfiltered: tuple[Finding, ...]
    with_model: bool
    writer: MarkdownWriter
    history: History

    @property
    def commit(self) -> str:
        """The commit that was reviewed."""
        return self.review.job.head.commit or ""

    @property
    def worth_a_comment(self) -> list[Finding]:
        """The new errors and warnings, worst first."""
        return [item for item in self.report.findings if item.status == "new" and item.severity != Severity.NOTE]

    def render(self, template: str, **values: object) -> str:
        """A Markdown template, such as `github/summary`, filled in for this report."""
        return self.writer.render(f"{template}.md.j2", report=self.report, **values)

    def with_report(self, **changes: Any) -> "Outcome":
        """This outcome with some fields of its report changed."""
        return dataclasses.replace(self, report=replace(self.report, **changes))

    def checked(self, rule: str, path: str) -> bool:
        """Whether a rule ran on a file, so that its silence means something."""
        source = family(rule)
        if source not in ("model", "hook", "check"):
            return self.review.checked(rule, path)
        missed = any(item.path in (None, path) and item.rule in (rule, source) for item in self.report.skipped)
        return self.review.selects(rule) and not missed and (source != "model" or self.with_model)


@contextmanager
def reviewed(job: Job, repository_url: str, fetcher: Fetcher, with_model: bool) -> Iterator[Outcome]:
    """Run a job, and keep its trees open for what is written about it."""
    unfiltered: list[Finding] = []

    def remember(review: Review, report: Report) -> Report:
        unfiltered.extend(report.findings)
        return report

    with opened(dataclasses.replace(job, stages=[*job.stages, remember])) as review:
        report = run(review)
        writer = MarkdownWriter(review, repository_url)
        yield Outcome(review, report, tuple(unfiltered), with_model, writer, History(review, fetcher))


def before_the_model(review: Review, report: Report, repository_url: str, fetcher: Fetcher) -> Outcome:
    """What can be said already. Suspicions wait, since the model may yet refute them."""
    waiting = Skipped(None, "it is still at work; if this stays, its job was cancelled", "model")
    certain = tuple(finding for finding in report.findings if not finding.suspected)
    early = finished(replace(report, findings=certain, skipped=(*report.skipped, waiting)), review)
    return Outcome(
        review, early, report.findings, False, MarkdownWriter(review, repository_url), History(review, fetcher)
    )
