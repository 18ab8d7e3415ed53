"""The fourth, internal kind of rule: one that looks at an audit's waivers and baseline once they are matched."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from reviewer.findings import Finding
from reviewer.review import Review
from reviewer.rule import Rule
from reviewer.triage.waivers import Waiver


class Debt(NamedTuple):
    """The waivers that silenced something, and the lines of the baseline whose findings are gone."""

    review: Review
    used_waivers: Collection[Waiver]
    stale_lines: Collection[int]


class DebtRule(Rule):
    """Runs in an audit, after triage."""

    def check(self, debt: Debt) -> Iterable[Finding]:
        """The findings about debt that is already paid."""
        raise NotImplementedError


def check_debt(debt: Debt) -> list[Finding]:
    """The occurrences that debt rules find."""
    return [finding for rule in debt.review.job.rules if isinstance(rule, DebtRule) for finding in rule.check(debt)]
