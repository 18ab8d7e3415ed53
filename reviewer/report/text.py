"""The report for a terminal: each finding with its source lines, its proof and its fix."""

import io
import re
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from reviewer.edits import whole_fix
from reviewer.findings import Evidence, Finding, Fix, Location, Report, Severity
from reviewer.report.wording import counted, place, printable, tally
from reviewer.review import Review
from reviewer.tree import Tree

_COLOURS = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold cyan"}
_MOST_LINES = 6
_MOST_PLACES = 6
_MOST_FIX_LINES = 12
_WIDEST_LINE = 200


def render(report: Report, review: Review) -> str:
    """The report without colour."""
    buffer = io.StringIO()
    show(report, review, Console(file=buffer, color_system=None))
    return buffer.getvalue()


def show(report: Report, review: Review, console: Console) -> None:
    """Print the report."""
    lines = [line for finding in report.findings if finding.status == "new" for line in _finding(finding, review.head)]
    lines += _closing(report, review)
    console.print(Text("\n").join(lines), soft_wrap=True)


def _finding(finding: Finding, tree: Tree) -> Iterator[Text]:
    doubt = f" ({finding.verdict or 'suspected'})" if finding.suspected or finding.verdict else ""
    yield _line(
        (f"{finding.severity}", _COLOURS[finding.severity]),
        (f" {finding.rule}{doubt} ", "dim"),
        (place(finding.location), "bold"),
    )
    for paragraph in finding.message.splitlines():
        yield _prose("  ", paragraph)
    yield from _source(finding.location, tree)
    if finding.cause:
        yield _line(("  caused by ", "dim"), (place(finding.cause), ""))
        yield from _source(finding.cause, tree)
    steps = list(dict.fromkeys(step for item in finding.occurrences for step in item.evidence))
    said = list({step.text: step for step in reversed(steps)}.values())[::-1]
    for step in said[:_MOST_PLACES]:
        yield from _evidence(step, tree)
    for item in finding.also[:_MOST_PLACES]:
        yield _line(("  also at ", "dim"), (place(item.location), ""))
    if len(finding.also) > _MOST_PLACES:
        yield _line((f"  and at {counted(len(finding.also) - _MOST_PLACES, 'more place')}", "dim"))
    if fix := whole_fix(finding):
        yield from _fix(fix, finding.location.path, tree)
    yield Text()


def _source(location: Location, tree: Tree) -> Iterator[Text]:
    source = tree.source(location.path)
    last = min(location.end_line, location.line + _MOST_LINES - 1)
    for number, line in enumerate(source.lines[location.line - 1 : last] if source else [], location.line):
        yield _line((f"  {number:>5} | ", "blue"), (line[:_WIDEST_LINE], ""))


def _evidence(step: Evidence, tree: Tree) -> Iterator[Text]:
    where = Location(step.path or "", step.line or 0, step.line or 0)
    yield _prose("  proof: ", step.text) + _line((f" ({place(where)})" if step.path else "", "dim"))
    yield from _source(where, tree)
    for line in (step.output or "").splitlines()[-_MOST_FIX_LINES:]:
        yield _line(("        > ", "blue"), (line[:_WIDEST_LINE], ""))


def _fix(fix: Fix, path: str, tree: Tree) -> Iterator[Text]:
    yield _prose("  fix: " if fix.safe else "  fix (unsafe): ", fix.description)
    source = tree.source(path)
    lines = []
    for edit in (edit for edit in fix.edits if edit.path == path):
        lines += [
            (f"        - {line}", "red") for line in (source.lines if source else [])[edit.line - 1 : edit.end_line]
        ]
        lines += [(f"        + {line}", "green") for line in edit.text.split("\n")[:-1]]
    yield from (_line((line[:_WIDEST_LINE], style)) for line, style in lines[:_MOST_FIX_LINES])
    if len(lines) > _MOST_FIX_LINES:
        yield _line((f"        and {counted(len(lines) - _MOST_FIX_LINES, 'more line')}", "dim"))


def _closing(report: Report, review: Review) -> Iterator[Text]:
    older = [finding for finding in report.findings if finding.status == "existing"]
    for finding in older if review.change else []:
        yield _line((f"existing {finding.severity} {finding.rule} {place(finding.location)}", "dim"))
    for notice in report.notices:
        where = place(Location(notice.path or "", notice.line or 0, 0))
        yield _prose(f"{notice.kind} {where}: " if where else f"{notice.kind}: ", notice.text)
        yield from (_prose("    ", detail) for detail in notice.details)
    for item in report.skipped:
        what = " on ".join(filter(None, (item.rule, item.path)))
        yield _line(("skipped ", "bold red" if item.required else "bold yellow"), (f"{what}: {item.reason}", ""))
    if usage := report.usage:
        read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        yield _line(
            (f"{usage.model}: {counted(usage.calls, 'call')}, {read:,} tokens in, {usage.output_tokens:,} out", "dim")
        )
    parts = [tally(report) or "no new findings"]
    parts += [f"{len(older)} existing"] * bool(older) + [f"{len(report.dismissed)} dismissed"] * bool(report.dismissed)
    parts += [f"incomplete, {len(report.skipped)} skipped"] * (not report.gate.complete)
    verdict = ("Passed", "bold green") if report.gate.passed else ("Failed", "bold red")
    unchecked = [reason for reason in report.gate.reasons if reason.endswith("not checked")]
    yield _line(verdict, (f": {'; '.join(parts + unchecked[:3])}.", ""))


def _line(*parts: tuple[str, str]) -> Text:
    return Text.assemble(*((printable(text), style) for text, style in parts))


def _prose(label: str, sentence: str) -> Text:
    text = _line((label, "dim"), (sentence, ""))
    text.highlight_regex(re.compile(r"`[^`]+`"), "cyan")
    return text
