"""The report as workflow commands, which GitHub Actions shows as annotations."""

from reviewer.core.findings import Finding, Location, Report, Severity
from reviewer.core.wording import counted, place, printable
from reviewer.engine.review import Review
from reviewer.report.escaping import for_log

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_MESSAGE_CHARACTERS = 4096
_MOST_LISTED = 5


def render(report: Report, review: Review) -> str:
    """One line for each new finding and each skip. Actions keeps ten of each level, so the worst come first."""
    lines = [_finding(finding) for finding in report.findings if finding.status == "new"]
    for item in report.skipped:
        what = " on ".join(filter(None, (item.rule, item.path)))
        lines.append(annotation("error" if item.required else "notice", f"Skipped {what}: {item.reason}"))
    return "".join(f"{line}\n" for line in lines)


def annotation(level: str, message: str, title: str = "reviewer", location: Location | None = None) -> str:
    """One `error`, `warning` or `notice` command."""
    properties = {"title": title}
    if location and location.path:
        properties["file"] = location.path
        if location.line:
            properties |= {"line": str(location.line), "endLine": str(location.end_line)}
    listed = ",".join(
        f"{name}={_encoded(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {listed}::{_encoded(message[:_MESSAGE_CHARACTERS])}"


def _finding(finding: Finding) -> str:
    lines = [finding.message]
    if finding.cause:
        lines.append(f"Caused by {place(finding.cause)}")
    for step in finding.evidence[:_MOST_LISTED]:
        where = place(Location(step.path or "", step.line or 0, 0))
        lines.append(f"Proof: {step.text} ({where})" if where else f"Proof: {step.text}")
    lines += [f"Also at {place(item.location)}" for item in finding.also[:_MOST_LISTED]]
    if len(finding.also) > _MOST_LISTED:
        lines.append(f"And at {counted(len(finding.also) - _MOST_LISTED, 'more place')}")
    if finding.fix:
        lines.append(f"Fix: {finding.fix.description}")
    return annotation(_LEVELS[finding.severity], "\n".join(lines), finding.rule, finding.location)


def _encoded(text: str) -> str:
    return "%0A".join(for_log(printable(line)).replace("%", "%25") for line in text.split("\n"))
