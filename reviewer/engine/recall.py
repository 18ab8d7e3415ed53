"""What the rules found, kept for a run that is given the very same trees, settings and code."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from reviewer.core.findings import Skipped
from reviewer.engine.occurrences import Occurrences
from reviewer.engine.review import Review
from reviewer.facts.versions import is_ours, our_version
from reviewer.repo.snapshot import Snapshot
from reviewer.tools.programs import digest


class _Record(Struct, frozen=True):
    """`skipped` has a list for each tree. `read` has, for each snapshot, the files on disk that the rules read."""

    occurrences: Occurrences
    skipped: list[list[Skipped]]
    read: list[dict[str, str]]


def recalled(review: Review, find: Callable[[Review], Occurrences]) -> Occurrences:
    """`find(review)`, unless an earlier run finished it. A custom rule may depend on anything, so it is always run."""
    if not all(is_ours(type(rule).__module__) for rule in review.job.rules):
        return find(review)
    cache, key, trees, snapshots = review.analyser.cache, _key(review), review.trees, review.snapshots
    if stored := cache.get(key):
        record = msgspec.json.decode(stored, type=_Record)
        if all(map(Snapshot.still_holds, snapshots, record.read)):
            for tree, skipped in zip(trees, record.skipped, strict=True):
                tree.skipped += skipped
            return record.occurrences
    found = find(review)
    if not any(_failures(review)):
        record = _Record(found, [tree.skipped for tree in trees], [snapshot.hashed for snapshot in snapshots])
        # A file's name need not be Unicode, and JSON cannot hold such a one.
        with suppress(UnicodeEncodeError):
            cache.put(key, msgspec.json.encode(record))
    return found


def _failures(review: Review) -> Iterator[object]:
    for snapshot in review.snapshots:
        yield snapshot.unavailable or review.analyser.unfinished[snapshot]
    # A whole step may have been left out for a reason that passes, such as a tool that could not start.
    yield from (item.required or item.path is None for tree in review.trees for item in tree.skipped)


def _key(review: Review) -> str:
    job = review.job
    listings = [[(path, one.kind, one.blob) for path, one in side.entries.items()] for side in review.snapshots]
    inputs = job.settings, [rule.id for rule in job.rules], list(job.select), list(job.paths), listings
    if review.change:
        return digest(our_version(), inputs, sorted(review.head.focus or ()), job.date)
    # An audit also reads history, of which a clone may gain more.
    commit = job.head.commit or "HEAD"
    return digest(
        our_version(), inputs, job.git and (job.git.commit(commit), job.git.ask("rev-list", "--count", commit))
    )
