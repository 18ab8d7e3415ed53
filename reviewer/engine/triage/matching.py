"""Pairing occurrences with earlier ones by count: a move is the same occurrence, a copy is another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from reviewer.core.findings import Finding, Severity
from reviewer.engine.triage.identity import Identity, identity


class Known(NamedTuple):
    """An occurrence at base or in the baseline."""

    identity: Identity
    severity: Severity
    suspected: bool = False

    def covers(self, finding: Finding) -> bool:
        """Whether a finding with this identity is no worse now, and no surer."""
        return self.severity.rank >= finding.severity.rank and (finding.suspected or not self.suspected)

    def at_any_level(self) -> "Known":
        """This record, covering its finding however grave that has become."""
        return Known(self.identity, Severity.ERROR)

    @classmethod
    def of(cls, finding: Finding) -> "Known":
        """The record of an occurrence."""
        return cls(identity(finding), finding.severity, finding.suspected)


_NEAREST_FIRST: tuple[Callable[[Identity], Hashable], ...] = (
    lambda key: key,
    lambda key: (key.rule, key.path, key.subject),
    lambda key: (key.rule, key.symbol, key.subject),
    lambda key: (key.rule, key.subject),
)


def pairs(findings: Sequence[Finding], known: Sequence[Known], renames: Mapping[str, str]) -> dict[int, int]:
    """For each position in `findings` that is known, its position in `known`.

    Among equal occurrences the earlier in `findings` is matched first. A rise in severity or certainty is no match.
    """
    paired = {}
    unmatched = {position: identity(finding) for position, finding in enumerate(findings)}
    left = {
        position: old.identity._replace(path=renames.get(old.identity.path, old.identity.path))
        for position, old in sorted(enumerate(known), key=lambda item: (item[1].severity.rank, not item[1].suspected))
    }
    for key_of in _NEAREST_FIRST:
        candidates = defaultdict(list)
        for position, key in left.items():
            candidates[key_of(key)].append(position)
        for position, key in list(unmatched.items()):
            waiting = candidates.get(key_of(key), [])
            partner = next((old for old in waiting if known[old].covers(findings[position])), None)
            if partner is not None:
                waiting.remove(partner)
                paired[position] = partner
                del left[partner], unmatched[position]
    return paired
