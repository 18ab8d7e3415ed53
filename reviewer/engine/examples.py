"""Running the examples that stand beside a rule."""

import textwrap
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.core.findings import Finding, Report
from reviewer.engine.jobs import baseline_in
from reviewer.engine.pipeline import review_edits, run
from reviewer.engine.review import Job, Review
from reviewer.facts.analyser import Analyser
from reviewer.repo.edits import compatible, fixed_files
from reviewer.repo.snapshot import Snapshot
from reviewer.rule import ChangeRule, Example, Files, Rule
from reviewer.settings.loading import settings_in

EXAMPLE_PATH = "example.py"


def failing_examples(rule: Rule, analyser: Analyser) -> Iterator[str]:
    """One line for each example that does not do what the rule says, or whose fix leaves a file unreadable."""
    for kind, examples in (("flags", rule.flags), ("allows", rule.allows)):
        for number, example in enumerate(examples):
            review = Review(example_job(rule, example), analyser)
            report = run(review)
            found = [finding for finding in report.findings if finding.status == "new"]
            if problem := _problem(kind, found, report) or _broken_fix(review, found):
                yield f"{rule.id}: {kind}[{number}] {problem}"


def _problem(kind: str, found: list[Finding], report: Report) -> str | None:
    if kind == "flags" and found:
        return None
    if found:
        return f"is flagged at line {found[0].location.line}: {found[0].message}"
    if report.skipped:
        return f"was not checked: {report.skipped[0].reason}"
    return "is not flagged" if kind == "flags" else None


def _broken_fix(review: Review, found: list[Finding]) -> str | None:
    fixes = compatible(item.fix for finding in found for item in finding.occurrences if item.fix)
    skipped = review_edits(review, fixed_files(review.job.head, fixes)).skipped if fixes else ()
    return f"is broken by its fix: {skipped[0].reason}" if skipped else None


def example_job(rule: Rule, example: Example) -> Job:
    """The audit or review of one example, with that rule alone."""
    if isinstance(example, tuple):
        base: Snapshot | None = Snapshot.of(_encoded(example[0]))
        head = Snapshot.of(_encoded({**example[0], **example[1]}))
    else:
        base = Snapshot.of({}) if isinstance(rule, ChangeRule) else None
        head = Snapshot.of(_encoded({EXAMPLE_PATH: example} if isinstance(example, str) else example))
    settings = replace(settings_in(head), profile="assertive")
    return Job(head, base, head, settings, [rule], baseline_in(head, settings), known_ids=[rule.id])


def _encoded(files: Files) -> dict[str, bytes]:
    return {path: f"{example_text(text)}\n".encode() for path, text in files.items()}


def example_text(text: str) -> str:
    """An example's text without the indentation and blank edges of the string that holds it."""
    return textwrap.dedent(text).strip("\n")
