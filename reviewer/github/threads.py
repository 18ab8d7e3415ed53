"""Which thread is about which finding, after any number of pushes and rebases."""

import hashlib
from collections.abc import Sequence

from reviewer.core.findings import Finding, Severity
from reviewer.engine.triage.identity import Identity, identity
from reviewer.engine.triage.matching import Known, pairs
from reviewer.github.conversation import Thread
from reviewer.github.marker import FindingMarker
from reviewer.github.outcome import Outcome
from reviewer.tree import Tree

_MODEL = "model"
_SHORTEST_TELLING_LINE = 8


def marker_for(finding: Finding, tree: Tree) -> FindingMarker:
    """The record of a finding's occurrences."""
    occurrences = tuple(identity(item)[1:] for item in finding.occurrences)
    if finding.rule != _MODEL:
        return FindingMarker(finding.rule, occurrences)
    return FindingMarker(
        finding.rule, occurrences, quoted=_quoted(finding, tree), blob=_blob(finding.location.path, tree)
    )


def threads_of(findings: Sequence[Finding], threads: Sequence[Thread], tree: Tree) -> dict[str, Thread]:
    """The thread of each occurrence that has one, by fingerprint."""
    occurrences = [item for finding in findings for item in finding.occurrences]
    # A closed thread keeps its own finding, should it come back, but takes none that has only moved.
    live = [thread for thread in threads if thread.marker.state != "closed"]
    found = _paired(occurrences, live)
    for thread in (thread for thread in threads if thread.marker.state == "closed"):
        places = {Identity(thread.marker.rule, *place) for place in thread.marker.occurrences}
        found |= _paired(
            [item for item in occurrences if item.fingerprint not in found and identity(item) in places], [thread]
        )
    for item in (item for item in occurrences if item.rule == _MODEL):
        for thread in (thread for thread in threads if _quotes_the_same(item, thread.marker, tree)):
            found.setdefault(item.fingerprint, thread)
    return found


def may_close(thread: Thread, outcome: Outcome) -> bool:
    """Whether the absence of a thread's findings shows that they are gone."""
    marker, tree = thread.marker, outcome.review.head
    paths = [path for path, _, _ in marker.occurrences]
    # The model can overlook on one run what it saw on another.
    if marker.rule == _MODEL and any(_blob(path, tree) == marker.blob for path in paths):
        return False
    renames = outcome.review.change.renames if outcome.review.change else {}
    return all(outcome.checked(marker.rule, renames.get(path, path)) for path in paths)


def _paired(occurrences: Sequence[Finding], threads: Sequence[Thread]) -> dict[str, Thread]:
    recorded = [(thread, place) for thread in threads for place in thread.marker.occurrences]
    # At the highest level, since a finding that has become worse is still the thread's finding.
    known = [Known(Identity(thread.marker.rule, *place), Severity.ERROR) for thread, place in recorded]
    return {occurrences[new].fingerprint: recorded[old][0] for new, old in pairs(occurrences, known, {}).items()}


def _quotes_the_same(item: Finding, marker: FindingMarker, tree: Tree) -> bool:
    """The model may quote more or fewer lines of one problem from run to run."""
    here = (item.location.path, item.location.symbol)
    return any(place[:2] == here for place in marker.occurrences) and bool({*marker.quoted} & {*_quoted(item, tree)})


def _quoted(item: Finding, tree: Tree) -> tuple[str, ...]:
    source = tree.source(item.location.path)
    lines = source.lines[item.location.line - 1 : item.location.end_line] if source else []
    telling = (text for line in lines if len(text := "".join(line.split())) >= _SHORTEST_TELLING_LINE)
    return tuple(hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:8] for text in telling)


def _blob(path: str, tree: Tree) -> str:
    return tree.snapshot.blob(path)[:16] if path in tree.snapshot else ""
