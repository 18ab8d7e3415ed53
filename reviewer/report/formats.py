"""The output formats by name. Each is a module of this package with a `render(report, review)` function."""

import importlib

from reviewer.core.findings import Report
from reviewer.engine.review import Review

FORMATS = ("text", "json", "html", "sarif", "markdown", "github", "gitlab", "rdjson")


def render(name: str, report: Report, review: Review) -> str:
    """The report in one format. Only that format's libraries are imported."""
    rendered: str = importlib.import_module(f"reviewer.report.{name}").render(report, review)
    return rendered
