"""The report for a terminal."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from reviewer.core.findings import Finding, Location, Report, Severity
from reviewer.core.wording import counted, place, tally
from reviewer.engine.review import Review
from reviewer.report.coverage import coverage_sentence, unchecked
from reviewer.report.escaping import COMMAND_GAP
from reviewer.report.overview import overview
from reviewer.report.text_findings import finding_lines, prose, styled
from reviewer.report.text_overview import overview_lines

_WORST_IN_AN_AUDIT = 10
_OF_ONE_RULE = 3
_WIDEST_GAPS = 3


def render(report: Report, review: Review) -> str:
    """The whole report, without colour."""
    return f"{as_text(report, review, complete=True).plain}\n"


def as_text(report: Report, review: Review, complete: bool) -> Text:
    """The report. Unless it is to be complete, an audit shows only its worst findings."""
    new = [finding for finding in report.findings if finding.status == "new"]
    shown = new if complete or review.change else _worst(new)
    lines = list(overview_lines(overview(report, review))) if new and not review.change else []
    lines += [line for finding in shown for line in finding_lines(finding, review.head)]
    if len(shown) < len(new):
        advice = "Name a folder, `--select` a rule, or see all with `--all` or `--format html`."
        lines.append(prose("", f"These are {len(shown)} of the worst, out of {len(new):,} findings. {advice}"))
    lines += _asides(report, review, complete)
    text = Text("\n").join([*lines, _verdict(report)])
    return Text(" ").join(text.divide(gap.end() for gap in COMMAND_GAP.finditer(text.plain)))


def _worst(findings: list[Finding]) -> list[Finding]:
    """The first few, except that one rule does not crowd out other errors and warnings."""
    seen: Counter[str] = Counter()
    turn = {}
    for finding in findings:
        seen[finding.rule] += 1
        turn[finding] = finding.severity is Severity.NOTE, seen[finding.rule] > _OF_ONE_RULE
    chosen = set(sorted(findings, key=turn.__getitem__)[:_WORST_IN_AN_AUDIT])
    return [finding for finding in findings if finding in chosen]


def _asides(report: Report, review: Review, complete: bool) -> Iterator[Text]:
    for finding in report.findings if review.change else ():
        if finding.status == "existing":
            yield styled((f"existing {finding.severity} {finding.rule} {place(finding.location)}", "dim"))
    for notice in report.notices:
        where = place(Location(notice.path or "", notice.line or 0, 0))
        yield prose(f"{notice.kind} {where}: " if where else f"{notice.kind}: ", notice.text)
        yield from (prose("    ", detail) for detail in notice.details)
    skipped = report.skipped if complete or review.change else report.skipped[:_WORST_IN_AN_AUDIT]
    for item in skipped:
        what = " on ".join(filter(None, (item.rule, item.path)))
        yield styled(("skipped ", "bold red" if item.required else "bold yellow"), (f"{what}: {item.reason}", ""))
    if len(skipped) < len(report.skipped):
        yield prose("", f"`--all` lists the other {len(report.skipped) - len(skipped)} that were skipped.")
    yield from _coverage(report, review, complete or bool(review.change))
    if usage := report.usage:
        read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        cost = f"{counted(usage.calls, 'call')}, {read:,} tokens in, {usage.output_tokens:,} out"
        yield styled((f"{usage.model}: {cost}", "dim"))


def _coverage(report: Report, review: Review, complete: bool) -> Iterator[Text]:
    if not report.recipes:
        return
    gaps = unchecked(report.recipes)
    for gap in gaps if complete else gaps[:_WIDEST_GAPS]:
        places = [place(Location(item.path, item.line or 0, 0)) for item in gap.recipes]
        named = places[0] if len(places) == 1 else f"{len(places):,} {gap.recipes[0].kind}s"
        yield styled(("not checked ", "bold yellow"), (f"{named}: {gap.reason}", ""))
        if len(places) > 1:
            yield from (styled((f"    {one}", "dim")) for one in (places if complete else places[:1]))
        if gap.setting:
            yield prose("    ", f"To link {'them' if len(places) > 1 else 'it'}, set `{gap.setting}`.")
    advice = " `--all` lists the rest." * (
        not complete and sum(len(gap.recipes) for gap in gaps) > len(gaps[:_WIDEST_GAPS])
    )
    yield prose("", coverage_sentence(report.recipes, is_review=bool(review.change)) + advice)


def _verdict(report: Report) -> Text:
    older = sum(finding.status == "existing" for finding in report.findings)
    counts = {"existing": older, "dismissed": len(report.dismissed), "skipped": len(report.skipped)}
    parts = [tally(report) or "no new findings", *(f"{count:,} {name}" for name, count in counts.items() if count)]
    if not report.gate.passed:
        parts += ["the gate needs what was skipped, unless `allow-skipped` is set"] * any(
            item.required for item in report.skipped
        )
        verdict = "Failed", "bold red"
    else:
        verdict = ("Passed", "bold green") if report.gate.complete else ("Passed, but incomplete", "bold yellow")
    return styled(verdict, (f": {'; '.join(parts)}.", ""))
