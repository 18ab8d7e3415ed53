"""The kinds of rule: for one file, for a whole tree, for a change, and for accepted debt."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import libcst as cst
from msgspec.structs import replace

from reviewer.core.findings import Edit, Evidence, Finding, Fix, Location, Severity
from reviewer.facts.fact import Fact
from reviewer.semantics.dependants import affected_code
from reviewer.semantics.history import edit_behind
from reviewer.semantics.program import Program
from reviewer.semantics.waivers import Waiver
from reviewer.syntax.python.file import PythonFile
from reviewer.tree import Change, Tree

Files = Mapping[str, str]
Example = str | Files | tuple[Files, Files]
"""One Python file; a tree as text by path, settings included; or a tree and the files that a change writes."""


class Rule:
    """What all rules share. A rule's docstring is its manual page, and its examples run as tests.

    `question` is what the model must settle to verify a finding. `facts` names the Python facts that the
    rule reads for many files, so that one parse serves every rule. Without `checks_tests` they are not taken
    from tests, and a file rule does not run on tests. `raises_errors` marks a milder rule that reports some errors,
    so that the gate fails if it does not finish. The findings of one that `needs_a_run` do harm only if their line
    runs, and are lowered where it cannot. Those of one that `is_advice` are lowered in code from elsewhere.
    """

    id: ClassVar[str]
    severity: ClassVar[Severity] = Severity.WARNING
    question: ClassVar[str] = ""
    flags: ClassVar[Sequence[Example]] = ()
    allows: ClassVar[Sequence[Example]] = ()
    facts: ClassVar[Sequence[Fact[Any]]] = ()
    checks_tests: ClassVar[bool] = True
    raises_errors: ClassVar[bool] = False
    needs_a_run: ClassVar[bool] = False
    is_advice: ClassVar[bool] = False

    @property
    def manual(self) -> str:
        """The rule's docstring, whose first line says what is wrong."""
        return inspect.cleandoc(type(self).__doc__ or self.id)

    def finding(
        self,
        location: Location,
        message: str,
        *,
        severity: Severity | None = None,
        suspected: bool = False,
        assertive_only: bool = False,
        evidence: Iterable[Evidence] = (),
        cause: Location | None = None,
        fix: Fix | None = None,
        group: str = "",
        code: str = "",
    ) -> Finding:
        """One occurrence. The message's first sentence gives the consequence, with code in backticks.

        Occurrences with the same `group` become one comment; by default those with the same message and
        subject do. `code` is a tool's own name for the problem, and makes the id `rule:code`.
        """
        rule = f"{self.id}:{code}" if code else self.id
        return Finding(
            rule,
            severity or self.severity,
            location,
            message,
            suspected,
            assertive_only,
            tuple(evidence),
            cause,
            fix,
            group,
        )

    def fix(self, description: str, *edits: Edit | None, safe: bool = False) -> Fix | None:
        """A fix made of these edits, or None if one of them could not be made."""
        made = tuple(edit for edit in edits if edit)
        return Fix(description, made, safe) if made and len(made) == len(edits) else None

    def summarise(self, occurrences: Sequence[Finding]) -> str:
        """The message for several occurrences that are reported as one."""
        return occurrences[0].message


class PythonRule(Rule):
    """Looks at one Python file or notebook. Its findings are cached by content, so it sees no path or settings.

    Write `on_call`, `on_function_def` or the like for any libcst node type, or override `check`.
    """

    def check(self, file: PythonFile) -> Iterator[Finding]:
        """The findings in a file."""
        for name in dir(type(self)):
            if name.startswith("on_"):
                node_type = getattr(cst, re.sub(r"_(\w)", lambda letter: letter[1].upper(), name.removeprefix("on")))
                for node in file.find(node_type):
                    yield from getattr(self, name)(node, file)

    def in_context(self, finding: Finding, tree: Tree) -> Finding | None:
        """Adjust or drop a finding once its path and the rest of the tree are known."""
        return finding

    def also_affected(self, tree: Tree) -> Iterable[str]:
        """The unchanged files for which `in_context` may answer differently because of those in `tree.focus`."""
        return ()

    @cached_property
    def as_fact(self) -> Fact[list[Finding]]:
        """The rule's findings as something that workers compute and the cache keeps."""
        return Fact(self._check_all, list[Finding])

    def _check_all(self, file: PythonFile) -> list[Finding]:
        return list(self.check(file))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


class RepositoryRule(Rule):
    """Looks at a whole tree. In a review it runs at base and at head, and the difference is reported."""

    def check(self, tree: Tree) -> Iterable[Finding]:
        """The findings in a tree."""
        raise NotImplementedError

    def begin(self, tree: Tree) -> bool:
        """Start an outside program whose answer `check` will need, and say so. Other rules are then checked first."""
        return False

    def in_change(self, finding: Finding, change: Change) -> Finding:
        """Adjust a new occurrence once the change is known: name its `cause`, or settle a doubt."""
        return finding


class ProgramRule(RepositoryRule):
    """An internal kind of rule, which judges Python files by the model of the whole program.

    It is given the files that a change can affect, so it need not work those out. Its evidence names the
    definitions on which a finding rests, and the first of them that the change edited is the cause.
    """

    def check_files(self, paths: Sequence[str], program: Program) -> Iterable[Finding]:
        """The findings that stand in these files."""
        raise NotImplementedError

    def check(self, tree: Tree) -> Iterable[Finding]:
        return self.check_files(affected_code(tree, self.checks_tests), tree.shared(Program))

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=finding.cause or edit_behind(finding, change))


class ChangeRule(Rule):
    """Looks at base, head and the lines between them. It does not run in an audit, and all it finds is new."""

    def check(self, change: Change) -> Iterable[Finding]:
        """The findings at head that the change brought."""
        raise NotImplementedError


class StaleEntry(NamedTuple):
    """A line of the baseline whose finding is gone. `key` tells it from the other entries."""

    line: int
    rule: str
    path: str
    key: str


class Debt(NamedTuple):
    """An audit's waivers and baseline, once they are matched.

    `was_audited` says, of a rule id and a path, whether the absence of a finding means that there is none.
    """

    tree: Tree
    used_waivers: Collection[Waiver]
    baseline_path: str
    stale_entries: Sequence[StaleEntry]
    known_ids: Sequence[str]
    was_audited: Callable[[str, str], bool]


class DebtRule(Rule):
    """An internal kind of rule, which runs in an audit after triage."""

    def check(self, debt: Debt) -> Iterable[Finding]:
        """The findings about debt that is already paid."""
        raise NotImplementedError
