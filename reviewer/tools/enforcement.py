"""Whether the repository's own CI would object to what a linter or formatter says of a file."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.core.findings import Evidence, Finding, Severity
from reviewer.repo.snapshot import parents
from reviewer.semantics.ownership import is_borrowed
from reviewer.syntax.shell.words import HOLE
from reviewer.tools.ci_steps import CiSteps, Step
from reviewer.tools.policy import Hook, Policy
from reviewer.tree import Tree

_HOOK_RUNNERS = ("pre-commit", "prek")
_NOT_RUNNING_HOOKS = frozenset({"install", "install-hooks", "autoupdate", "auto-update", "clean", "gc", "--version"})
_LINTING_ACTION = re.compile(r"(?:super-?|mega-?|/|py(?:thon)?[-_])lint|quality|trunk-action", re.IGNORECASE)
_FLAGS_WITH_A_PATH = ("--config", "--exclude", "--extend-exclude", "--cache-dir", "--output-file", "-o")


class Run(NamedTuple):
    """A tool's command and its hooks. `is_included`: it finds the file in question when it is given a folder."""

    command: str
    hooks: Sequence[Hook]
    is_included: bool = True


class Enforcement:
    """Get one with `tree.shared(Enforcement)`. A repository with no CI in sight is held to its configs."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._ci = tree.shared(CiSteps)
        self._operands = cache(self._find_operands)

    def why_not(self, rule_id: str, path: str, *runs: Run, is_asked_for: bool = False) -> str:
        """Why nobody would object to a finding of a tool that can run in these ways; empty if somebody would."""
        if any(self._objects(run, path) for run in runs):
            return ""
        if is_borrowed(path, self._tree):
            return "This file is generated or taken from elsewhere, and CI does not check it."
        if is_asked_for or self._tree.settings.asks_for(rule_id):
            return ""
        command, hooks, is_included = runs[0]
        if not (is_included or any(hook.covers(path) for hook in hooks)):
            return f"`{command}` passes over this file, by its `include` or a `.gitignore`."
        return f"CI does not run `{command}` on this file." if self._ci.exists else ""

    def _objects(self, run: Run, path: str) -> bool:
        operands = self._operands(run.command)
        # A `ci` table stays in the config whether or not its service is switched on, so a workflow says more.
        hooks_run = self._runs_hooks or (self._tree.shared(Policy).has_hook_service and not operands)
        if hooks_run and any(hook.covers(path) for hook in run.hooks):
            return True
        names = (path, *(parents(path) if run.is_included else ()))
        return any(fnmatchcase(name, operand) for operand in operands for name in names)

    @cached_property
    def _runs_hooks(self) -> bool:
        given = (step.arguments_of(runner) for step in self._ci.steps for runner in _HOOK_RUNNERS)
        return any(
            arguments is not None and _NOT_RUNNING_HOOKS.isdisjoint(arguments[:1]) for arguments in given
        ) or any(map(self._may_run, _HOOK_RUNNERS))

    def _find_operands(self, command: str) -> list[str]:
        """The files, folders and globs that CI gives a command such as `ruff check`. The root is empty."""
        program, _, verb = command.partition(" ")
        found = []
        for step in self._ci.steps:
            if (arguments := step.arguments_of(program)) is None or "--version" in arguments:
                continue
            # An older ruff checks when it is given no verb.
            if ("format" in arguments) == (verb == "format") or not verb:
                found += self._paths_in(arguments, step)
        return found or ([""] if self._may_run(program) else [])

    def _may_run(self, program: str) -> bool:
        """Whether a part of CI that we cannot follow names a program, or is there to run linters."""
        is_named = re.search(rf"\b{program}\b", "\n".join([self._ci.unread, *self._ci.actions]))
        return bool(is_named) or any(map(_LINTING_ACTION.search, self._ci.actions))

    def _paths_in(self, arguments: Sequence[str], step: Step) -> list[str]:
        files = self._tree.policy
        given = [word for flag, word in pairwise(("", *arguments)) if flag not in _FLAGS_WITH_A_PATH]
        paths = [posixpath.normpath(posixpath.join(step.folder, word)) for word in given if not word.startswith("-")]
        known = [path for path in paths if path in files or path in files.folders or path == "." or "*" in path]
        if any(HOLE in word for word in (*paths, step.folder)):
            return [""]
        here = posixpath.normpath(step.folder)
        return ["" if path == "." else path for path in known or [here if here in files.folders else ""]]


def as_unenforced(finding: Finding, reason: str, *, is_shown: bool = False) -> Finding:
    """With a reason, a note for all files together. Unless it `is_shown`, only the assertive profile has it."""
    if not reason:
        return finding
    evidence = (*finding.evidence, Evidence(reason))
    return replace(finding, severity=Severity.NOTE, assertive_only=not is_shown, evidence=evidence, group="unenforced")
