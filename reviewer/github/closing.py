"""Why a thread's findings are absent from a review. Only if the code has lost its problem is it fixed."""

from typing import NamedTuple

from reviewer.core.rule_ids import family
from reviewer.engine.triage.identity import identity
from reviewer.engine.triage.silencers import SILENCER
from reviewer.github.conversation import Thread
from reviewer.github.history import new_in, run_alone
from reviewer.github.outcome import Outcome
from reviewer.github.threads import MODEL, blob_of
from reviewer.rule import ChangeRule, PythonRule
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import PYTHON


class Closing(NamedTuple):
    """`dismissal` says why a problem that is still there needs no thread."""

    dismissal: str | None = None


def closing_of(thread: Thread, outcome: Outcome) -> Closing | None:
    """How to close a thread that has no finding, or None if the absence proves nothing."""
    paths = {trace.path for place in thread.places for trace in outcome.history.traces(thread, place)}
    if not all(outcome.checked(thread.marker.rule, path) for path in paths):
        return None
    if family(thread.marker.rule) not in outcome.review.rules:
        # The model can overlook on one run what it saw on another.
        is_unchanged = any(blob_of(path, outcome.review.head) == thread.marker.blob for path in paths)
        return None if thread.marker.rule == MODEL and is_unchanged else Closing()
    if _is_unreported_by_policy(thread, outcome) or _may_rest_on_unread_file(thread, paths, outcome):
        return None
    if _is_silenced(thread, paths, outcome):
        return Closing("a comment in the code silences it")
    if _is_excused(thread, outcome):
        return Closing("the change excuses it, which is listed as an edit to policy")
    return Closing("the base branch has it too" if _is_at_base(thread, paths, outcome) else None)


def _is_unreported_by_policy(thread: Thread, outcome: Outcome) -> bool:
    """Whether the very commit that had the finding now passes, as when ruff's config has dropped the code."""
    replay = outcome.history.replay(thread)
    return replay is not None and not any(place in replay.traces for place in thread.places)


def _may_rest_on_unread_file(thread: Thread, paths: set[str], outcome: Outcome) -> bool:
    """A callee or a parent config that stops parsing takes the proof with it. So does code that moves into one."""
    review, rule = outcome.review, family(thread.marker.rule)
    if isinstance(review.rules[rule], PythonRule) and all(path in review.head.snapshot for path in paths):
        return False
    replay = outcome.history.replay(thread)
    unread = {item.path for item in review.head.skipped if item.rule in (None, rule)}
    return any(
        path and path.endswith((*PYTHON, *YAML_SUFFIXES)) for path in unread - (replay.unread if replay else set())
    )


def _is_silenced(thread: Thread, paths: set[str], outcome: Outcome) -> bool:
    """Whether the finding is back once its files lose their `noqa` and `type: ignore` comments."""
    review = outcome.review
    sources = (source for source in map(review.head.source, paths) if source and SILENCER.search(source.text))
    bare = {source.path: source.encode(SILENCER.sub("#", source.text)) for source in sources}
    if not bare:
        return False
    report = run_alone(review.with_job(head=review.job.head.overlay(bare)), family(thread.marker.rule))
    standing = {item.fingerprint for finding in outcome.unfiltered for item in finding.occurrences}
    hidden = [item for item in new_in(report) if item.rule == thread.marker.rule and item.fingerprint not in standing]
    return any(
        identity(item) == place or any(trace.reaches(item.location) for trace in outcome.history.traces(thread, place))
        for item in hidden
        for place in thread.places
    )


def _is_excused(thread: Thread, outcome: Outcome) -> bool:
    """Whether an edit to policy is listed on its own lines, as for an import of what git is told to ignore."""
    if thread.marker.rule != "unresolved-import":
        return False
    listed = [one for one in outcome.report.notices if one.kind == "policy"]
    traces = (trace for place in thread.places for trace in outcome.history.traces(thread, place))
    return any(one.path == trace.path and one.line in (trace.lines or ()) for trace in traces for one in listed)


def _is_at_base(thread: Thread, paths: set[str], outcome: Outcome) -> bool:
    """A review leaves out what the base has, which a rebase or a merge can add to."""
    review, rule = outcome.review, family(thread.marker.rule)
    older = [path for path in paths if review.job.base and path in review.job.base and path in review.job.head]
    if not older or isinstance(review.rules[rule], ChangeRule):
        return False
    places = set(thread.places)
    return any(identity(item) in places for item in new_in(run_alone(review.with_job(base=None, paths=older), rule)))
