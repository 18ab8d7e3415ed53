"""The tables with which an audit opens in a terminal."""

from collections.abc import Iterator

from rich.text import Text

from reviewer.core.findings import Severity
from reviewer.core.wording import counted
from reviewer.report.overview import Overview, Row
from reviewer.report.text_findings import COLOURS, prose, styled

_MOST_ROWS = 8


def overview_lines(overview: Overview) -> Iterator[Text]:
    """The worst recipes, the worst rules and what is fixable, counted in places."""
    width = max(len(row.name) for row in [*overview.areas[:_MOST_ROWS], *overview.rules[:_MOST_ROWS]])
    for title, rows in (("Recipe or folder", overview.areas), ("Rule", overview.rules)):
        yield from _table(title, rows, max(width, len("Recipe or folder")))
    total = overview.total
    if total.safe_fixes or total.unsafe_fixes:
        parts = [f"`--fix` mends {total.safe_fixes:,}"] * bool(total.safe_fixes)
        parts += [f"`--fix --unsafe-fixes` mends {total.safe_fixes + total.unsafe_fixes:,}"] * bool(total.unsafe_fixes)
        yield prose("", f"Of {counted(total.by_severity.total(), 'place')}, {' and '.join(parts)}.")
        yield Text()


def _table(title: str, rows: list[Row], width: int) -> Iterator[Text]:
    yield styled((f"{title:<{width}}   errors warnings    notes  fixable", "bold"))
    for row in rows[:_MOST_ROWS]:
        counts = [(row.by_severity[severity], COLOURS[severity]) for severity in reversed(Severity)]
        cells = [*counts, (row.safe_fixes + row.unsafe_fixes, "green")]
        yield styled(
            (f"{row.name:<{width}}", ""), *((f"{n:>9,}", style) if n else (f"{'-':>9}", "dim") for n, style in cells)
        )
    if len(rows) > _MOST_ROWS:
        yield styled((f"and {len(rows) - _MOST_ROWS} more", "dim"))
    yield Text()
