"""A team's own rules, imported from the tree that sets policy. This runs their code."""

import atexit
import hashlib
import posixpath
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Severity
from reviewer.engine.catalogue import known_ids, rules_in_package
from reviewer.repo.paths import is_within
from reviewer.repo.scratch import scratch_copy
from reviewer.repo.snapshot import Snapshot
from reviewer.rule import Rule


def custom_rules(policy: Snapshot, folder: str, built_in: Sequence[Rule]) -> list[Rule]:
    """The rules in a folder of the policy tree; none if no folder is named."""
    if not folder:
        return []
    root = policy.resolve(folder)
    paths = [path for path in policy.files if root and is_within(path, root) and path.endswith(".py")]
    if not root or not paths:
        raise ReviewerError(
            f"`custom-rules` names {folder}, which holds no Python file; name a folder in the repository"
        )
    package = (
        "reviewer_rules_"
        + hashlib.sha256(repr([(path, policy.blob(path)) for path in paths]).encode()).hexdigest()[:16]
    )
    if package not in sys.modules:
        _make_importable(
            Snapshot({posixpath.join(package, posixpath.relpath(path, root)): policy.entries[path] for path in paths})
        )
    try:
        rules = rules_in_package(package)
    except Exception as error:
        raise ReviewerError(f"a rule in {folder} cannot be loaded ({type(error).__name__}: {error}); mend it") from None
    taken = set(known_ids(built_in))
    for rule in rules:
        if rule.id in taken or ":" in rule.id:
            raise ReviewerError(f"a rule in {folder} has the id `{rule.id}`; give it one of its own, with no colon")
        if not isinstance(rule.severity, Severity):
            raise ReviewerError(f"`{rule.id}` has the severity {rule.severity!r}; use one such as Severity.WARNING")
        taken.add(rule.id)
    return rules


def _make_importable(package: Snapshot) -> None:
    """Put the copy on the import path for as long as we run, since workers import it too."""
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    root: Path = cleanup.enter_context(scratch_copy(package, package.files))
    sys.path.append(str(root))
