"""A guide to a change for those who review it, made without a model."""

from msgspec import Struct

from reviewer.checks.walkthrough.areas import Area, changed_areas
from reviewer.checks.walkthrough.effort import effort
from reviewer.checks.walkthrough.files import changed_files
from reviewer.checks.walkthrough.history import RelatedPull, earlier_commits, own_commits, related_pulls
from reviewer.checks.walkthrough.labels import suggested_labels
from reviewer.checks.walkthrough.reviewers import Reviewer, suggested_reviewers
from reviewer.core.findings import Report
from reviewer.engine.review import Review

__all__ = ["Area", "RelatedPull", "Reviewer", "Walkthrough", "walkthrough"]


class Walkthrough(Struct, frozen=True):
    """`effort` runs from 1 to 5. Everything is plain text, which whoever shows it must escape."""

    areas: tuple[Area, ...] = ()
    effort: int = 1
    labels: tuple[str, ...] = ()
    reviewers: tuple[Reviewer, ...] = ()
    related: tuple[RelatedPull, ...] = ()


def walkthrough(review: Review, report: Report, *, title: str = "", author: str = "") -> Walkthrough:
    """The walkthrough of a review's change. `title` and `author`, a login, are the pull request's."""
    if review.change is None:
        return Walkthrough()
    files = changed_files(review.change)
    own = own_commits(review.job) or []
    # Nearly every change edits the changelog, so prose says who and what is related only where there is no code.
    core = [file for file in files if file.kind in ("source", "test", "config")] or files
    earlier = earlier_commits(review.job, core)
    return Walkthrough(
        changed_areas(review.change, files),
        effort(files, report),
        suggested_labels(files, [title] if title else [commit.subject for commit in own]),
        suggested_reviewers(review.job.policy, files, earlier, own, author),
        related_pulls(earlier, core),
    )
