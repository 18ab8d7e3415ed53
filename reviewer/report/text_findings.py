"""One finding for a terminal: its source lines, its proof and its fix."""

from collections.abc import Iterator

from rich.text import Text

from reviewer.core.findings import Evidence, Finding, Fix, Location, Severity
from reviewer.core.wording import counted, place, printable, standing
from reviewer.repo.edits import whole_fix
from reviewer.report.repeats import at_other_places, beside_fix
from reviewer.tree import Tree

COLOURS = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold cyan"}

_MOST_SOURCE_LINES = 6
_MOST_STEPS = 6
_MOST_PLACES = 6
_MOST_OUTPUT_LINES = 12
_WIDEST_LINE = 200


def styled(*parts: tuple[str, str]) -> Text:
    """One line from (text, style) pairs. The text is never read as markup or as an escape sequence."""
    return Text.assemble(*((printable(text), style) for text, style in parts))


def prose(label: str, sentence: str) -> Text:
    """A dim label and a sentence whose code stands out."""
    text = styled((label, "dim"), (sentence, ""))
    text.highlight_regex(r"`[^`]+`", "cyan")
    return text


def finding_lines(finding: Finding, tree: Tree) -> Iterator[Text]:
    """The lines that show a finding, ending with an empty one."""
    doubt = f" ({standing(finding)})" if standing(finding) else ""
    heading = (finding.severity.value, COLOURS[finding.severity]), (f" {finding.rule}{doubt} ", "dim")
    yield styled(*heading, (place(finding.location), "bold"))
    yield from (prose("  ", paragraph) for paragraph in finding.message.splitlines())
    yield from _source(finding.location, tree)
    fix = whole_fix(finding)
    steps = beside_fix(finding.evidence, fix)[:_MOST_STEPS]
    others = at_other_places(finding.also, [finding.location, *steps])
    if finding.cause:
        yield styled(("  caused by ", "dim"), (place(finding.cause), ""))
        yield from _source(finding.cause, tree)
    for step in steps:
        yield from _evidence(step, [finding.location, *filter(None, [finding.cause])], tree)
    for item in others[:_MOST_PLACES]:
        yield styled(("  also at ", "dim"), (place(item.location), ""))
    if len(others) > _MOST_PLACES:
        yield styled((f"  and at {counted(len(others) - _MOST_PLACES, 'more place')}", "dim"))
    if fix:
        yield from _fix(fix, finding.location.path, tree)
    yield Text()


def _source(location: Location, tree: Tree) -> Iterator[Text]:
    source = tree.source(location.path)
    last = min(location.end_line, location.line + _MOST_SOURCE_LINES - 1)
    for number, line in enumerate(source.lines[location.line - 1 : last] if source else [], location.line):
        yield styled((f"  {number:>5} | ", "blue"), (line[:_WIDEST_LINE], ""))


def _evidence(step: Evidence, shown: list[Location], tree: Tree) -> Iterator[Text]:
    where = Location(step.path or "", step.line or 0, step.line or 0)
    is_shown = any(one.path == where.path and one.line <= where.line <= one.end_line for one in shown)
    yield prose("  proof: ", step.text) + styled((f" ({place(where)})" if step.path and not is_shown else "", "dim"))
    # A quote brings its own lines.
    if not (is_shown or step.output):
        yield from _source(where, tree)
    for line in (step.output or "").splitlines()[-_MOST_OUTPUT_LINES:]:
        yield styled(("        > ", "blue"), (line[:_WIDEST_LINE], ""))


def _fix(fix: Fix, path: str, tree: Tree) -> Iterator[Text]:
    yield prose("  fix: " if fix.safe else "  fix (unsafe): ", fix.description)
    old = source.lines if (source := tree.source(path)) else []
    lines = []
    for edit in (edit for edit in fix.edits if edit.path == path):
        lines += [(f"- {line}", "red") for line in old[edit.line - 1 : edit.end_line]]
        lines += [(f"+ {line}", "green") for line in edit.text.split("\n")[:-1]]
    yield from (styled((f"        {line[:_WIDEST_LINE]}", style)) for line, style in lines[:_MOST_OUTPUT_LINES])
    if len(lines) > _MOST_OUTPUT_LINES:
        yield styled((f"        and {counted(len(lines) - _MOST_OUTPUT_LINES, 'more line')}", "dim"))
