"""The report as SARIF 2.1.0, within the limits of GitHub's code scanning."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from reviewer.core.findings import Evidence, Finding, Fix, Report, Skipped
from reviewer.core.rule_ids import family
from reviewer.core.wording import counted, shortened
from reviewer.engine.review import Review
from reviewer.report.escaping import json_for_log
from reviewer.report.plain import stand_in_path

Json = dict[str, Any]

MOST_RESULTS = 25_000
# GitHub takes 10 MB once the file is compressed and then encoded as base64.
MOST_COMPRESSED_BYTES = 7_000_000
_LONGEST_DESCRIPTION = 1024
_LONGEST_OUTPUT = 2000
_MOST_RELATED = 100

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_NOT_RULES = {
    "check": "A pre-merge check that this repository asks for failed.",
    "hook": "One of this repository's hooks failed.",
    "model": "The model found a fault in the change.",
}


def render(report: Report, review: Review) -> str:
    """One result for each place, so that each is an alert of its own. What does not fit is counted, mildest first.

    Waived findings are left out, because GitHub would open an alert for a suppressed result.
    """
    occurrences = [item for finding in report.findings for item in finding.occurrences]
    kept = min(len(occurrences), MOST_RESULTS)
    while True:
        run = _run(report, review, occurrences[:kept], len(occurrences) - kept)
        text = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, separators=(",", ":")) + "\n"
        if not kept or len(gzip.compress(text.encode(), compresslevel=6)) <= MOST_COMPRESSED_BYTES:
            return json_for_log(text)
        kept = kept * 3 // 4


def _run(report: Report, review: Review, occurrences: Sequence[Finding], left_out: int) -> Json:
    rule_ids = sorted({item.rule for item in occurrences})
    notifications = [_notification(item) for item in report.skipped]
    if left_out:
        reason = f"{counted(left_out, 'result')} did not fit in GitHub's limits; `--format json` lists them all"
        notifications.append(_notification(Skipped(None, reason)))
    driver = {"name": "reviewer", "version": version("recipe-reviewer"), "rules": [_rule(r, review) for r in rule_ids]}
    return {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(item, review) for item in occurrences],
        "properties": {"passed": report.gate.passed, "complete": report.gate.complete and not left_out},
    }


def _rule(rule_id: str, review: Review) -> Json:
    rule = review.rules.get(family(rule_id))
    manual = rule.manual if rule else _NOT_RULES.get(family(rule_id), rule_id)
    paragraphs = [" ".join(paragraph.split()) for paragraph in manual.split("\n\n")]
    # GitHub titles an alert with the short description, which a tool's codes would all share.
    title = paragraphs[0] if family(rule_id) == rule_id else f"{rule_id}: {paragraphs[0]}"
    return {
        "id": rule_id,
        "shortDescription": {"text": shortened(title, _LONGEST_DESCRIPTION)},
        "fullDescription": {"text": shortened(" ".join(paragraphs[:2]), _LONGEST_DESCRIPTION)},
        "help": {"text": manual, "markdown": manual},
        "defaultConfiguration": {"level": rule.severity if rule else "warning"},
    }


def _result(finding: Finding, review: Review) -> Json:
    place = finding.location
    related = [(step.text, step.path, step.line) for step in finding.evidence if step.path]
    if finding.cause:
        related.insert(0, ("This change caused it.", finding.cause.path, finding.cause.line))
    result: Json = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message("\n".join([finding.message, *map(_proof, finding.evidence[:_MOST_RELATED])])),
        "locations": [_location(place.path or stand_in_path(review), place.line or 1, place.end_line)],
        "relatedLocations": [
            {"id": number, "message": _message(text), **_location(path, line)}
            for number, (text, path, line) in enumerate(related[:_MOST_RELATED], 1)
        ],
        "partialFingerprints": {"reviewer/v1": finding.fingerprint},
        "baselineState": "new" if finding.status == "new" else "unchanged",
        "properties": {"confidence": "suspected" if finding.suspected else "certain"},
    }
    if finding.fix and finding.fix.edits and not finding.fix.copies:
        result["fixes"] = [_fix(finding.fix)]
    return result


def _proof(step: Evidence) -> str:
    where = f"{step.path}:{step.line}: " if step.path and step.line else f"{step.path}: " if step.path else ""
    return f"- {where}{step.text}" + (f"\n{shortened(step.output, _LONGEST_OUTPUT)}" if step.output else "")


def _fix(fix: Fix) -> Json:
    replacements = defaultdict(list)
    for edit in sorted(set(fix.edits), key=lambda edit: edit.line):
        region = {"startLine": edit.line, "startColumn": 1, "endLine": edit.end_line + 1, "endColumn": 1}
        replacements[edit.path].append({"deletedRegion": region, "insertedContent": {"text": edit.text}})
    return {
        "description": _message(fix.description),
        "artifactChanges": [
            {"artifactLocation": _artifact(path), "replacements": of_file} for path, of_file in replacements.items()
        ],
        "properties": {"safe": fix.safe},
    }


def _notification(skipped: Skipped) -> Json:
    return {
        "level": "error" if skipped.required else "warning",
        "message": _message(f"{skipped.rule}: {skipped.reason}" if skipped.rule else skipped.reason),
        "locations": [_location(skipped.path)] if skipped.path else [],
    }


def _location(path: str, line: int | None = None, end_line: int = 0) -> Json:
    region = {"region": {"startLine": line, "endLine": max(line, end_line)}} if line else {}
    return {"physicalLocation": {"artifactLocation": _artifact(path), **region}}


def _artifact(path: str) -> Json:
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> Json:
    """In SARIF, braces mark a placeholder and `[text](target)` a link. Quoted code means neither."""
    unlinked = re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text.encode(errors="backslashreplace").decode())
    return {"text": unlinked.replace("{", "{{").replace("}", "}}")}
