"""The report as GitLab's Code Quality report."""

import hashlib
import json

from msgspec.structs import replace

from reviewer.core.findings import Finding, Location, Report, Severity, Skipped
from reviewer.core.wording import printable, shortened
from reviewer.engine.review import Review
from reviewer.report.escaping import json_for_log
from reviewer.report.plain import sentences, skip_sentence, stand_in_path

_LEVELS = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.NOTE: "info"}
_DESCRIPTION_CHARACTERS = 2000


def render(report: Report, review: Review) -> str:
    """One item for each place of a new finding, and for each skip."""
    new = [item for finding in report.findings if finding.status == "new" for item in finding.occurrences]
    items = [_item(finding, review) for finding in (*new, *map(_as_finding, report.skipped))]
    return json_for_log(json.dumps(items, indent=1)) + "\n"


def _as_finding(item: Skipped) -> Finding:
    message, severity = skip_sentence(item), Severity.ERROR if item.required else Severity.NOTE
    fingerprint = hashlib.sha256(printable(message).encode()).hexdigest()[:16]
    return Finding("skipped", severity, Location(item.path or "", 0, 0), message, fingerprint=fingerprint)


def _item(finding: Finding, review: Review) -> dict[str, object]:
    description = " · ".join(" ".join(text.split()) for text in sentences(replace(finding, also=())))
    return {
        "description": printable(shortened(description, _DESCRIPTION_CHARACTERS)),
        "check_name": finding.rule,
        "fingerprint": finding.fingerprint,
        "severity": _LEVELS[finding.severity],
        "location": {
            "path": printable(finding.location.path or stand_in_path(review)),
            "lines": {"begin": finding.location.line or 1},
        },
    }
