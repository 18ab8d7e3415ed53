"""Which thread is about which finding, after any number of pushes and rebases."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from reviewer.core.findings import Finding, Severity
from reviewer.engine.triage.identity import Identity, identity
from reviewer.engine.triage.matching import Known, pairs
from reviewer.github.conversation import Thread
from reviewer.github.history import Trace
from reviewer.github.marker import FindingMarker
from reviewer.github.outcome import Outcome
from reviewer.tree import PYTHON, Tree

MODEL = "model"
_SHORTEST_TELLING_LINE = 8

_Record = tuple[Thread, Identity]


def marker_for(finding: Finding, tree: Tree) -> FindingMarker:
    """The record of a finding's occurrences."""
    occurrences = tuple(identity(item)[1:] for item in finding.occurrences)
    if finding.rule != MODEL:
        return FindingMarker(finding.rule, occurrences)
    return FindingMarker(
        finding.rule, occurrences, quoted=_quoted(finding, tree), blob=blob_of(finding.location.path, tree)
    )


def threads_of(outcome: Outcome, threads: Sequence[Thread]) -> dict[str, Thread]:
    """The thread of each occurrence that has one, by fingerprint. Dismissed occurrences have theirs too."""
    findings = [*outcome.unfiltered, *(item.finding for item in outcome.report.dismissed)]
    occurrences = [item for finding in findings for item in finding.occurrences]
    live = [(thread, place) for thread in threads if thread.marker.state != "closed" for place in thread.places]
    places = {place for _, place in live}
    # An older finding elsewhere is not one that has moved.
    found, lost = _paired([item for item in occurrences if item.status == "new" or identity(item) in places], live)
    # A closed thread keeps its own finding, should it come back, but takes none that has only moved.
    for thread in (thread for thread in threads if thread.marker.state == "closed"):
        own = set(thread.places)
        back = [item for item in occurrences if item.fingerprint not in found and identity(item) in own]
        found |= _paired(back, [(thread, place) for place in thread.places])[0]
    for item in (item for item in occurrences if item.rule == MODEL):
        for thread in (thread for thread in threads if _quotes_the_same(item, thread.marker, outcome.review.head)):
            found.setdefault(item.fingerprint, thread)
    unowned = [item for item in occurrences if item.fingerprint not in found and item.status == "new"]
    return found | _edited([item for item in unowned if item.rule != MODEL], lost, outcome)


def _paired(occurrences: Sequence[Finding], recorded: Sequence[_Record]) -> tuple[dict[str, Thread], list[_Record]]:
    """The threads of the occurrences whose code is as it was, and the records that are left over."""
    # At the highest level, since a finding that has become worse is still the thread's finding.
    paired = pairs(occurrences, [Known(place, Severity.ERROR) for _, place in recorded], {})
    used = set(paired.values())
    owners = {occurrences[new].fingerprint: recorded[old][0] for new, old in paired.items()}
    return owners, [record for position, record in enumerate(recorded) if position not in used]


def _edited(occurrences: Sequence[Finding], lost: Sequence[_Record], outcome: Outcome) -> dict[str, Thread]:
    """The threads of the occurrences whose code was edited, and so has another identity, but kept its problem."""
    by_path, by_symbol = defaultdict(list), defaultdict(list)
    for item in occurrences:
        by_path[item.rule, item.location.path].append(item)
        by_symbol[item.rule, item.location.symbol].append(item)
    rules = {item.rule for item in occurrences}
    owners: dict[str, Thread] = {}
    # Every thread gets what stands on its own lines before any takes a guess.
    for fits in (_stands_on, _is_in_scope):
        waiting, lost = [record for record in lost if record[1].rule in rules], []
        for thread, place in waiting:
            replay = outcome.history.replay(thread)
            heirs = (
                item
                for trace in outcome.history.traces(thread, place)
                for item in chain(by_path[place.rule, trace.path], by_symbol[place.rule, place.symbol])
                if item.fingerprint not in owners and fits(item, place.symbol, trace, outcome.review.head)
                # One that stood beside it from the start, with no comment of its own, is another problem.
                if not (replay and identity(item) in replay.traces)
            )
            if heir := next(heirs, None):
                owners[heir.fingerprint] = thread
            else:
                lost.append((thread, place))
    return owners


def _stands_on(item: Finding, symbol: str, trace: Trace, tree: Tree) -> bool:
    return trace.reaches(item.location)


def _is_in_scope(item: Finding, symbol: str, trace: Trace, tree: Tree) -> bool:
    """The same complaint in the definition that lost the old lines, or in one that may be it, moved or renamed."""
    location = item.location
    if trace.message not in (None, item.message):
        return False
    if (location.path, location.symbol) == (trace.path, symbol):
        return not trace.lines
    outline = tree.outline(trace.path) if tree.is_of_kind(trace.path, PYTHON) else None
    if trace.path in tree.snapshot and not (symbol and outline and outline.get(symbol) is None):
        return False
    return trace.lines is None or (bool(symbol) and location.symbol == symbol)


def _quotes_the_same(item: Finding, marker: FindingMarker, tree: Tree) -> bool:
    """The model may quote more or fewer lines of one problem from run to run."""
    here = (item.location.path, item.location.symbol)
    return any(place[:2] == here for place in marker.occurrences) and bool({*marker.quoted} & {*_quoted(item, tree)})


def _quoted(item: Finding, tree: Tree) -> tuple[str, ...]:
    source = tree.source(item.location.path)
    lines = source.lines[item.location.line - 1 : item.location.end_line] if source else []
    telling = (text for line in lines if len(text := "".join(line.split())) >= _SHORTEST_TELLING_LINE)
    return tuple(hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:8] for text in telling)


def blob_of(path: str, tree: Tree) -> str:
    """What a marker keeps of a file's id."""
    return tree.snapshot.blob(path)[:16] if path in tree.snapshot else ""
