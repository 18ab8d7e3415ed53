"""Running the rules on past commits, with one analyser for neighbours and each answer cached."""

import gc
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypeVar

import msgspec

from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Finding, Skipped
from reviewer.core.rule_ids import family
from reviewer.engine.checking import check_change, check_tree
from reviewer.engine.occurrences import occurrences
from reviewer.engine.pipeline import judged
from reviewer.engine.reading import read_python
from reviewer.engine.replay.commits import Commit
from reviewer.engine.replay.records import Edited, Looked, Occurrence, Reviewed, Said, Spot
from reviewer.engine.review import Job, Review
from reviewer.engine.triage.baseline import Baseline
from reviewer.engine.triage.gate import blocks
from reviewer.engine.triage.grouping import worst_first
from reviewer.engine.triage.identity import identified
from reviewer.engine.triage.skipping import skips
from reviewer.facts.analyser import Analyser, Progress
from reviewer.facts.cache import Cache, cache_folder
from reviewer.facts.versions import code_version
from reviewer.repo.diff import compare
from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.waivers import waived
from reviewer.tools.programs import digest

Record = TypeVar("Record", Reviewed, Looked)

Undo = Mapping[str, str | None]
"""For some paths of a commit, the file of an earlier commit to put in their place, or None to remove them."""

_SNAPSHOTS_KEPT = 4
# An analyser keeps every snapshot and every version of a file that it has seen.
_RUNS_PER_ANALYSER = 60


class Observer:
    """`job` gives the settings and the rules. Its baseline is left out, since that would hide what still stands."""

    def __init__(self, repository: Repository, job: Job, progress: Progress, has_the_cores: bool) -> None:
        self.job = replace(job, baseline=Baseline(), left_out=(), git=None)
        self.snapshot = lru_cache(_SNAPSHOTS_KEPT)(repository.at)
        self._new_analyser = partial(Analyser, progress=progress, has_the_cores=has_the_cores)
        self._cache = Cache(cache_folder())
        self._analyser = self._new_analyser(Cache(cache_folder()))
        self._runs = 0
        rules = [(rule.id, code_version(type(rule).__module__)) for rule in job.rules]
        self._version = digest(code_version(__name__), rules, job.settings, job.select)

    def close(self) -> None:
        """Stop the workers and close the cache."""
        gc.unfreeze()
        with closing(self._cache):
            self._analyser.close()

    def review(self, commit: Commit) -> Reviewed:
        """The commit as a pull request, under its parent's tool configs. One that cannot be reviewed says why."""
        base, head = commit.parent, commit.id
        try:
            return self._remembered((base, head), Reviewed, lambda: self._review(commit))
        except ReviewerError as error:
            files = compare(self.snapshot(base), self.snapshot(head))
            return Reviewed(tuple(map(Edited.of, files)), skipped=(Skipped(None, str(error), required=True),))

    def look(self, commit: Commit, rule: str, paths: Collection[str], origin: Commit | None, undo: Undo) -> Looked:
        """Audit some files with one rule or, given an origin, review that commit's edits as if they were made last."""
        key = commit.id, rule, sorted(paths), origin and origin.id, sorted(undo.items())
        try:
            return self._remembered(key, Looked, lambda: self._look(commit, rule, sorted(paths), origin, undo))
        except ReviewerError:
            return Looked((), tuple(paths))

    def _remembered(self, question: object, kind: type[Record], work: Callable[[], tuple[Record, bool]]) -> Record:
        key = digest(self._version, kind.__name__, question)
        if known := self._cache.get(key):
            return msgspec.json.decode(known, type=kind)
        record, is_finished = work()
        if is_finished:
            # A path that is not Unicode cannot be stored.
            with suppress(UnicodeEncodeError):
                self._cache.put(key, msgspec.json.encode(record))
        return record

    @contextmanager
    def _opened(self, **changes: Any) -> Iterator[Review]:
        self._runs += 1
        if self._runs % _RUNS_PER_ANALYSER == 0:
            self._analyser.close()
            self._analyser = self._new_analyser(Cache(cache_folder()))
            gc.unfreeze()
        # The last run's trees are cycles. What outlives them is frozen, so that no later collection walks it again.
        gc.collect()
        gc.freeze()
        with self._analyser.resources:
            yield Review(replace(self.job, **changes), self._analyser)

    def _review(self, commit: Commit) -> tuple[Reviewed, bool]:
        base, head = self.snapshot(commit.parent), self.snapshot(commit.id)
        with self._opened(base=base, head=head, policy=base, date=commit.time.date()) as review:
            assert review.change
            found = occurrences(review, for_a_report=False)
            report = judged(review, found)
            new = worst_first(item for item in review.shown(report.findings) if item.status == "new")
            said = tuple(
                Said(one.rule, one.severity, one.message, blocks(one, review.settings), _occurrences(one))
                for one in new
            )
            files, spots = tuple(map(Edited.of, review.change.files)), _spots(found.at_head, review)
            needed = tuple(item for item in skips(review) if item.required)
            return Reviewed(files, said, spots, needed), _is_finished(review, needed)

    def _look(
        self, commit: Commit, rule: str, paths: Sequence[str], origin: Commit | None, undo: Undo
    ) -> tuple[Looked, bool]:
        head, rules = self.snapshot(commit.id), [one for one in self.job.rules if one.id == family(rule)]
        base = _undone(head, self.snapshot(origin.parent), undo) if origin else None
        date = (origin or commit).time.date()
        with self._opened(base=base, head=head, policy=base or head, rules=rules, paths=paths, date=date) as review:
            read_python(review.head, rules)
            found = check_tree(review.head, rules)
            found += check_change(review.change, rules) if review.change else []
            spots = _spots([item for item in found if item.rule == rule and item.location.path in paths], review)
            unchecked = tuple(path for path in paths if not review.checked(rule, path))
            return Looked(spots, unchecked), _is_finished(review, [item for item in skips(review) if item.required])


def _occurrences(finding: Finding) -> tuple[Occurrence, ...]:
    return tuple(map(Occurrence.of, finding.occurrences))


def _spots(found: Sequence[Finding], review: Review) -> tuple[Spot, ...]:
    findings = identified(found, review.head)
    waivers = waived(findings, review.head)
    return tuple(Spot.of(item, item in waivers) for item in findings)


def _is_finished(review: Review, needed: Sequence[Skipped]) -> bool:
    """Work that broke off may succeed next time, so its answer is not kept."""
    return not (needed or any(item.required for item in review.head.skipped))


def _undone(head: Snapshot, earlier: Snapshot, undo: Undo) -> Snapshot:
    entries = {path: entry for path, entry in head.entries.items() if path not in undo}
    return Snapshot(entries | {path: earlier.entries[path] for path in undo.values() if path})
