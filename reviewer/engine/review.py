"""What is to be reviewed and how, and the trees that a run opens for it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from reviewer.core.findings import Finding, Fix, Report, Skipped
from reviewer.core.rule_ids import family, names
from reviewer.engine.triage.baseline import Baseline
from reviewer.engine.triage.levels import configured_level
from reviewer.facts.analyser import Analyser
from reviewer.repo.diff import Difference
from reviewer.repo.git import Git
from reviewer.repo.snapshot import Snapshot
from reviewer.rule import Rule
from reviewer.settings.schema import Settings
from reviewer.tree import Change, Tree

Stage = Callable[["Review", Report], Report]
"""A step between triage and the gate, such as the model. It also sees the suspicions that the profile hides."""


@dataclass(frozen=True)
class Job:
    """A review of `base` to `head` or, with no base, an audit. `policy` is the tree whose tool configs apply.

    `select` and `paths` limit what is reported. `trusted` says whether the repository's hooks may run, and
    `left_out` lists what was dropped in setting the job up. `known_ids` has every rule's id, run or not.
    `refused` says why `--fix` left some fixes out.
    """

    head: Snapshot
    base: Snapshot | None
    policy: Snapshot
    settings: Settings
    rules: Sequence[Rule]
    baseline: Baseline = field(default_factory=Baseline)
    select: Sequence[str] = ()
    paths: Sequence[str] = ()
    stages: Sequence[Stage] = ()
    trusted: bool = False
    left_out: Sequence[Skipped] = ()
    known_ids: Sequence[str] = ()
    git: Git | None = None
    date: date = field(default_factory=date.today)
    refused: Mapping[Fix, str] = field(default_factory=dict)


class Review:
    """One run of a job."""

    def __init__(self, job: Job, analyser: Analyser) -> None:
        self.job = job
        self.analyser = analyser
        self.settings = job.settings
        self.rules = {rule.id: rule for rule in job.rules}
        difference = Difference(job.base, job.head) if job.base else None
        self.head = Tree(job.head, job.settings, job.policy, analyser, difference, job.paths)
        self.head.git = job.git
        self.change: Change | None = None
        if job.base and difference:
            base = Tree(job.base, job.settings, job.policy, analyser, difference, job.paths)
            self.change = Change(base, self.head, difference.files, job.date)

    @property
    def trees(self) -> list[Tree]:
        """The head and, in a review of a change, the base."""
        return [self.head, self.change.base] if self.change else [self.head]

    @property
    def snapshots(self) -> list[Snapshot]:
        """All from which the rules read."""
        return [self.job.policy, *(tree.snapshot for tree in self.trees)]

    def with_job(self, **changes: Any) -> "Review":
        """A fresh review of the job with some fields changed, sharing what has been analysed."""
        return Review(replace(self.job, **changes), self.analyser)

    def selects(self, rule_id: str) -> bool:
        """Whether findings with this id were asked for."""
        return not self.job.select or any(names(pattern, rule_id) for pattern in self.job.select)

    def reports_on(self, path: str) -> bool:
        """Whether a file is among the paths that were asked for."""
        return self.head.reports_on(path)

    def checked(self, rule_id: str, path: str) -> bool:
        """Whether the absence of such a finding at head means that there is none."""
        name = family(rule_id)
        if name not in self.rules or not self.selects(rule_id) or not self.reports_on(path):
            return False
        is_skipped = any(item.path in (path, None) and item.rule in (rule_id, name, None) for item in self.head.skipped)
        return not is_skipped and configured_level(rule_id, path, self.settings) != "off"

    def shown(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that the profile lets through."""
        if self.settings.profile == "assertive":
            return list(findings)
        return [
            item for item in findings if not item.assertive_only and (not item.suspected or item.verdict == "confirmed")
        ]
