"""The report as JSON. Programs depend on this shape: fields may be added, never changed or removed."""

import json
from typing import Any

import msgspec

from reviewer.core.findings import Evidence, Finding, Location, Report
from reviewer.engine.review import Review
from reviewer.repo.edits import whole_fix
from reviewer.report.coverage import shares
from reviewer.report.escaping import json_for_log

VERSION = 1


def render(report: Report, review: Review) -> str:
    """The whole report."""
    document = {
        "version": VERSION,
        "findings": [finding_as_json(finding) for finding in report.findings],
        "dismissed": [finding_as_json(item.finding) | {"reason": item.reason} for item in report.dismissed],
        "skipped": [{"path": item.path, "reason": item.reason, "rule": item.rule} for item in report.skipped],
        "notices": report.notices,
        "coverage": {f"{kind}s": share._asdict() for kind, share in shares(report.recipes).items()},
        "recipes": report.recipes,
        "usage": report.usage,
        "gate": report.gate,
    }
    return json_for_log(json.dumps(document, indent=1, default=msgspec.structs.asdict)) + "\n"


def finding_as_json(finding: Finding) -> dict[str, Any]:
    """One finding with all its places."""
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "status": finding.status,
        "confidence": "suspected" if finding.suspected else "certain",
        "verdict": finding.verdict,
        "basis": finding.basis,
        **_place(finding.location),
        "message": finding.message,
        "also": [_place(item.location) | {"fingerprint": item.fingerprint} for item in finding.also],
        "evidence": [
            _evidence(step) for step in dict.fromkeys(s for item in finding.occurrences for s in item.evidence)
        ],
        "cause": finding.cause and _place(finding.cause),
        "fingerprint": finding.fingerprint,
        "fix": whole_fix(finding),
    }


def _place(location: Location) -> dict[str, Any]:
    return {"path": location.path or None, "line": location.line or None, "end_line": location.end_line or None}


def _evidence(step: Evidence) -> dict[str, Any]:
    return {"text": step.text, "path": step.path, "line": step.line} | ({"output": step.output} if step.output else {})
