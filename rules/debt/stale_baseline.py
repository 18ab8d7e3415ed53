import json
from collections.abc import Iterator, Sequence

from reviewer import Edit, Finding, Location, Severity
from reviewer.rule import Debt, DebtRule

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
        path = debt.baseline_path
        for entry in debt.stale_entries:
            line = entry.line
            yield self.finding(
                Location(path, line, line, subject=entry.key) if path else Location("", 0, 0, subject=entry.key),
                f"The baseline would let `{entry.rule}` come back to `{entry.path}`, where it is fixed.",
                fix=self.fix("Remove the entry.", Edit(path, line, line, ""), safe=True) if path else None,
                group="baseline",
            )

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        return f"The baseline would let {len(occurrences)} fixed findings come back."
