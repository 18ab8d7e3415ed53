"""The report in reviewdog's Diagnostic Format, placed as our own inline comments are."""

import json
from collections.abc import Sequence
from typing import Any

from reviewer.core.findings import Finding, Location, Report, Severity, Skipped
from reviewer.core.wording import place, printable, shortened
from reviewer.engine.review import Review
from reviewer.report.anchors import Hunks, anchor_for
from reviewer.report.escaping import code, json_for_log, prose
from reviewer.report.plain import sentences, skip_sentence

Json = dict[str, Any]

_LEVELS = {Severity.ERROR: "ERROR", Severity.WARNING: "WARNING", Severity.NOTE: "INFO"}
_CONTEXT_LINES = 3
_SENTENCE_CHARACTERS = 2000


def render(report: Report, review: Review) -> str:
    """One diagnostic for each new problem, and for each skip. Notes would be posted too, so they must be asked for."""
    wants_notes = review.settings.profile == "assertive"
    new = [one for one in report.findings if one.status == "new" and (wants_notes or one.severity != Severity.NOTE)]
    hunks = _shown_lines(new, review)
    diagnostics = [*(_diagnostic(finding, hunks, review) for finding in new), *map(_skip, report.skipped)]
    return json_for_log(json.dumps({"source": {"name": "reviewer"}, "diagnostics": diagnostics}, indent=1)) + "\n"


def _shown_lines(findings: Sequence[Finding], review: Review) -> Hunks:
    """What a host's diff shows of the findings' files. An audit has no diff, so any line will do."""
    places = (where for one in findings for item in one.occurrences for where in (item.location, item.cause) if where)
    sources = {path: source for path in {where.path for where in places} if (source := review.head.source(path))}
    if not review.change:
        return {path: [range(1, len(source.lines) + 1)] for path, source in sources.items()}
    hunks: Hunks = {}
    for diff in review.change.files:
        if diff.path and diff.path in sources:
            runs = hunks[diff.path] = []
            for hunk in diff.hunks:
                start = max(1, hunk.added.start - _CONTEXT_LINES)
                stop = min(len(sources[diff.path].lines) + 1, hunk.added.stop + _CONTEXT_LINES)
                runs.append(range(runs.pop().start if runs and runs[-1].stop >= start else start, stop))
    return hunks


def _diagnostic(finding: Finding, hunks: Hunks, review: Review) -> Json:
    anchor = anchor_for(finding, hunks, review.head)
    where = Location(anchor.path, anchor.line, anchor.end_line) if anchor and anchor.line else finding.location
    message, *details = (prose(shortened(text, _SENTENCE_CHARACTERS)) for text in sentences(finding))
    if where is not finding.location and anchor and anchor.here is not finding:
        details.insert(0, f"At {code(place(finding.location))}")
    if anchor and anchor.suggestion and not anchor.suggestion.fix.safe:
        details.append("The fix can change behaviour, so check it first.")
    # Each line is an item, since GitLab would obey one that starts with `/`.
    listed = "".join(f"\n- {detail}" for detail in details)
    diagnostic = _entry(f"{message}\n{listed}".rstrip(), finding.rule, finding.severity, where)
    # A range of lines leaves out the last line's ending, so one blank line could not be told from none.
    if anchor and anchor.suggestion and anchor.suggestion.text != "\n":
        # On GitLab a suggestion starts at its comment's line, so the two have one range.
        diagnostic["suggestions"] = [{"range": _range(where), "text": anchor.suggestion.text.removesuffix("\n")}]
    return diagnostic


def _skip(item: Skipped) -> Json:
    severity = Severity.ERROR if item.required else Severity.NOTE
    return _entry(prose(skip_sentence(item)), "skipped", severity, Location(item.path or "", 0, 0))


def _entry(message: str, rule: str, severity: Severity, where: Location) -> Json:
    location = {"path": printable(where.path), **({"range": _range(where)} if where.line else {})}
    return {"message": message, "location": location, "severity": _LEVELS[severity], "code": {"value": rule}}


def _range(where: Location) -> Json:
    return {"start": {"line": where.line}, "end": {"line": max(where.line, where.end_line)}}
