"""The report as one page that needs nothing else: its data as JSON, and the scripts that draw it."""

from typing import Any

from reviewer.core.findings import Report
from reviewer.core.rule_ids import family
from reviewer.core.wording import counted, place
from reviewer.engine.manual import summary
from reviewer.engine.review import Review
from reviewer.report.coverage import coverage_sentence
from reviewer.report.html_configs import inheritance
from reviewer.report.html_copies import families
from reviewer.report.html_findings import CONTEXT_LINES, finding_data, quoted_sources
from reviewer.report.html_page import sealed_page
from reviewer.report.overview import heading_of, overview

_SCRIPTS = ("elements.js", "heatmap.js", "findings.js", "copies.js", "configs.js", "recipes.js", "main.js")


def render(report: Report, review: Review) -> str:
    """The page."""
    texts = {"title": _title(review), "subject": _subject(review), "gate": report.gate, "page": _page(report, review)}
    return sealed_page("report.html.j2", ["report.css"], _SCRIPTS, texts)


def _page(report: Report, review: Review) -> dict[str, Any]:
    return {
        "findings": [finding_data(finding, review) for finding in report.findings],
        "sources": quoted_sources(report.findings, review.head),
        "context": CONTEXT_LINES,
        "rules": {
            name: _headline(name, review) for one in report.findings for name in (one.rule, heading_of(one.rule))
        },
        "heatMap": _heat_map(report, review),
        "recipes": report.recipes,
        "coverage": coverage_sentence(report.recipes, is_review=bool(review.change)),
        "families": families(review),
        "configs": inheritance(review),
        "notices": [_remark(item.kind, item.path, " ".join([item.text, *item.details])) for item in report.notices],
        "dismissed": [
            _remark(item.finding.rule, place(item.finding.location), f"{item.finding.message} ({item.reason})")
            for item in report.dismissed
        ],
        "skipped": [_remark(item.rule, item.path, item.reason) for item in report.skipped],
    }


def _heat_map(report: Report, review: Review) -> dict[str, Any]:
    counts = overview(report, review)
    cells = {
        key: (cell.by_severity.total(), max(cell.by_severity, key=lambda severity: severity.rank))
        for key, cell in counts.cells.items()
    }
    rules = [rule.name for rule in counts.rules]
    rows = [
        {"area": area.name, "total": area.by_severity.total(), "cells": [cells.get((area.name, r)) for r in rules]}
        for area in counts.areas
    ]
    return {"rules": rules, "rows": rows}


def _headline(rule_id: str, review: Review) -> str:
    rule = review.rules.get(family(rule_id))
    return summary(rule) if rule else rule_id


def _remark(label: str | None, where: str | None, text: str) -> dict[str, str]:
    return {"label": label or "", "place": where or "", "text": text}


def _title(review: Review) -> str:
    kind = "Review" if review.change else "Audit"
    return f"{kind} of {review.job.git.directory.name}" if review.job.git else kind


def _subject(review: Review) -> str:
    job = review.job
    head = f"commit {job.head.commit[:10]}" if job.head.commit else "the work tree"
    if review.change and job.base:
        base = f"commit {job.base.commit[:10]}" if job.base.commit else "the start"
        return f"{counted(len(review.change.files), 'file')} changed from {base} to {head}"
    limits = f", reported for {', '.join(job.paths)}" if job.paths else ""
    return f"{counted(len(job.head.files), 'file')} in {head}{limits}"
