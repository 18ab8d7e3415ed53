"""What is to be reviewed and how, and the trees that a run opens for it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from reviewer.analysis.analyser import Analyser
from reviewer.catalogue import names
from reviewer.change import Change
from reviewer.findings import Finding, Report, Skipped
from reviewer.repo.diff import compare
from reviewer.repo.git import Git
from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import Snapshot
from reviewer.rule import Rule
from reviewer.settings.schema import Settings
from reviewer.tree import Tree
from reviewer.triage.matching import Known

Stage = Callable[["Review", Report], Report]
"""A step between triage and the gate, such as the model. It also sees the suspicions that the profile hides."""


@dataclass(frozen=True)
class Job:
    """A review of `base` to `head` or, with no base, an audit. `policy` is the tree whose tool configs apply.

    `select` and `paths` limit what is reported. `trusted` says whether the repository's hooks may run, and
    `left_out` lists what was dropped in setting the job up.
    """

    head: Snapshot
    base: Snapshot | None
    policy: Snapshot
    settings: Settings
    rules: Sequence[Rule]
    baseline: Sequence[tuple[int, Known]] = ()
    select: Sequence[str] = ()
    paths: Sequence[str] = ()
    stages: Sequence[Stage] = ()
    trusted: bool = False
    left_out: Sequence[Skipped] = ()
    git: Git | None = None
    date: date = field(default_factory=date.today)


class Review:
    """One run of a job."""

    def __init__(self, job: Job, analyser: Analyser) -> None:
        self.job = job
        self.analyser = analyser
        self.settings = job.settings
        self.rules = {rule.id: rule for rule in job.rules}
        files = compare(job.base, job.head) if job.base else []
        focus = frozenset(path for diff in files for path in (diff.old_path, diff.path) if path) if job.base else None
        self.head = Tree(job.head, job.settings, job.policy, analyser, focus)
        base = Tree(job.base, job.settings, job.policy, analyser, focus) if job.base else None
        self.change = Change(base, self.head, files, job.date) if base else None

    def selects(self, rule_id: str) -> bool:
        """Whether findings with this id were asked for."""
        return not self.job.select or any(names(pattern, rule_id) for pattern in self.job.select)

    def reports_on(self, path: str) -> bool:
        """Whether a file is among the paths that were asked for."""
        asked = not self.job.paths or any(is_within(path, folder) for folder in self.job.paths)
        return asked and not self.head.is_excluded(path)

    def shown(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that the profile lets through."""
        if self.settings.profile == "assertive":
            return list(findings)
        return [
            item for item in findings if not item.assertive_only and (not item.suspected or item.verdict == "confirmed")
        ]
