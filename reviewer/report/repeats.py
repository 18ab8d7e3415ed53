"""What a reader of a finding would otherwise be shown twice."""

from collections.abc import Iterable

from reviewer.core.findings import Evidence, Finding, Fix, Location


def at_other_places(occurrences: Iterable[Finding], shown: Iterable[Location | Evidence] = ()) -> list[Finding]:
    """The first occurrence on each line, leaving out the lines that are shown already."""
    first: dict[tuple[str, int], Finding] = {}
    for item in occurrences:
        first.setdefault((item.location.path, item.location.line), item)
    seen = {(one.path, one.line) for one in shown}
    return [item for line, item in first.items() if line not in seen]


def beside_fix(steps: Iterable[Evidence], fix: Fix | None) -> list[Evidence]:
    """The steps less a formatter's diff that the fix shows as well."""
    edited = {(edit.path, edit.line) for edit in fix.edits} if fix else set()
    return [step for step in steps if not ((step.path, step.line) in edited and _is_a_diff(step.output))]


def _is_a_diff(output: str | None) -> bool:
    return output is not None and all(line.startswith(("-", "+")) for line in output.split("\n"))
