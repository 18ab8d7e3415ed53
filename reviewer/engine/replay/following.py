"""Following occurrences from commit to commit.

A commit's own review shows most of those that it left standing. For the rest, the rule looks again at their files.
An absence counts only if the same look finds the occurrence in an earlier commit.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from reviewer.core.rule_ids import family
from reviewer.engine.replay.endings import Ending, Outcome
from reviewer.engine.replay.observer import Observer, Undo
from reviewer.engine.replay.records import Looked, Occurrence, Said, Spot
from reviewer.engine.replay.steps import Step, by_problem
from reviewer.rule import ChangeRule


class View(Enum):
    """Ways to look for an occurrence, cheapest first. An audit cannot see what rests on a change."""

    AUDIT = auto()
    EDITS_TO_ITS_FILES = auto()
    ALL_EDITS = auto()


@dataclass(eq=False)
class Trail:
    """One occurrence through time. Commits are numbered by their place in the replay."""

    said: Said
    first: Occurrence
    origin: int
    views: Sequence[View]
    spot: Spot
    related: Sequence[str]
    last_seen: int
    outcome: Outcome = "standing"
    end: int | None = None


class Follower:
    """Takes the commits in order, and keeps a trail for each occurrence that their reviews report."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._of_changes = {rule.id for rule in observer.job.rules if isinstance(rule, ChangeRule)}
        self.steps: list[Step] = []
        self.trails: list[Trail] = []
        self._open: list[Trail] = []

    def take(self, step: Step, spots: Iterable[Spot]) -> None:
        """Move on by one commit, in whose review the rules saw these spots."""
        self.steps.append(step)
        new = {one.spot for said in step.said for one in said.occurrences}
        older = by_problem(spot for spot in spots if spot not in new)
        due = [trail for trail in self._open if not step.by_old_path.keys().isdisjoint(self._watched(trail))]
        self._settle([trail for trail in due if not self._is_among(trail, older[trail.spot.rule, trail.spot.subject])])
        for trail in due:
            trail.related = [step.renamed(path) for path in trail.related]
        self._open = [trail for trail in self._open if trail.outcome == "standing"]
        # A fault that is edited, or that becomes graver, is new to a review, and is still one fault.
        followed = {trail.spot for trail in self._open}
        for said in step.said:
            views = [View.EDITS_TO_ITS_FILES, View.ALL_EDITS] if family(said.rule) in self._of_changes else list(View)
            for one in said.occurrences:
                self.trails.append(trail := Trail(said, one, self._now, views, one.spot, one.related, self._now))
                if one.spot in followed:
                    trail.outcome = "repeated"
                else:
                    self._open.append(trail)

    def finish(self) -> None:
        """Look for what is taken to stand, since a commit that left its files alone may have ended it."""
        unseen = (trail for trail in self._open if trail.last_seen < self._now)
        self._settle([trail for trail in unseen if family(trail.spot.rule) not in self._of_changes])

    @property
    def _now(self) -> int:
        return len(self.steps) - 1

    def _watched(self, trail: Trail) -> list[str]:
        return [trail.spot.path, *(() if family(trail.spot.rule) in self._of_changes else trail.related)]

    def _is_among(self, trail: Trail, alike: Sequence[Spot]) -> bool:
        """Whether it is at its place or was moved, in which case the trail goes on from there."""
        step = self.steps[-1]
        found = _at(step.carried(trail.spot), alike)
        if found is None and step.rewrites(trail.spot):
            found = next(filter(step.wrote, alike), None)
        if found:
            self._go_on(trail, found)
        return found is not None

    def _go_on(self, trail: Trail, spot: Spot) -> None:
        trail.spot, trail.last_seen = spot, self._now
        if spot.is_waived:
            trail.outcome, trail.end = "silenced", self._now

    def _settle(self, trails: Iterable[Trail]) -> None:
        by_rule = defaultdict(list)
        for trail in trails:
            by_rule[trail.spot.rule].append(trail)
        for group in by_rule.values():
            search = _Search(self._observer, self.steps, group)
            for trail in group:
                self._settle_one(trail, search)

    def _settle_one(self, trail: Trail, search: "_Search") -> None:
        now, expected = self._now, self.steps[-1].carried(trail.spot)
        for view in trail.views:
            after = search.look(trail, view, now) if expected else Looked((), ())
            if expected and expected.path in after.unchecked:
                return self._go_on(trail, expected)
            if found := _at(expected, after.spots):
                trail.views = [view]
                return self._go_on(trail, found)
            if search.sees(trail, view, now - 1):
                if expected and (heir := _heir(trail.spot, expected, search.look(trail, view, now - 1), after)):
                    return self._go_on(trail, heir)
                return self._close(trail, view, now)
            if search.sees(trail, view, trail.origin):
                return self._close(trail, view, search.first_without(trail, view))
        trail.outcome, trail.end = "unclear" if expected else "deleted", now
        return None

    def _close(self, trail: Trail, view: View, end: int) -> None:
        step, snapshot = self.steps[end], self._observer.snapshot
        trail.end = end
        is_of_changes = family(trail.spot.rule) in self._of_changes
        # Such a rule also falls silent when the edit that it speaks of is itself edited.
        if is_of_changes and trail.spot.path not in step.by_old_path:
            trail.outcome = "unclear"
        else:
            rests_on_history = view is not View.AUDIT and not is_of_changes
            ending = Ending(step, snapshot(step.commit.parent), snapshot(step.commit.id), rests_on_history)
            trail.outcome = ending.outcome(trail.spot, trail.related, trail.first.is_surplus, trail.said.message)


class _Search:
    """Looks for some occurrences of one rule. A look covers the files of them all, so that they share it."""

    def __init__(self, observer: Observer, steps: Sequence[Step], trails: Sequence[Trail]) -> None:
        self._observer, self._steps, self._now = observer, steps, len(steps) - 1
        self._spots = {trail: trail.spot for trail in trails}
        self._by_finding: defaultdict[int, list[Trail]] = defaultdict(list)
        for trail in trails:
            self._by_finding[id(trail.said)].append(trail)
        self._looks: dict[tuple[View, int, int | None], Looked] = {}

    def look(self, trail: Trail, view: View, number: int) -> Looked:
        """What the trail's rule finds in one commit."""
        is_audit = view is View.AUDIT
        if (key := (view, number, None if is_audit else id(trail.said))) not in self._looks:
            group = list(self._spots) if is_audit else self._by_finding[id(trail.said)]
            paths = {spot.path for one in group if one.origin <= number and (spot := self._spot(one, number))}
            origin = None if is_audit else self._steps[trail.origin].commit
            undo = {} if is_audit else self._undo(group, view, number)
            rule = trail.spot.rule
            self._looks[key] = self._observer.look(self._steps[number].commit, rule, paths, origin, undo)
        return self._looks[key]

    def sees(self, trail: Trail, view: View, number: int) -> bool:
        """Whether an earlier commit has the occurrence."""
        return _at(self._spot(trail, number), self.look(trail, view, number).spots) is not None

    def first_without(self, trail: Trail, view: View) -> int:
        """The commit that ended an occurrence, which was gone before the latest."""
        between = range(trail.last_seen + 1, self._now - 1)
        position = bisect_left(between, True, key=lambda number: not self.sees(trail, view, number))
        return min(between.start + position, self._now - 1)

    def _spot(self, trail: Trail, number: int) -> Spot | None:
        if number == self._now:
            return self._steps[number].carried(self._spots[trail])
        return trail.first.spot if number == trail.origin else self._spots[trail]

    def _undo(self, group: Sequence[Trail], view: View, number: int) -> Undo:
        """The edits that brought a finding, by the names that their files have at a later commit."""
        origin = group[0].origin
        own = {path for trail in group for path in (trail.first.spot.path, *trail.first.related)}
        undo = {
            diff.path or diff.old_path or "": diff.old_path
            for diff in self._steps[origin].files
            if view is View.ALL_EDITS or diff.path in own or diff.old_path not in (diff.path, None)
        }
        for step in self._steps[origin + 1 : number + 1]:
            undo = {step.renamed(path): old for path, old in undo.items()}
        return undo


def _at(expected: Spot | None, spots: Iterable[Spot]) -> Spot | None:
    if expected is None:
        return None
    alike = (spot for spot in spots if (spot.rule, spot.subject) == (expected.rule, expected.subject))
    return next(filter(expected.overlaps, alike), None)


def _heir(old: Spot, expected: Spot, before: Looked, after: Looked) -> Spot | None:
    """The same fault on another line of its file, or in other words on the same lines."""
    had = Counter(spot.subject for spot in before.spots if (spot.rule, spot.path) == (old.rule, old.path))
    here = [spot for spot in after.spots if (spot.rule, spot.path) == (old.rule, expected.path)]
    has = Counter(spot.subject for spot in here)
    if has[old.subject] >= had[old.subject]:
        return min(
            (spot for spot in here if spot.subject == old.subject), key=lambda spot: abs(spot.line - expected.line)
        )
    return next((spot for spot in here if has[spot.subject] > had[spot.subject] and spot.overlaps(expected)), None)
