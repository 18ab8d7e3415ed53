"""What a change does to its own review: edits to policy, and added waivers."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Notice
from reviewer.core.wording import counted, joined
from reviewer.engine.triage.silencers import SILENCER, SILENCERS, Silencer
from reviewer.repo.diff import FileDiff
from reviewer.repo.paths import is_within
from reviewer.repo.roles import is_guideline
from reviewer.semantics.versions import raised_pins
from reviewer.semantics.waivers import Waiver, waivers_in
from reviewer.settings.loading import PYPROJECT, SETTINGS_FILE, parse_toml
from reviewer.tree import PYTHON, Change, Tree

Comment = TypeVar("Comment", Waiver, Silencer)

_TOOL_CONFIGS = (
    "ruff.toml",
    ".ruff.toml",
    ".mdformat.toml",
    ".pydocstyle",
    ".pydocstyle.ini",
    ".pydocstylerc",
    ".pre-commit-config.yaml",
    "prek.toml",
)
_PYPROJECT_TABLES = ("reviewer", "ruff", "pydocstyle", "mdformat")


def policy_notices(change: Change) -> Iterator[Notice]:
    """One notice for each edited policy file and each added waiver, and one a file for those of ruff and ty."""
    for path in sorted(raised_pins(change)):
        yield Notice(
            "policy", "The change raises the version of torch here, which lowers what `torch-load` says.", path
        )
    for diff in change.files:
        path = diff.path or diff.old_path or ""
        if _edits_policy(path, change):
            yield Notice("policy", "This file sets review policy, and the change edits it.", path)
        if diff.path:
            yield from _added_waivers(diff, change)
            yield from _added_silencers(diff, change)


def _added_waivers(diff: FileDiff, change: Change) -> Iterator[Notice]:
    old, new = waivers_in(diff.old_path or "", change.base), waivers_in(diff.path or "", change.head)
    for waiver in _added(old, new, diff):
        text = f"The change waives {', '.join(waiver.rules)}: {waiver.reason or 'no reason is given'}"
        yield Notice("waiver", text, diff.path, waiver.line)


def _added_silencers(diff: FileDiff, change: Change) -> Iterator[Notice]:
    path = diff.path or ""
    source = change.head.source(path) if path.endswith(PYTHON) else None
    # Most changes add none, and so cost no parse.
    if not source or not any(
        SILENCER.search(line)
        for hunk in diff.hunks
        for line in source.lines[hunk.added.start - 1 : hunk.added.stop - 1]
    ):
        return
    old_path = diff.old_path or ""
    old = change.base.facts(SILENCERS, [old_path]).get(old_path, [])
    if added := _added(old, change.head.facts(SILENCERS, [path]).get(path, []), diff):
        spellings = joined(dict.fromkeys(f"`# {silencer.rules}`" for silencer in added))
        text = f"The change silences ruff or ty in {counted(len(added), 'place')}, with {spellings}."
        yield Notice("waiver", text, path, added[0].line)


def _added(old: Sequence[Comment], new: Sequence[Comment], diff: FileDiff) -> list[Comment]:
    """Those beyond the number that the file had for the same rules. One on an untouched line is the older."""
    before = Counter(comment.rules for comment in old)
    added = []
    for comment in sorted(new, key=lambda comment: diff.adds(comment.line, comment.line)):
        before[comment.rules] -= 1
        if before[comment.rules] < 0:
            added.append(comment)
    return added


def _edits_policy(path: str, change: Change) -> bool:
    settings, name = change.head.settings, posixpath.basename(path)
    if name == PYPROJECT:
        return _policy_tables(path, change.base) != _policy_tables(path, change.head)
    is_custom_rule = bool(settings.custom_rules) and is_within(path, posixpath.normpath(settings.custom_rules))
    return is_custom_rule or path in (SETTINGS_FILE, settings.baseline) or name in _TOOL_CONFIGS or is_guideline(path)


def _policy_tables(path: str, tree: Tree) -> dict[str, object]:
    try:
        tools = parse_toml(tree.snapshot.read(path)).get("tool", {})
    except UnreadableError:
        return {}
    return {name: tools[name] for name in _PYPROJECT_TABLES if isinstance(tools, dict) and name in tools}
