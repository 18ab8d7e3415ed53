"""snapshots -> parsed files -> rules and tools -> triage -> model -> report."""

from collections.abc import Mapping

from msgspec.structs import replace

from reviewer.core.findings import Finding, Fix, Report
from reviewer.engine.checking import guarded
from reviewer.engine.occurrences import Occurrences, occurrences
from reviewer.engine.recall import recalled
from reviewer.engine.recipes import COVERAGE, recipes_of
from reviewer.engine.review import Review
from reviewer.engine.triage.admission import add_new, triage
from reviewer.engine.triage.gate import gate_for
from reviewer.engine.triage.grouping import worst_first
from reviewer.engine.triage.skipping import skips


def judged(review: Review, found: Occurrences) -> Report:
    """The rules' report."""
    report = triage(review, found.at_head, found.at_base)
    return add_new(report, review, found.of_change) if review.change else report


def run(review: Review) -> Report:
    """Carry out a review or an audit."""
    found = recalled(review, occurrences)
    report = replace(judged(review, found), notices=tuple(found.notices))
    recipes = guarded(COVERAGE, [review.head], lambda: recipes_of(review, report, found.at_head, found.recipes))
    report = replace(report, recipes=tuple(recipes), skipped=skips(review))
    for stage in review.job.stages:
        report = stage(review, report)
    return finished(report, review)


def finished(report: Report, review: Review) -> Report:
    """A stage's report as readers get it: what the profile shows, worst first, with the gate."""
    shown = (_without_refused(finding, review.job.refused) for finding in review.shown(report.findings))
    report = replace(report, findings=worst_first(shown))
    return replace(report, gate=gate_for(report, review.settings))


def _without_refused(finding: Finding, refused: Mapping[Fix, str]) -> Finding:
    if not refused:
        return finding
    finding = replace(finding, also=tuple(_without_refused(item, refused) for item in finding.also))
    return finding.without_fix(refused[finding.fix]) if finding.fix and finding.fix in refused else finding


def review_edits(review: Review, files: Mapping[str, bytes | None]) -> Report:
    """What the rules would say of a further change that writes these files, such as a proposed fix."""
    head = review.job.head
    return run(review.with_job(base=head, head=head.overlay(files), stages=(), paths=(), left_out=()))
