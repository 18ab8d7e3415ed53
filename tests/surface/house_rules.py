"""A team's rules that use all the Python that docs/writing-rules.md promises. They must work in every release."""

import libcst as cst
from msgspec.structs import replace

from reviewer import (
    Change,
    ChangeRule,
    Edit,
    Evidence,
    Fact,
    Finding,
    Fix,
    Location,
    PythonFile,
    PythonRule,
    RepositoryRule,
    Severity,
    Tree,
    dotted_name,
    is_test,
    keyword_argument,
    statements,
    string_value,
)


class FixedDevice(PythonRule):
    """A tensor is made on a named device."""

    id = "our-fixed-device"
    severity = Severity.ERROR
    question = "Does this run on more than one kind of machine?"
    flags = ["def make():\n    return torch.ones(1, device='cuda')"]
    allows = ["def make(device):\n    return torch.ones(1, device=device)"]

    def on_call(self, call, file):
        device, function = keyword_argument(call, "device"), file.enclosing(call, cst.FunctionDef)
        if file.name_of(call.func) == "torch.ones" and device and string_value(device.value) == "cuda":
            yield self.finding(
                file.locate(call),
                f"{dotted_name(call.func)} is used in `{file.code(file.parent(call))}`.",
                evidence=[file.evidence(function, f"{len(file.find(cst.Call, within=function))} call")],
                fix=self.fix("Use the default", file.replace(device.value, "None"), safe=True),
                group="device",
            )

    def on_function_def(self, function, file):
        if len(statements(function.body)) > 1:
            yield self.finding(file.locate(function), "It is long.", severity=Severity.NOTE, suspected=True)

    def in_context(self, finding: Finding, tree: Tree) -> Finding | None:
        is_whole = isinstance(finding.fix, Fix) and finding.evidence and finding.group and not finding.cause
        if is_test(finding.location.path) or not (is_whole or finding.suspected):
            return None
        return replace(finding, message=f"{finding.severity}: {finding.message}")


class EmptyFile(PythonRule):
    """A module has no statement."""

    id = "our-empty-file"
    flags = ["# Nothing"]

    def check(self, file: PythonFile):
        if not statements(file.module):
            yield self.finding(Location("", 1, 1), "It is empty.")


def function_names(file: PythonFile) -> list[str]:
    return [function.name.value for function in file.find(cst.FunctionDef)]


FUNCTION_NAMES = Fact(function_names, list[str])


class UnknownStep(RepositoryRule):
    """A list of steps names a function that no file defines."""

    id = "our-unknown-step"
    severity = Severity.WARNING
    flags = [{"steps.txt": "train"}]
    allows = [{"steps.txt": "train", "run.py": "def train(): ..."}]

    def check(self, tree: Tree):
        defined = {name for names in tree.facts(FUNCTION_NAMES, tree.paths(".py")).values() for name in names}
        for path in tree.focused(".bin"):
            tree.skip(path, "it is compiled")
        steps = tree.source("steps.txt")
        for line, step in enumerate(steps.text.split() if steps else (), 1):
            if step not in defined:
                yield self.finding(
                    Location("steps.txt", line, line, subject=step),
                    f"{step} is not defined.",
                    evidence=[Evidence("It is listed", path="steps.txt", line=line)],
                    fix=self.fix("Drop it", Edit("steps.txt", line, line, "")),
                )

    def in_change(self, finding: Finding, change: Change) -> Finding:
        place = finding.location
        homes = change.base.facts(FUNCTION_NAMES, change.base.paths(".py"))
        home = next((path for path, names in homes.items() if place.subject in names), None)
        return replace(finding, cause=Location(home, place.line, place.end_line)) if home else finding


class RenamedFunction(ChangeRule):
    """A change rewrites the line that defines a function."""

    id = "our-renamed-function"
    flags = [({"run.py": "def train(): ..."}, {"run.py": "def fit(): ..."})]

    def check(self, change: Change):
        for diff in change.files:
            if diff.old_path and diff.path and diff.path.endswith(".py"):
                file, hunk = change.head.python(diff.path), diff.hunks[0]
                old = change.base.source(diff.old_path).lines[hunk.removed.start - 1].strip()
                for place in filter(change.adds, map(file.locate, file.find(cst.FunctionDef))):
                    cause = Location(diff.path, hunk.added.start, hunk.added.start)
                    yield self.finding(place, f"It was `{old}`.", cause=cause)
