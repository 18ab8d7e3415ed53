"""The tools with which the model runs something: our linters, the repository's hooks, a script of its own."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from reviewer.core.findings import Evidence, Finding, Location
from reviewer.core.wording import counted
from reviewer.engine.catalogue import built_in_rules
from reviewer.engine.checking import check_tree
from reviewer.engine.review import Review
from reviewer.model.errors import RefusedError
from reviewer.model.hooks import run_hook
from reviewer.model.sandbox import Run
from reviewer.model.workspace import Observation, Revision, Tool, Workspace
from reviewer.repo.snapshot import Snapshot
from reviewer.rule import ChangeRule, Rule
from reviewer.tree import Tree

_SCRIPT_SECONDS = 60
_SCRIPT_PATH = "reviewer_script.py"
_MOST_COMPLAINTS = 40


class RunLinter(Tool, frozen=True):
    """Run a linter or formatter on one file, as the repository has set it up, and see its changes."""

    tool: Annotated[str, Meta(description="ruff, mdformat, pydocstyle, or the id of one of the reviewer's rules.")]
    path: str
    revision: Revision = "head"

    def run(self, workspace: Workspace) -> str:
        observation = self.observe(workspace)
        return f"{workspace.record(observation)}\n{observation.evidence[0].output or ''}"

    def observe(self, workspace: Workspace) -> Observation:
        """What it says. Raises RefusedError."""
        rules = {rule.id: rule for rule in built_in_rules() if not isinstance(rule, ChangeRule)}
        if self.tool not in rules:
            raise RefusedError(f"there is no tool `{self.tool}`; use one of: {', '.join(rules)}")
        path = workspace.source(self.path, self.revision).path
        found = findings_in(path, rules[self.tool], workspace.tree(self.revision).snapshot, workspace.review)
        result = counted(len(found), "problem") if found else "nothing"
        output = "\n".join(map(_complaint, found[:_MOST_COMPLAINTS]))
        evidence = Evidence(f"`{self.tool}` on `{path}` at {self.revision} reports {result}.", output=output or None)
        edits = (edit for finding in found if finding.fix for edit in finding.fix.edits)
        places = (*(item.location for item in found), *(Location(e.path, e.line, e.end_line) for e in edits))
        return Observation(self, (evidence,), bool(found), places)


class Command(Tool, frozen=True, kw_only=True):
    """A tool that runs reviewed code. One that fails at head is run again, at base and with the fix."""

    revision: Revision = "head"

    @property
    def title(self) -> str:
        """What a sentence calls it."""
        raise NotImplementedError

    def execute(self, snapshot: Snapshot, workspace: Workspace) -> Run:
        """Run it in the sandbox."""
        raise NotImplementedError

    def listing(self) -> tuple[Evidence, ...]:
        """What a reader needs in order to run it too."""
        return ()

    def run(self, workspace: Workspace) -> str:
        run = self.execute(workspace.tree(self.revision).snapshot, workspace)
        outcome = Evidence(f"At {self.revision} {self.title} {run.outcome}.", output=run.output or None)
        if run.stopped:
            raise RefusedError(f"{outcome.text}\n{run.output}")
        ran = frozenset(run.noted("ran")) - {_SCRIPT_PATH}
        steps = [*self.listing(), outcome]
        if lacking := ", ".join(f"`{name}`" for name in run.noted("stand-in")[:_MOST_COMPLAINTS]):
            steps[-1] = replace(outcome, text=f"{outcome.text} It had stand-ins for {lacking}.")
        return f"{workspace.record(Observation(self, tuple(steps), run.failed, ran=ran))}\n{run.output}"


class RunHook(Command, frozen=True):
    """Run one of the repository's hooks in the sandbox."""

    name: str

    @property
    def title(self) -> str:
        return f"the hook `{self.name}`"

    def execute(self, snapshot: Snapshot, workspace: Workspace) -> Run:
        if (hook := workspace.review.settings.hooks.get(self.name)) is None:
            raise RefusedError(f"there is no hook `{self.name}`")
        return run_hook(hook, workspace.sandbox, snapshot)


class RunScript(Command, frozen=True):
    """Run a Python script at the root of a copy of the repository, offline, for up to a minute."""

    code: str

    @property
    def title(self) -> str:
        return "the script"

    def listing(self) -> tuple[Evidence, ...]:
        return (Evidence("The model wrote this script, and it ran in the sandbox.", output=self.code.strip()),)

    def execute(self, snapshot: Snapshot, workspace: Workspace) -> Run:
        with_script = snapshot.overlay({_SCRIPT_PATH: self.code.encode()})
        command = [str(workspace.sandbox.python), "-u", _SCRIPT_PATH]
        run = workspace.sandbox.run(with_script, command, _SCRIPT_SECONDS, with_kit=True)
        if run.failed and run.last_line.startswith("ModuleNotFoundError"):
            return run._replace(stopped="needs a module that the sandbox lacks, so its failure shows nothing")
        return run


def findings_in(path: str, rule: Rule, snapshot: Snapshot, review: Review) -> list[Finding]:
    """What an audit of one file by one rule finds. Raises RefusedError if it could not look."""
    tree = Tree(snapshot, review.settings, review.job.policy, review.analyser, None, [path])
    found = [finding for finding in check_tree(tree, [rule]) if finding.location.path == path]
    if skipped := [item for item in tree.skipped if item.path in (path, None)]:
        raise RefusedError(f"`{rule.id}` could not check `{path}`: {skipped[0].reason}")
    return found


def _complaint(finding: Finding) -> str:
    edits = finding.fix.edits[:_MOST_COMPLAINTS] if finding.fix else ()
    changes = (f"\nlines {edit.line} to {edit.end_line} become:\n{edit.text[:1000].rstrip()}" for edit in edits)
    return f"line {finding.location.line}: {finding.rule} {finding.message}{''.join(changes)}"
