"""Setting a job up: which trees are compared, and whose policy applies."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import msgspec

from reviewer.core.errors import ReviewerError, UnreadableError
from reviewer.core.findings import Skipped
from reviewer.core.rule_ids import family
from reviewer.engine.catalogue import built_in_rules, known_ids, require_known, rules_to_run
from reviewer.engine.custom_rules import custom_rules
from reviewer.engine.review import Job, Review, Stage
from reviewer.engine.triage.baseline import Baseline, parse_baseline
from reviewer.facts.analyser import Analyser, Progress, no_progress
from reviewer.facts.cache import Cache, cache_folder
from reviewer.repo.diff import Difference
from reviewer.repo.paths import is_within
from reviewer.repo.repository import Repository
from reviewer.repo.snapshot import Snapshot, blob_id
from reviewer.rule import ChangeRule, Rule
from reviewer.settings.loading import PYPROJECT, SETTINGS_FILE, parse_settings, settings_in
from reviewer.settings.schema import FailOn, Profile, Settings


@dataclass(frozen=True)
class Options:
    """What the person or workflow that starts a run chose. It overrides the repository's settings."""

    config: Path | None = None
    profile: Profile | None = None
    fail_on: FailOn | None = None
    select: Sequence[str] = ()
    baseline: Path | None = None
    trust_repo: bool = False
    stages: Sequence[Stage] = ()


def commits_job(repository: Repository, base: str, head: str, options: Options, policy: Snapshot | None = None) -> Job:
    """A review of commit `head` from its merge base with `base`, by default under the policy at `base`."""
    start = repository.at(repository.merge_base(base, head))
    job = job_for(repository.at(head), start, policy or repository.at(base), options)
    committed = repository.git.ask("show", "-s", "--format=%cs", head)
    return replace(job, git=repository.git, date=date.fromisoformat(committed) if committed else job.date)


def job_for(head: Snapshot, base: Snapshot | None, policy: Snapshot, options: Options) -> Job:
    """A job whose settings, baseline and custom rules come from `policy`.

    A change that breaks those files must not merge, and the change that mends them must be able to.
    """
    if base is None or policy is head:
        return _job_under(head, base, policy, options)
    try:
        job = _job_under(head, base, policy, options)
    except ReviewerError as error:
        if _policy_fault(head, options) or not _policy_fault(base, options):
            raise
        job = _job_under(head, base, Snapshot({}), options)
        reason = f"the defaults were used, since the base branch's policy cannot be read ({error})"
        return replace(job, policy=policy, left_out=[Skipped(None, reason, "settings")])
    edited = any(_differs(path, base, head) for path in (SETTINGS_FILE, PYPROJECT, job.settings.baseline))
    if edited and (fault := _policy_fault(head, options)):
        reason = f"this change would stop every later review ({fault})"
        return replace(job, left_out=[*job.left_out, Skipped(None, reason, "settings", required=True)])
    return job


def _differs(path: str, base: Snapshot, head: Snapshot) -> bool:
    return path in head and not (path in base and base.entries[path].blob == head.entries[path].blob)


def _policy_fault(tree: Snapshot, options: Options) -> ReviewerError | None:
    """Why a tree's settings or baseline cannot be used, found without running its rules."""
    try:
        _job_under(tree, None, tree, replace(options, trust_repo=False, select=()))
    except ReviewerError as error:
        return error
    return None


def _job_under(head: Snapshot, base: Snapshot | None, policy: Snapshot, options: Options) -> Job:
    settings = settings_for(policy, options)
    rules = built_in_rules()
    left_out = []
    if settings.custom_rules and not options.trust_repo:
        left_out.append(Skipped(None, "the repository's own rules run only with --trust-repo", "custom-rules"))
    else:
        try:
            rules += custom_rules(policy, settings.custom_rules, rules)
        except ReviewerError as error:
            folder = posixpath.normpath(settings.custom_rules)
            if not (base and any(is_within(path, folder) for path in Difference(base, head).paths)):
                raise
            left_out.append(Skipped(None, f"{error}, as this change may do", "custom-rules"))
    # Without the custom rules we cannot tell a misspelt id from one of theirs.
    if not left_out:
        require_known((name for name, _ in settings.all_levels()), rules, "settings")
    require_known(options.select, rules, f"--select ({left_out[0].reason})" if left_out else "--select")
    return Job(
        head,
        base,
        policy,
        settings,
        rules_to_run(rules, settings, options.select),
        _given_baseline(options.baseline, policy) if options.baseline else baseline_in(policy, settings),
        options.select,
        stages=options.stages,
        trusted=options.trust_repo,
        left_out=left_out if base else [*left_out, *_needing_a_change(options.select, rules)],
        known_ids=() if left_out else known_ids(rules),
    )


def _needing_a_change(select: Sequence[str], rules: Sequence[Rule]) -> list[Skipped]:
    """What an audit was asked for by name, and cannot run."""
    ids = {"check", *(rule.id for rule in rules if isinstance(rule, ChangeRule))}
    reason = "it looks only at a change; use `reviewer diff`"
    return [Skipped(None, reason, name) for name in select if family(name) in ids]


@contextmanager
def opened(job: Job, progress: Progress = no_progress) -> Iterator[Review]:
    """A review of the job, with the cache, the workers and git's reader closed afterwards."""
    with ExitStack() as resources:
        if job.git:
            resources.enter_context(closing(job.git))
        yield Review(job, resources.enter_context(closing(Analyser(Cache(cache_folder()), progress))))


def settings_for(policy: Snapshot, options: Options) -> Settings:
    """The tree's settings, or those of `--config`, with the options laid over them."""
    if options.config:
        settings = parse_settings(_read(options.config, "--config"), os.fspath(options.config))
    else:
        settings = settings_in(policy)
    return msgspec.structs.replace(
        settings, profile=options.profile or settings.profile, fail_on=options.fail_on or settings.fail_on
    )


def _given_baseline(file: Path, policy: Snapshot) -> Baseline:
    data = _read(file, "--baseline")
    namesakes = (path for path in policy.files if posixpath.basename(path) == file.name)
    in_tree = next((path for path in namesakes if policy.blob(path) == blob_id(data)), "")
    return Baseline(parse_baseline(data, os.fspath(file)), in_tree)


def baseline_in(policy: Snapshot, settings: Settings) -> Baseline:
    """The baseline that a tree keeps where its settings say, if it has one."""
    path = policy.resolve(settings.baseline)
    if path is None or path not in policy:
        return Baseline()
    try:
        return Baseline(parse_baseline(policy.read(path), path), path)
    except UnreadableError as error:
        raise ReviewerError(f"{path}: {error}") from None


def _read(file: Path, flag: str) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ReviewerError(f"cannot read {file}: {error.strerror}; check the path given to {flag}") from None
