"""The summary comment: the verdict, a line for each finding, and in full those that have no thread."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.checks.walkthrough import Walkthrough
from reviewer.core.findings import Finding
from reviewer.engine.triage.gate import blocks
from reviewer.github.conversation import Thread
from reviewer.github.inline import BODY_BYTES, without_threads
from reviewer.github.marker import SummaryMarker, marked
from reviewer.github.outcome import Outcome
from reviewer.github.threads import threads_of
from reviewer.model.assist import Description
from reviewer.report.anchors import Hunks, anchor_for
from reviewer.report.markdown import fitted

_MOST_ITEMS = 50


class Guide(NamedTuple):
    """The walkthrough, with the model's prose if there is any."""

    walkthrough: Walkthrough
    description: Description | None


class _Listed(NamedTuple):
    finding: Finding
    url: str = ""
    quiet: bool = False


def summary_body(outcome: Outcome, threads: Sequence[Thread], hunks: Hunks, guide: Guide, run_url: str) -> str:
    """The comment, cut between findings if it would be too long."""
    review, report = outcome.review, outcome.report
    owners = threads_of(outcome, threads)
    listed: list[_Listed] = []
    outside: list[Finding] = []
    held_back: list[Finding] = []
    for finding in outcome.worth_a_comment:
        if own := [owners[item.fingerprint] for item in finding.occurrences if item.fingerprint in owners]:
            thread = min(own, key=lambda thread: thread.quiet)
            listed.append(_Listed(finding, thread.comment.html_url, thread.quiet))
        else:
            listed.append(_Listed(finding))
        if rest := without_threads(finding, owners, outcome):
            (held_back if anchor_for(rest, hunks, review.head) else outside).append(rest)
    longest = max(len(report.findings), len(report.skipped), len(report.notices))

    def render_with(most: int) -> str:
        text = outcome.render(
            "github/summary",
            listed=listed,
            thread_urls={fingerprint: thread.comment.html_url for fingerprint, thread in owners.items()},
            outside=outside,
            held_back=held_back,
            blocks=lambda finding: blocks(finding, review.settings),
            guide=guide,
            most=most,
            full_report=run_url if longest > most else "",
        )
        return marked(SummaryMarker(outcome.commit), text)

    return fitted(render_with, _MOST_ITEMS, BODY_BYTES)
