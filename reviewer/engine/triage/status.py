"""New or existing: the occurrences at head, less those at base and in the baseline."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from reviewer.core.findings import Finding, Severity
from reviewer.core.rule_ids import family
from reviewer.engine.triage.identity import Identity
from reviewer.engine.triage.matching import Known, pairs
from reviewer.tree import PYTHON, Change


def against_baseline(findings: Sequence[Finding], baseline: Mapping[int, Known]) -> tuple[list[Finding], list[int]]:
    """An audit's occurrences with their status, and the lines of the baseline that match nothing."""
    flagged = {(item.rule, item.location.path) for item in findings}
    # An entry outlives a rise in its rule's level. A note that has left its file, as a test's code may, does not.
    entries = [
        old if old.severity is Severity.NOTE and old.identity[:2] not in flagged else old.at_any_level()
        for old in baseline.values()
    ]
    known = pairs(findings, entries, {})
    used = set(known.values())
    marked = [replace(item, status="existing") if position in known else item for position, item in enumerate(findings)]
    return marked, [line for position, line in enumerate(baseline) if position not in used]


def against_base(
    findings: Sequence[Finding], at_base: Sequence[Finding], baseline: Iterable[Known], change: Change
) -> list[Finding]:
    """A review's new occurrences, and the older ones inside functions that the change touched."""
    # Of two identical calls, the one on an untouched line is the older.
    ordered = sorted(findings, key=lambda finding: change.adds(finding.location))
    # The baseline repeats what stood at base. It adds only what it holds for these very places,
    # since its other entries are for files that a review does not look at and have not moved.
    here = {Known.of(finding).identity for finding in ordered}
    pool = _merged(map(Known.of, at_base), (entry for entry in baseline if entry.identity in here))
    known = pairs(ordered, list(pool), change.renames)
    unread = {(change.renames.get(item.path or "", item.path), item.rule) for item in change.base.skipped}
    result = []
    for position, finding in enumerate(ordered):
        if position not in known and not _may_be_older(finding, unread, change):
            result.append(finding)
        elif _in_touched_code(finding, change):
            result.append(replace(finding, status="existing"))
    return result


def _merged(at_base: Iterable[Known], accepted: Iterable[Known]) -> Iterator[Known]:
    """Each older occurrence once. The base was judged by today's rules, so it says what counts as worse."""
    entries: defaultdict[Identity, list[Known]] = defaultdict(list)
    for entry in accepted:
        entries[entry.identity].append(entry)
    for old in at_base:
        entry = entries[old.identity].pop() if entries[old.identity] else old
        yield entry if entry.severity.rank > old.severity.rank else old
    yield from (entry.at_any_level() for rest in entries.values() for entry in rest)


def _may_be_older(finding: Finding, unread: set[tuple[str | None, str | None]], change: Change) -> bool:
    """Where the base could not be checked, only what stands on changed lines is surely new."""
    path, rule = finding.location.path, family(finding.rule)
    return bool({(path, None), (path, rule), (path, finding.rule), (None, rule)} & unread) and not change.adds(
        finding.location
    )


def _in_touched_code(finding: Finding, change: Change) -> bool:
    place = finding.location
    if (diff := change.by_path.get(place.path)) is None:
        return False
    outline = change.head.outline(place.path) if change.head.is_of_kind(place.path, PYTHON) else None
    functions = [around for around in outline.around(place.line) if around.kind == "function"] if outline else []
    span = functions[-1] if functions else place
    return diff.touches(span.line, span.end_line)
