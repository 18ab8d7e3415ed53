"""Trying the model's edits on a copy before anyone is offered them."""

import dataclasses
import json
import tomllib
from collections.abc import Callable
from itertools import combinations
from typing import Annotated

import yaml
from msgspec import Meta, Struct

from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Edit, Finding, Fix
from reviewer.core.rule_ids import family
from reviewer.engine.catalogue import built_in_rules, rules_to_run
from reviewer.engine.pipeline import review_edits
from reviewer.engine.review import Review
from reviewer.model.errors import RefusedError
from reviewer.model.running_tools import findings_in
from reviewer.repo.edits import fixed_files
from reviewer.repo.snapshot import Snapshot, parents
from reviewer.rule import ChangeRule
from reviewer.syntax.source import Source

_PARSERS: dict[tuple[str, ...], Callable[[str], object]] = {
    (".yaml", ".yml"): lambda text: list(yaml.parse(text, yaml.SafeLoader)),
    (".toml",): tomllib.loads,
    (".json", ".ipynb"): json.loads,
}
# These only ask whether other code wants the same edit, and say nothing against the edit itself.
_ADVICE_ON_OTHER_CODE = ("missed-copy",)


class Replacement(Struct, frozen=True):
    """New text for whole lines at head. To insert before `line`, make `end_line` one less than it."""

    path: str
    line: int
    end_line: int
    text: Annotated[str, Meta(description="The new lines, indented as they must stand.")]


class ProposedFix(Struct, frozen=True):
    """The smallest edit that removes the problem."""

    description: Annotated[str, Meta(description="One imperative sentence.", max_length=200)]
    edits: Annotated[tuple[Replacement, ...], Meta(min_length=1, max_length=10)]

    def as_fix(self) -> Fix:
        """The engine's form. Nothing that a model wrote counts as safe."""
        edits = (Edit(edit.path, edit.line, edit.end_line, whole_lines(edit.text)) for edit in self.edits)
        return Fix(self.description, tuple(edits), safe=False)


def whole_lines(text: str) -> str:
    """Text as an Edit wants it: every line ends in LF."""
    return text and text.replace("\r\n", "\n").removesuffix("\n") + "\n"


def with_fix(fix: Fix, review: Review) -> Snapshot:
    """The head with a fix that applies, parses and adds no finding. Raises RefusedError for any other."""
    _require_sound_places(fix, review.job.head)
    files = _files(fix, review.job.head)
    fixed = review.job.head.overlay(files)
    for path in files:
        if not _parses(path, fixed) and (path not in review.job.head or _parses(path, review.job.head)):
            raise RefusedError(f"`{path}` no longer parses")
    # A narrow --select must not let an undefined name through.
    rules = {rule.id: rule for rule in rules_to_run(built_in_rules(), review.settings, ())} | review.rules
    judges = [rule for rule in rules.values() if rule.id not in _ADVICE_ON_OTHER_CODE]
    job = dataclasses.replace(review.job, base=None, rules=judges, select=())
    report = review_edits(Review(job, review.analyser), files)
    if unread := [item for item in report.skipped if item.path in files and item.rule is None]:
        raise RefusedError(f"`{unread[0].path}` no longer parses: {unread[0].reason}")
    if added := [finding for finding in report.findings if finding.status == "new"]:
        raise RefusedError(f"it adds a finding, `{added[0].rule}`: {added[0].message}")
    if any(notice.kind in ("policy", "waiver") for notice in report.notices):
        raise RefusedError("it adds a waiver or edits review policy")
    return fixed


def applied(fix: Fix, head: Snapshot) -> Snapshot:
    """The head with a fix that needs no checking, such as a rule's. Raises RefusedError."""
    return head.overlay(_files(fix, head))


def require_cure(finding: Finding, fixed: Snapshot, review: Review) -> None:
    """Raise RefusedError if the rule behind a finding has as much to say after the fix as before."""
    rule, path = review.rules.get(family(finding.rule)), finding.location.path
    if rule and not isinstance(rule, ChangeRule):
        before, after = (len(findings_in(path, rule, side, review)) for side in (review.job.head, fixed))
        if after >= before > 0:
            raise RefusedError(f"`{rule.id}` still reports the problem")


def _require_sound_places(fix: Fix, head: Snapshot) -> None:
    for path in (edit.path for edit in fix.edits):
        taken = path in head.entries or path in head.folders or any(folder in head.entries for folder in parents(path))
        odd = head.resolve(path) != path or not path.isprintable() or ".git" in path.lower().split("/")
        if path not in head and (taken or odd):
            raise RefusedError(f"`{path}` is no place for a file of this repository")
    for one, other in combinations(sorted(fix.edits, key=lambda edit: edit.line), 2):
        if one.path == other.path and other.line <= max(one.line, one.end_line):
            raise RefusedError("its edits overlap")


def _files(fix: Fix, head: Snapshot) -> dict[str, bytes | None]:
    try:
        files = fixed_files(head, [fix])
        if all(path in head and head.exact(path) == data for path, data in files.items()):
            raise RefusedError("it changes nothing")
    except UnreadableError as error:
        raise RefusedError(f"it does not apply: {error}") from None
    return files


def _parses(path: str, snapshot: Snapshot) -> bool:
    """Python is left to the engine's workers, which survive a crash of the parser."""
    try:
        text = Source(snapshot.read(path), path).text
        for suffixes, parse in _PARSERS.items():
            if path.endswith(suffixes):
                parse(text)
    except (UnreadableError, ValueError, yaml.YAMLError, RecursionError):
        return False
    return True
