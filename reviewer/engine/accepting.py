"""Accepting today's findings as debt."""

from msgspec.structs import replace

from reviewer.engine.pipeline import run
from reviewer.engine.review import Review
from reviewer.engine.triage.baseline import Baseline
from reviewer.engine.triage.matching import Known
from reviewer.rule import DebtRule


def accepted(review: Review, earlier: Baseline) -> list[Known]:
    """What an audit of the head finds, and the earlier entries for whatever that audit does not check."""
    rules = [rule for rule in review.job.rules if not isinstance(rule, DebtRule)]
    everything = replace(review.settings, profile="assertive")
    audit = review.with_job(base=None, rules=rules, settings=everything, baseline=earlier, stages=())
    findings = run(audit).findings
    # What another profile accepted stays accepted for as long as it is there.
    kept = dict.fromkeys([*review.shown(findings), *(finding for finding in findings if finding.status == "existing")])
    found = [Known.of(item) for finding in kept for item in finding.occurrences]
    fresh = {entry.identity for entry in found}
    return found + [
        entry
        for entry in earlier.entries.values()
        if entry.identity not in fresh and not audit.checked(entry.identity.rule, entry.identity.path)
    ]
