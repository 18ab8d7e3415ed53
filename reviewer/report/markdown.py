"""The report as Markdown, for a job summary, an issue or a wiki page."""

import sys
from collections.abc import Callable

from reviewer.core.findings import Report
from reviewer.engine.review import Review
from reviewer.report.markdown_writer import MarkdownWriter


def render(report: Report, review: Review) -> str:
    """The whole report."""
    return MarkdownWriter(review).render("markdown/report.md.j2", report=report, most=sys.maxsize)


def fitted(render_with: Callable[[int], str], most: int, limit: int) -> str:
    """A page of at most `limit` bytes. `render_with(most)` shows that many items of each list, and counts the rest."""
    while len((page := render_with(most)).encode()) > limit and most:
        most = most * 2 // 3
    return page
