"""Working out what `--fix` would write: in memory, round by round, each round proven."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reviewer.core.findings import Finding, Fix, Report, Severity
from reviewer.core.rule_ids import family
from reviewer.engine.pipeline import review_edits, run
from reviewer.engine.proof import flaw_in, keeps_meaning
from reviewer.engine.review import Review
from reviewer.engine.triage.baseline import Baseline, parse_baseline
from reviewer.repo.edits import compatible, fixed_files
from reviewer.syntax.source import YAML_SUFFIXES

# A fix that overlaps another waits for the next round, and a fix can uncover the next finding.
_MOST_ROUNDS = 16

Offers = dict[Fix, Finding]
"""Fixes, each with an occurrence that offers it."""


class Fixed(NamedTuple):
    """The files' new bytes, a review of the tree that has them, and the number of fixes made.

    `left_out` has the path of each fix that was not made, and the reason.
    """

    files: dict[str, bytes | None]
    review: Review
    made: int
    left_out: list[tuple[str, str]]


def fix_all(review: Review, unsafe: bool, may_write: Callable[[str], bool] = lambda path: True) -> Fixed:
    """Apply fixes until none is left that passes its proof."""
    files: dict[str, bytes | None] = {}
    made, refused, report = 0, dict[Fix, str](), Report()
    for _ in range(_MOST_ROUNDS):
        current = _with_files(review, files).with_job(stages=())
        report = run(current)
        offers = _offers(_fixable(report, review), unsafe)
        unwritable = [fix for fix in offers if not all(map(may_write, fix.paths))]
        refused |= dict.fromkeys(unwritable, "the file on disk is not the one that was reviewed")
        if not (batch := _next_batch({fix: finding for fix, finding in offers.items() if fix not in refused})):
            break
        sound = _sound(batch, current, report, refused)
        written = fixed_files(current.job.head, sound)
        # What failed beside other fixes, or before them, may pass once they are made.
        refused = {fix: reason for fix, reason in refused.items() if fix.paths.isdisjoint(written)}
        files |= written
        made += len(sound)
    changed = {path: data for path, data in files.items() if data != review.job.head.get_exact(path)}
    reasons = ((item, refused.get(item.fix) if item.fix else item.withheld) for item in _fixable(report, review))
    left_out = dict.fromkeys((item.location.path, reason) for item, reason in reasons if reason)
    return Fixed(changed, _with_files(review, changed).with_job(refused=refused), made, list(left_out))


def _fixable(report: Report, review: Review) -> list[Finding]:
    """The occurrences of certain findings. An audit also pays old debt; a review leaves it."""
    certain = (finding for finding in report.findings if not finding.suspected)
    return [item for finding in certain if finding.status == "new" or not review.change for item in finding.occurrences]


def _offers(occurrences: Iterable[Finding], unsafe: bool) -> Offers:
    """Smallest first."""
    offers = {item.fix: item for item in occurrences if item.fix and (item.fix.safe or unsafe)}
    order = sorted(offers, key=lambda fix: (bool(fix.copies), sum(edit.end_line - edit.line for edit in fix.edits)))
    return {fix: offers[fix] for fix in order}


def _next_batch(offers: Offers) -> Offers:
    """Fixes that do not overlap. A file's code is rewritten before it is formatted, so that each is proven alone."""
    rewritten = {path for fix, finding in offers.items() if not keeps_meaning(finding) for path in fix.paths}
    due = (fix for fix, finding in offers.items() if not keeps_meaning(finding) or fix.paths.isdisjoint(rewritten))
    return {fix: offers[fix] for fix in compatible(due)}


def _sound(batch: Offers, review: Review, before: Report, refused: dict[Fix, str]) -> list[Fix]:
    """The fixes that pass their file's proof, and then a review of all of them. The others are added to `refused`."""
    by_file = defaultdict(list)
    for fix in batch:
        by_file[min(fix.paths)].append(fix)

    def flaw(fixes: Sequence[Fix]) -> str | None:
        return flaw_in([batch[fix] for fix in fixes], review.head)

    def joint_flaw(fixes: Sequence[Fix]) -> str | None:
        # Configs are composed from several files, so they are proven once more together.
        in_configs = [fix for fix in fixes if min(fix.paths).endswith(YAML_SUFFIXES)]
        return flaw(in_configs) or _what_it_adds({fix: batch[fix] for fix in fixes}, review, before)

    proven = [fix for fixes in by_file.values() for fix in _passing(fixes, flaw, refused)]
    return _passing(proven, joint_flaw, refused)


def _passing(fixes: Sequence[Fix], flaw: Callable[[Sequence[Fix]], str | None], refused: dict[Fix, str]) -> list[Fix]:
    """Those fixes that have no flaw when they are made together, found by halving."""
    passed: list[Fix] = []
    pending = [fixes] if fixes else []
    while pending:
        some = pending.pop()
        if (reason := flaw([*passed, *some])) is None:
            passed += some
        elif len(some) == 1:
            refused[some[0]] = reason
        else:
            pending += some[len(some) // 2 :], some[: len(some) // 2]
    return passed


def _what_it_adds(offers: Offers, review: Review, before: Report) -> str | None:
    """A file that cannot be read, an error anywhere, or a finding that a comment kept quiet until it was moved."""
    after = review_edits(review, fixed_files(review.job.head, list(offers)))
    was_skipped = {item.path for item in (*before.skipped, *review.head.skipped)}
    if unread := next((item for item in after.skipped if item.path not in was_skipped), None):
        return f"`{unread.path or unread.rule}` could not be checked with it: {unread.reason}"
    laid_out = {path for fix, finding in offers.items() if keeps_meaning(finding) for path in fix.paths}
    waived = {item.finding.rule for item in before.dismissed}
    more = _counts(after) - _counts(before)
    for item in (item for finding in after.findings if finding.status == "new" for item in finding.occurrences):
        path = item.location.path
        was_quiet = item.rule in waived or (family(item.rule) == "ruff" and item.rule != "ruff:format")
        if item.severity is Severity.ERROR or (was_quiet and path in laid_out and more[path, item.rule]):
            return f"it would add a finding of `{item.rule}` to `{path}`"
    return None


def _counts(report: Report) -> Counter[tuple[str, str]]:
    return Counter((item.location.path, item.rule) for finding in report.findings for item in finding.occurrences)


def _with_files(review: Review, files: dict[str, bytes | None]) -> Review:
    baseline = review.job.baseline
    if data := files.get(baseline.path):
        baseline = Baseline(parse_baseline(data, baseline.path), baseline.path)
    return review.with_job(head=review.job.head.overlay(files), baseline=baseline)
