"""Findings as the page's data, and the lines of source that they quote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from reviewer.core.findings import Edit, Finding, Fix, Location
from reviewer.core.wording import standing
from reviewer.engine.review import Review
from reviewer.repo.edits import whole_fix
from reviewer.report.html_text import Cell, Row, clipped, side_by_side
from reviewer.report.overview import area_of, heading_of
from reviewer.report.repeats import beside_fix
from reviewer.tree import Tree

CONTEXT_LINES = 2
_MOST_LINES_OF_A_PLACE = 12
_MOST_ROWS_OF_A_FIX = 40
_LONGEST_OUTPUT = 4000


def finding_data(finding: Finding, review: Review) -> dict[str, Any]:
    """One finding with all its places."""
    fix = whole_fix(finding)
    return {
        "rule": finding.rule,
        "heading": heading_of(finding.rule),
        "severity": finding.severity,
        "status": finding.status,
        "confidence": standing(finding) or "certain",
        "message": finding.message,
        # `--fix` never acts on a suspicion.
        "fix": "none" if fix is None else "safe" if fix.safe and not finding.suspected else "unsafe",
        "places": [_occurrence(item, finding, review) for item in finding.occurrences],
    }


def quoted_sources(findings: Iterable[Finding], tree: Tree) -> list[tuple[str, list[Cell]]]:
    """For each file, the lines that some finding shows. Each is held once however many findings quote it."""
    wanted: defaultdict[str, set[int]] = defaultdict(set)
    for finding in findings:
        for item in finding.occurrences:
            for path, lines in _quoted(item):
                wanted[path].update(lines)
    return [
        (path, [(line, clipped(source.lines[line - 1])) for line in sorted(lines) if 0 < line <= len(source.lines)])
        for path, lines in wanted.items()
        if (source := tree.source(path))
    ]


def _quoted(item: Finding) -> Iterator[tuple[str, range]]:
    for place, context in ((item.location, CONTEXT_LINES), (item.cause, 0)):
        if place and place.line:
            last = min(place.end_line, place.line + _MOST_LINES_OF_A_PLACE - 1)
            yield place.path, range(place.line - context, last + context + 1)
    yield from ((step.path, range(step.line, step.line + 1)) for step in item.evidence if step.path and step.line)


def _occurrence(item: Finding, finding: Finding, review: Review) -> dict[str, Any]:
    return {
        **_place(item.location),
        "area": area_of(item.location.path, review),
        "message": "" if item.message == finding.message else item.message,
        "cause": item.cause and _place(item.cause),
        "evidence": [
            {
                "text": step.text,
                "path": step.path,
                "line": step.line,
                "output": step.output and clipped(step.output, _LONGEST_OUTPUT),
            }
            for step in beside_fix(item.evidence, item.fix)
        ],
        "fix": item.fix and _fix(item.fix, review.head),
    }


def _place(location: Location) -> dict[str, Any]:
    return {"path": location.path, "line": location.line, "endLine": location.end_line}


def _fix(fix: Fix, tree: Tree) -> dict[str, Any]:
    by_path: defaultdict[str, list[Row]] = defaultdict(list)
    growth: defaultdict[str, int] = defaultdict(int)
    for edit in sorted(fix.edits, key=lambda edit: edit.line):
        if len(rows := by_path[edit.path]) <= _MOST_ROWS_OF_A_FIX:
            old, new = _sides(edit, tree)
            rows += [None] if rows else []
            rows += side_by_side([*enumerate(old, edit.line)], [*enumerate(new, edit.line + growth[edit.path])])
            growth[edit.path] += len(new) - len(old)
    edits = [
        (path, rows if len(rows) <= _MOST_ROWS_OF_A_FIX else [*rows[:_MOST_ROWS_OF_A_FIX], None])
        for path, rows in by_path.items()
    ]
    return {"description": fix.description, "safe": fix.safe, "edits": edits}


def _sides(edit: Edit, tree: Tree) -> tuple[list[str], list[str]]:
    source = tree.source(edit.path)
    old = source.lines[edit.line - 1 : edit.end_line] if source else []
    return old, edit.text.removesuffix("\n").split("\n") if edit.text else []
