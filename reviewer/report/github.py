"""The report as workflow commands, which GitHub Actions shows as annotations."""

from reviewer.core.findings import Location, Report, Severity
from reviewer.core.wording import printable
from reviewer.engine.review import Review
from reviewer.report.escaping import for_log
from reviewer.report.plain import sentences, skip_sentence

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_MESSAGE_CHARACTERS = 4096


def render(report: Report, review: Review) -> str:
    """One line for each new finding and each skip. Actions keeps ten of each level, so the worst come first."""
    new = (finding for finding in report.findings if finding.status == "new")
    lines = [annotation(_LEVELS[one.severity], "\n".join(sentences(one)), one.rule, one.location) for one in new]
    lines += [annotation("error" if item.required else "notice", skip_sentence(item)) for item in report.skipped]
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


def _encoded(text: str) -> str:
    return "%0A".join(for_log(printable(line)).replace("%", "%25") for line in text.split("\n"))
