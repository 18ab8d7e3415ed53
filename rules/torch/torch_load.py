from collections.abc import Iterator

import libcst as cst
from msgspec.structs import replace

from reviewer import (
    Evidence,
    Finding,
    Fix,
    Location,
    PythonFile,
    PythonRule,
    Severity,
    Tree,
    is_test,
    keyword_argument,
    string_value,
)
from reviewer.semantics.calls.library_calls import LibraryCall, is_filled_by, library_calls, plain_value
from reviewer.semantics.imports.answers import Verdict
from reviewer.semantics.libraries.checkpoints import TORCH_LOADS, TORCH_SAVES
from reviewer.semantics.ownership import are_choices_settled
from reviewer.semantics.versions import differently_pinned, restricted_loads
from reviewer.syntax.python.comments import comment_on
from reviewer.syntax.python.keywords import add_keyword

# The argument itself, and bandit's ways to accept it.
_ACCEPTING = ("weights_only", "nosec", "B614")
_RUNS_CODE = "A crafted checkpoint can run any code when it is loaded here."
_UNSET = (
    f"{_RUNS_CODE} Without `weights_only=True`, torch before 2.6 unpickles whatever the file holds. If the checkpoint "
    "has more than tensors and plain containers, allow its classes with `torch.serialization.safe_globals`."
)
_SWITCHED_OFF = (
    f"{_RUNS_CODE} Use `weights_only=True`, with `torch.serialization.safe_globals` for other classes, "
    "or say why the file is trusted in a comment that names `weights_only`."
)
_SAFE_BY_DEFAULT = (
    "This load is safe only by the default of torch 2.6 and later. "
    "Pass `weights_only=True` to keep it safe wherever the code is copied."
)


class TorchLoad(PythonRule):
    """`torch.load` can run code from the file that it reads.

    A checkpoint is a pickle, and unless `weights_only=True` is passed a pickle may call anything. The rule follows
    aliases, `functools.partial`, and `torch.load` handed to a thread or an executor.

    | The call | Level |
    | -- | -- |
    | has no `weights_only`, and nothing rules out a torch before 2.6 | error |
    | has none, and the files that name a version disagree or may not apply | warning |
    | has none, and torch is 2.6 or later | note, in the assertive profile |
    | passes `False`, or a string | warning; a note if its comment names `weights_only`, `nosec` or `B614` |
    | passes `False` in an audit, where somebody has already made that choice | note, unless the rule is given a level |
    | passes a value or `**kwargs` that is not known until it runs | note |
    | is in a test, or reads a buffer that `torch.save` has just filled | note |

    The version comes from the nearest folder that names torch: in `pyproject.toml`, `requirements*.txt`, `setup.py`,
    `setup.cfg`, `Pipfile`, `pixi.toml` or conda's `environment.yml` or, where those leave it open, in a Dockerfile,
    an install script or a lock file. If no folder around the file does, the repository's other packages decide. A list
    inside a package, or of constraints alone, cannot lift the version of the project around it. A change that raises
    the version enough to lower a finding is listed as an edit to policy.

    The fix is marked unsafe: trainer state often holds other objects, such as an OmegaConf list, whose classes must
    then be allowed with `torch.serialization.safe_globals`. An explicit `False` is never changed for you.
    """

    id = "torch-load"
    severity = Severity.ERROR
    question = "Can the file come from anywhere but this job's own output, such as a download or a user's path?"

    flags = [
        "import torch\nstate = torch.load(path, map_location='cpu')",
        "from torch import load\nstate = load(path, weights_only=False)",
        "import asyncio, torch\npending = asyncio.to_thread(torch.load, path)",
    ]
    allows = [
        "import torch\nstate = torch.load(path, weights_only=True)",
        "import torch\nmodel = torch.jit.load(path)",
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        if not (file.mentions("torch") and file.mentions("load")):
            return
        for load in library_calls(TORCH_LOADS, "weights_only", file):
            if finding := self._judge(load, file):
                is_own = load.call.args and is_filled_by(load.call.args[0].value, TORCH_SAVES, file)
                yield replace(finding, severity=Severity.NOTE) if is_own else finding

    def in_context(self, finding: Finding, tree: Tree) -> Finding:
        if finding.message == _UNSET:
            finding = _by_version(finding, tree)
        was_chosen = finding.message == _SWITCHED_OFF and are_choices_settled(self.id, tree)
        return replace(finding, severity=Severity.NOTE) if was_chosen or is_test(finding.location.path) else finding

    def also_affected(self, tree: Tree) -> list[str]:
        return [path for path, _, _ in differently_pinned(tree.change)] if tree.change else []

    def _judge(self, load: LibraryCall, file: PythonFile) -> Finding | None:
        place, given = file.locate(load.call), load.keywords.get("weights_only")
        value = given and plain_value(given, file)
        written = file.code(value) if value else "None"
        if value is None and load.is_open:
            message = "This load is unsafe unless its keyword arguments hold `weights_only=True`."
            proof = file.evidence(load.call, "the keywords are not known until it runs")
            return self.finding(place, message, severity=Severity.NOTE, evidence=[proof])
        if given is None or value is None or written == "None":
            return self._unset(load, file)
        if written in ("False", "0") or string_value(value) is not None:
            return self._explicit(load, value, file)
        if written in ("True", "1"):
            return None
        message = f"This load can run code from the file whenever `{' '.join(file.code(given).split())}` is false."
        proof = file.evidence(given, "`weights_only` is not known until it runs")
        return self.finding(place, message, severity=Severity.NOTE, evidence=[proof])

    def _unset(self, load: LibraryCall, file: PythonFile) -> Finding:
        if pickler := load.keywords.get("pickle_module"):
            message = f"{_RUNS_CODE} Passing `pickle_module` turns `weights_only` off in every version of torch."
            return self.finding(file.locate(load.call), message, evidence=[file.evidence(pickler, "it is passed here")])
        proof = file.evidence(load.call, "`weights_only` is not set")
        return self.finding(file.locate(load.call), _UNSET, evidence=[proof], fix=self._restrict(load, file))

    def _explicit(self, load: LibraryCall, value: cst.BaseExpression, file: PythonFile) -> Finding:
        if string_value(value):
            message = (
                f"`weights_only={file.code(value)}` is a string, and any string that is not empty means `True`. "
                "Write the boolean that you mean."
            )
        else:
            message = _SWITCHED_OFF
        evidence = [file.evidence(value, f"`weights_only` is `{file.code(value)}`")]
        if reason := comment_on(load.call, _ACCEPTING, file):
            message = message if string_value(value) else f"{_RUNS_CODE} Keep it to files that you trust."
            evidence.append(Evidence("a comment stands with it", file.path, reason))
        severity = Severity.NOTE if reason else Severity.WARNING
        return self.finding(file.locate(load.call), message, severity=severity, evidence=evidence)

    def _restrict(self, load: LibraryCall, file: PythonFile) -> Fix | None:
        if not load.passes_keywords or not load.call.args:
            return None
        description = "Pass `weights_only=True`"
        if unset := keyword_argument(load.call, "weights_only"):
            return self.fix(description, file.replace(unset.value, "True"))
        return self.fix(description, add_keyword(load.call, "weights_only=True", file))


def _by_version(finding: Finding, tree: Tree) -> Finding:
    path = finding.location.path
    verdict, pin = tree.shared(restricted_loads).of(path)
    if pin is None:
        return finding
    allowed = "torch {}.{} or later".format(*pin.oldest) if pin.oldest else "any version of torch"
    evidence = (*finding.evidence, Evidence(f"this allows {allowed}", pin.path, pin.line))
    if verdict is Verdict.YES:
        # Nothing keeps the code from being run outside its image.
        is_settled = not pin.is_of_a_base_image
        return replace(
            finding, evidence=evidence, message=_SAFE_BY_DEFAULT, severity=Severity.NOTE, assertive_only=is_settled
        )
    if verdict is Verdict.UNKNOWN:
        evidence += (Evidence("the repository does not settle which version this file runs with"),)
        finding = replace(finding, severity=min(finding.severity, Severity.WARNING, key=lambda level: level.rank))
    is_cause = tree.in_focus(pin.path) and not tree.in_focus(path)
    return replace(finding, evidence=evidence, cause=Location(pin.path, pin.line, pin.line) if is_cause else None)
