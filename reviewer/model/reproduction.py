"""Whether a failing run shows the problem, and not just a failure."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from reviewer.core.findings import Evidence
from reviewer.model.running_tools import Command, RunScript
from reviewer.model.sandbox import Run
from reviewer.model.workspace import Observation, Workspace
from reviewer.repo.snapshot import Snapshot


class Reproduction(NamedTuple):
    """What became of the runs that failed at head. `uncured` says which fails with the fix too, and `output` how."""

    evidence: list[Evidence]
    problems: list[str]
    uncured: str
    output: str

    @property
    def holds(self) -> bool:
        """Whether something failed, and all that did shows the problem."""
        return bool(self.evidence) and not self.problems


def reproduction(
    cited: Sequence[Observation], paths: Collection[str], fixed: Snapshot | None, workspace: Workspace
) -> Reproduction:
    """Each failure must come from the code of `paths`, and must be gone at base or in `fixed`."""
    evidence, problems, uncured, output = [], [], "", ""
    for observation in cited:
        if not (isinstance(call := observation.call, Command) and call.revision == "head" and observation.positive):
            continue
        if isinstance(call, RunScript) and (problem := _beside_the_point(observation.ran, paths)):
            problems.append(problem)
            continue
        passes = []
        if (base := workspace.review.job.base) and _passes(call.execute(base, workspace)):
            passes.append(Evidence(f"At base {call.title} passes."))
        if fixed and _passes(run := call.execute(fixed, workspace)):
            passes.append(Evidence(f"With the fix applied {call.title} passes.", output=run.output or None))
        elif fixed:
            uncured, output = f"with it applied {call.title} {run.stopped or 'still fails'}", run.output
        if not passes:
            problems.append(f"{call.title} passes neither at base nor with a fix, so its failure shows nothing")
        evidence += passes
    return Reproduction(evidence, problems, uncured, output)


def _passes(run: Run) -> bool:
    return not (run.status or run.stopped)


def _beside_the_point(ran: Collection[str], paths: Collection[str]) -> str:
    """A fault in a config or a page shows in whichever code reads it."""
    if not ran:
        return "the script runs none of the repository's code, so its failure shows nothing"
    if all(path.endswith(".py") for path in paths) and not any(path in ran for path in paths):
        return f"the script does not run `{next(iter(paths))}`, so its failure shows nothing"
    return ""
