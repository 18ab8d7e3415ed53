"""The job for work that is not committed yet."""

import dataclasses
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from reviewer.core.findings import Report, Skipped
from reviewer.engine.jobs import Options, job_for
from reviewer.engine.pipeline import run
from reviewer.engine.review import Job, Review
from reviewer.engine.triage.grouping import grouped
from reviewer.repo.repository import Repository, UnrelatedError
from reviewer.repo.snapshot import Snapshot


def uncommitted_job(
    repository: Repository, base: str | None, staged: bool, options: Options, *, with_branch: bool = True
) -> Job:
    """A review of the index or the work tree. With `base`, policy comes from there; without, from the local files.

    `with_branch` adds the branch's commits to a review of the work tree.
    """
    local = repository.working()
    current = repository.git.commit("HEAD")
    wants_branch = with_branch and not staged
    target = base or (repository.default_base() if wants_branch else None)
    start = repository.merge_base(target, current) if target and current else current
    head = repository.staged() if staged else local
    job = job_for(head, repository.at(start), repository.at(base) if base else local, options)
    if current and wants_branch and not target:
        reason = "no main branch was found, so only uncommitted work was reviewed; name one with --base"
        job = dataclasses.replace(job, left_out=[*job.left_out, Skipped(None, reason, "diff")])
    for merging in repository.merging():
        other_start = merging
        with suppress(UnrelatedError):
            other_start = repository.merge_base(target, merging) if target else merging
        job = dataclasses.replace(job, stages=[partial(new_to_both, repository.at(other_start)), *job.stages])
    return dataclasses.replace(job, git=repository.git)


def new_to_both(other_parent: Snapshot, review: Review, report: Report) -> Report:
    """During a merge, what the other branch already had is not this change's doing."""
    other = run(review.with_job(base=other_parent, stages=(), settings=replace(review.settings, profile="assertive")))
    new = {item.fingerprint for finding in other.findings if finding.status == "new" for item in finding.occurrences}
    occurrences = (replace(item, also=()) for finding in report.findings for item in finding.occurrences)
    kept = (item for item in occurrences if item.status != "new" or item.fingerprint in new)
    required = {item.path for item in other.skipped if item.required} | {None}
    return replace(
        report,
        findings=tuple(grouped(kept, review.rules, review.change)),
        skipped=tuple(replace(item, required=item.required and item.path in required) for item in report.skipped),
    )
