"""What a change does to its own review: edits to policy, and added waivers."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from reviewer.errors import UnreadableError
from reviewer.findings import Notice
from reviewer.repo.paths import is_guideline, is_within
from reviewer.settings.loading import PYPROJECT, SETTINGS_FILE, parse_toml
from reviewer.tree import Change, Tree
from reviewer.triage.waivers import waivers_in

_TOOL_CONFIGS = (
    "ruff.toml",
    ".ruff.toml",
    ".mdformat.toml",
    ".pydocstyle",
    ".pydocstyle.ini",
    ".pydocstylerc",
    ".pre-commit-config.yaml",
)
_PYPROJECT_TABLES = ("reviewer", "ruff", "pydocstyle", "mdformat")


def policy_notices(change: Change) -> Iterator[Notice]:
    """One notice for each edited policy file and each added waiver."""
    for diff in change.files:
        path = diff.path or diff.old_path or ""
        if _edits_policy(path, change):
            yield Notice("policy", "This file sets review policy, and the change edits it.", path)
        if diff.path:
            old = waivers_in(diff.old_path, change.base) if diff.old_path else []
            before = Counter(waiver.rules for waiver in old)
            for waiver in sorted(waivers_in(path, change.head), key=lambda waiver: diff.adds(waiver.line, waiver.line)):
                before[waiver.rules] -= 1
                if before[waiver.rules] < 0:
                    text = f"The change waives {', '.join(waiver.rules)}: {waiver.reason or 'no reason is given'}"
                    yield Notice("waiver", text, path, waiver.line)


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
