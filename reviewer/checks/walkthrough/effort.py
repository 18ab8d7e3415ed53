"""How hard a change is to review, from 1 to 5."""

from bisect import bisect_right
from collections.abc import Sequence

from reviewer.checks.walkthrough.files import ChangedFile, Kind
from reviewer.core.findings import Report, Severity

# Costs are in lines of source.
_COST_OF_LINE: dict[Kind, float] = {"source": 1, "test": 0.4, "config": 0.5, "ci": 0.5, "dependencies": 0.5}
_COST_OF_OTHER_LINE = 0.1
_COST_OF_FILE = 3
_COST_OF_FINDING = 15
_STEPS = (25, 120, 450, 1500)


def effort(files: Sequence[ChangedFile], report: Report) -> int:
    """Grows with what there is to read and with the new warnings and errors there are to weigh."""
    reading = sum(file.lines_to_read * _COST_OF_LINE.get(file.kind, _COST_OF_OTHER_LINE) for file in files)
    opened = sum(not file.is_repeat for file in files)
    findings = sum(
        item.status == "new" and item.severity != Severity.NOTE and bool(item.location.path) for item in report.findings
    )
    return 1 + bisect_right(_STEPS, reading + opened * _COST_OF_FILE + findings * _COST_OF_FINDING)
