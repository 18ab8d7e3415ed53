"""What a change does to its own review: edits to policy, and added waivers."""

import posixpath
import re
from collections.abc import Iterator

from reviewer.core.errors import UnreadableError
from reviewer.core.findings import Notice
from reviewer.engine.triage.added_waivers import added_waivers
from reviewer.engine.triage.exemptions import exemptions
from reviewer.repo.paths import is_within
from reviewer.repo.roles import is_guideline
from reviewer.semantics.versions import raised_pins
from reviewer.settings.loading import PYPROJECT, SETTINGS_FILE, parse_toml
from reviewer.tree import Change, Tree

NOTICES = "policy-notices"

_TOOL_CONFIGS = (
    "ruff.toml",
    ".ruff.toml",
    ".mdformat.toml",
    ".pydocstyle",
    ".pydocstyle.ini",
    ".pydocstylerc",
    ".pre-commit-config.yaml",
    "prek.toml",
    ".flake8",
)
_PYPROJECT_TABLES = ("reviewer", "ruff", "pydocstyle", "mdformat")
_INI_FILES = ("setup.cfg", "tox.ini")
_INI_SECTION = re.compile(r"^\[(?:flake8|pydocstyle|pep257)\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)


def policy_notices(change: Change) -> Iterator[Notice]:
    """The edits to policy files, the added waivers, and the code that is put where rules are more lenient."""
    for path in sorted(raised_pins(change)):
        yield Notice(
            "policy", "The change raises the version of torch here, which lowers what `torch-load` says.", path
        )
    for diff in change.files:
        if any(_edits_policy(path, change) for path in (diff.path, diff.old_path) if path):
            yield Notice("policy", "This file sets review policy, and the change edits it.", diff.path or diff.old_path)
        if diff.path:
            yield from added_waivers(diff, change)
    yield from exemptions(change)


def _edits_policy(path: str, change: Change) -> bool:
    settings, name = change.head.settings, posixpath.basename(path)
    if name == PYPROJECT:
        return _policy_tables(path, change.base) != _policy_tables(path, change.head)
    if name in _INI_FILES:
        return _policy_sections(path, change.base) != _policy_sections(path, change.head)
    is_custom_rule = bool(settings.custom_rules) and is_within(path, posixpath.normpath(settings.custom_rules))
    return is_custom_rule or path in (SETTINGS_FILE, settings.baseline) or name in _TOOL_CONFIGS or is_guideline(path)


def _policy_sections(path: str, tree: Tree) -> list[list[str]]:
    source = tree.source(path)
    return [section.split() for section in _INI_SECTION.findall(source.text)] if source else []


def _policy_tables(path: str, tree: Tree) -> dict[str, object]:
    try:
        tools = parse_toml(tree.snapshot.read(path)).get("tool", {})
    except UnreadableError:
        return {}
    return {name: tools[name] for name in _PYPROJECT_TABLES if isinstance(tools, dict) and name in tools}
