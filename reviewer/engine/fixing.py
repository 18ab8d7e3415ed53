"""Working out what `--fix` would write: in memory, round by round, each round checked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Fix, Severity
from reviewer.engine.pipeline import review_edits, run
from reviewer.engine.review import Review
from reviewer.engine.triage.baseline import Baseline, parse_baseline
from reviewer.repo.edits import compatible, fixed_files

# A fix that overlaps another waits for the next round, and a fix can uncover the next finding.
_MOST_ROUNDS = 10


class Fixed(NamedTuple):
    """The files' new bytes, a review of the tree that has them, and the fixes made and turned down."""

    files: dict[str, bytes | None]
    review: Review
    made: int
    refused: list[Fix]


def fix_all(review: Review, unsafe: bool, may_write: Callable[[str], bool] = lambda path: True) -> Fixed:
    """Apply fixes until none is left that passes its check."""
    files: dict[str, bytes | None] = {}
    made, refused = 0, dict[Fix, None]()
    for _ in range(_MOST_ROUNDS):
        current = _with_files(review, files).with_job(stages=())
        offered = compatible(fix for fix in _available(current, unsafe) if fix not in refused)
        if not offered:
            break
        sound = _sound(current, [fix for fix in offered if all(map(may_write, fix.paths))])
        refused |= dict.fromkeys(sorted(set(offered) - set(sound), key=offered.index))
        files |= fixed_files(current.job.head, sound)
        made += len(sound)
    changed = {path: data for path, data in files.items() if data != review.job.head.get(path)}
    return Fixed(changed, _with_files(review, changed), made, list(refused))


def _available(review: Review, unsafe: bool) -> list[Fix]:
    """The fixes of certain findings, smallest first. An audit also pays old debt; a review leaves it."""
    fixes = dict.fromkeys(
        item.fix
        for finding in run(review).findings
        if finding.status == "new" or not review.change
        for item in finding.occurrences
        if item.fix and not finding.suspected and (item.fix.safe or unsafe)
    )
    return sorted(fixes, key=lambda fix: (bool(fix.copies), sum(edit.end_line - edit.line for edit in fix.edits)))


def _sound(review: Review, fixes: Sequence[Fix]) -> list[Fix]:
    """Those fixes that leave their files readable and add no error, found by halving."""
    if not fixes:
        return []
    try:
        report = review_edits(review, fixed_files(review.job.head, fixes))
        broken = {item.path for item in report.skipped} - {item.path for item in review.head.skipped}
        errors = [item for item in report.findings if item.status == "new" and item.severity is Severity.ERROR]
        if not broken and not errors:
            return list(fixes)
    except UnreadableError:
        pass
    if len(fixes) == 1:
        return []
    middle = len(fixes) // 2
    return _sound(review, fixes[:middle]) + _sound(review, fixes[middle:])


def _with_files(review: Review, files: dict[str, bytes | None]) -> Review:
    baseline = review.job.baseline
    if data := files.get(baseline.path):
        baseline = Baseline(parse_baseline(data, baseline.path), baseline.path)
    return review.with_job(head=review.job.head.overlay(files), baseline=baseline)
