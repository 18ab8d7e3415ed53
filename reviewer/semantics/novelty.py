"""Which findings a change brought, for a rule that says nothing about what was there before."""

from collections import Counter
from collections.abc import Iterable, Iterator

from reviewer.core.findings import Finding
from reviewer.tree import Change


def brought_by(change: Change, at_base: Iterable[Finding], at_head: Iterable[Finding]) -> Iterator[Finding]:
    """Those at head that are left once each at base has been paired with one of its symbol and subject, in any file."""
    before = Counter((one.location.symbol, one.location.subject) for one in at_base)
    # Those on untouched lines come first, so that each uses up its own entry.
    for finding in sorted(at_head, key=lambda one: change.adds(one.location)):
        before[key := (finding.location.symbol, finding.location.subject)] -= 1
        if before[key] < 0:
            yield finding
