import json
from collections.abc import Iterator, Sequence

from reviewer import Edit, Finding, Location, Severity
from reviewer.triage.debt import Debt, DebtRule

_VERSION = '{"reviewer-baseline": 1}'
_ENTRY = json.dumps({"path": "gone.py", "rule": "stale-baseline", "symbol": "", "subject": "0", "severity": "note"})


class StaleBaseline(DebtRule):
    """The baseline holds a finding that is gone.

    While the entry stays, the same fault can come back unreported. `reviewer audit --fix` removes it.

    Only an audit reports this, and only for the rules and files that it checked.
    """

    id = "stale-baseline"
    severity = Severity.NOTE

    flags = [{".reviewer-baseline.jsonl": f"{_VERSION}\n{_ENTRY}"}]
    allows = [{".reviewer-baseline.jsonl": _VERSION}]

    def check(self, debt: Debt) -> Iterator[Finding]:
        entries, path = debt.review.job.baseline
        for line in debt.stale_lines:
            entry = entries[line].identity
            yield self.finding(
                Location(path, line, line, subject=repr(entry)) if path else Location("", 0, 0, subject=repr(entry)),
                f"The baseline would let `{entry.rule}` come back to `{entry.path}`, where it is fixed.",
                fix=self.fix("Remove the entry.", Edit(path, line, line, ""), safe=True) if path else None,
                group="baseline",
            )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return f"The baseline would let {len(occurrences)} fixed findings come back."
