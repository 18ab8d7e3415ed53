"""What a replay found: each finding's story, and the sums by rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reviewer.core.findings import Severity, Skipped
from reviewer.engine.replay.commits import Commit
from reviewer.engine.replay.endings import Outcome
from reviewer.engine.replay.records import Spot
from reviewer.settings.table import Level
from reviewer.tools.style import is_style_lint

# What these find does no harm when the code runs.
_OF_UPKEEP = (
    *("docstring-list", "docstring-signature", "duplicate-helper", "license-header", "main-block-script"),
    *("private-attribute-write", "recipe-layout", "redundant-override", "untracked-todo"),
)
_PAGES = (".md", ".mdx", ".rst")
# A token that was never removed is no reason to keep quiet about the next.
_NEVER_LOWERED = ("leaked-secret",)
_COMMITS_TO_ACT = 20
_IGNORED_FOR_A_PROPOSAL = 5


class Story(NamedTuple):
    """A finding and what became of it. Commits are numbered by their place in the replay.

    `spot` is where it was reported, and `now` where it stands, if it does. `places` has each place's outcome.
    """

    rule: str
    severity: Severity
    message: str
    blocks: bool
    origin: int
    spot: Spot
    outcome: Outcome
    end: int | None
    now: Spot | None
    places: Counter[Outcome]

    @property
    def is_comment(self) -> bool:
        """Notes are only listed in a review's summary."""
        return self.severity is not Severity.NOTE

    @property
    def is_bug(self) -> bool:
        """Whether it is an error or a warning about more than style, docs and upkeep."""
        is_upkeep = is_style_lint(self.rule) or self.rule in _OF_UPKEEP or self.spot.path.endswith(_PAGES)
        return self.is_comment and not is_upkeep


class RuleSum(NamedTuple):
    """`outcomes` are those of the rule's comments. Its notes are counted apart."""

    rule: str
    comments: int
    blocked: int
    outcomes: Counter[Outcome]
    notes: int
    notes_fixed: int
    proposed_level: Level | None

    @property
    def fix_rate(self) -> float | None:
        """The share that was fixed, of the comments whose code is left to judge by."""
        judged = self.outcomes["fixed"] + self.outcomes["standing"] + self.outcomes["silenced"]
        return self.outcomes["fixed"] / judged if judged else None


@dataclass(frozen=True)
class Replay:
    """`skipped` holds what was not checked, by the number of the commit or, with None, in all of them."""

    name: str
    asked: int
    is_shallow: bool
    commits: Sequence[Commit]
    stories: Sequence[Story]
    skipped: Sequence[tuple[int | None, Skipped]]

    @cached_property
    def comments(self) -> list[Story]:
        """The errors and warnings."""
        return [story for story in self.stories if story.is_comment]

    @property
    def fixed_bugs(self) -> list[Story]:
        """The bugs that a review would have raised, and that were later fixed."""
        return [story for story in self.stories if story.is_bug and story.outcome == "fixed"]

    @property
    def blocked_commits(self) -> int:
        """How many commits had a finding that fails the gate."""
        return len({story.origin for story in self.stories if story.blocks})

    @cached_property
    def rules(self) -> list[RuleSum]:
        """The rules that spoke, those whose comments were fixed first."""
        by_rule = defaultdict(list)
        for story in self.stories:
            by_rule[story.rule].append(story)
        sums = [self._summed(rule, stories) for rule, stories in by_rule.items()]
        return sorted(sums, key=lambda one: (-one.outcomes["fixed"], -one.comments, -one.notes, one.rule))

    def days(self, story: Story) -> float:
        """How long a finding lasted, or has lasted. Commits' clocks can run backwards."""
        last = self.commits[-1 if story.end is None else story.end]
        return max((last.time - self.commits[story.origin].time).total_seconds(), 0) / 86_400

    def _summed(self, rule: str, stories: Sequence[Story]) -> RuleSum:
        comments = [story for story in stories if story.is_comment]
        notes = Counter(story.outcome for story in stories if not story.is_comment)
        outcomes = Counter(story.outcome for story in comments)
        blocked = sum(story.blocks for story in comments)
        level = None if rule in _NEVER_LOWERED else self._lower_level(comments)
        return RuleSum(rule, len(comments), blocked, outcomes, notes.total(), notes["fixed"], level)

    def _lower_level(self, comments: Sequence[Story]) -> Level | None:
        """One level down, if the team had time to act on several commits' comments and fixed no place of any."""
        ignored = [
            story
            for story in comments
            if story.outcome == "silenced"
            or (story.outcome == "standing" and story.origin + _COMMITS_TO_ACT < len(self.commits))
        ]
        if len({story.origin for story in ignored}) < _IGNORED_FOR_A_PROPOSAL or any(
            one.places["fixed"] for one in comments
        ):
            return None
        return "warning" if all(story.severity is Severity.ERROR for story in ignored) else "note"
