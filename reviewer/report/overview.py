"""An audit at a glance: where its new findings are, which rules they break, and how many a fix removes."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from reviewer.core.findings import Finding, Report, Severity
from reviewer.engine.review import Review
from reviewer.semantics.units import Units
from reviewer.tools.style import is_style_lint

ROOT_AREA = "."
STYLE_LINT = "style lint"
_AREA_DEPTH = 2


class Row(NamedTuple):
    """The occurrences of one area or rule."""

    name: str
    by_severity: Counter[Severity]
    safe_fixes: int
    unsafe_fixes: int


class Overview(NamedTuple):
    """Counts of new occurrences. Rows are worst first, and `cells` is by (area, rule)."""

    total: Row
    areas: list[Row]
    rules: list[Row]
    cells: dict[tuple[str, str], Row]


def area_of(path: str, review: Review) -> str:
    """The recipe that holds a file or, outside any recipe, its top folders."""
    return review.head.shared(Units).likely_unit(path) or "/".join(path.split("/")[:-1][:_AREA_DEPTH]) or ROOT_AREA


def heading_of(rule_id: str) -> str:
    """The row under which a rule is counted. A linter has too many codes for each to have its own."""
    return STYLE_LINT if is_style_lint(rule_id) else rule_id


def overview(report: Report, review: Review) -> Overview:
    """Count a report's new occurrences."""
    new = [item for finding in report.findings if finding.status == "new" for item in finding.occurrences]
    areas = {path: area_of(path, review) for path in {item.location.path for item in new}}
    by_cell = defaultdict(list)
    for item in new:
        by_cell[areas[item.location.path], heading_of(item.rule)].append(item)
    return Overview(
        _row("", new),
        _rows(new, lambda item: areas[item.location.path]),
        _rows(new, lambda item: heading_of(item.rule)),
        {cell: _row(cell[1], items) for cell, items in by_cell.items()},
    )


def _rows(occurrences: list[Finding], name_of: Callable[[Finding], str]) -> list[Row]:
    by_name = defaultdict(list)
    for item in occurrences:
        by_name[name_of(item)].append(item)
    rows = [_row(name, items) for name, items in by_name.items()]
    return sorted(rows, key=lambda row: ([-row.by_severity[severity] for severity in reversed(Severity)], row.name))


def _row(name: str, occurrences: list[Finding]) -> Row:
    safety = Counter(item.fix.safe for item in occurrences if item.fix and not item.suspected)
    return Row(name, Counter(item.severity for item in occurrences), safety[True], safety[False])
