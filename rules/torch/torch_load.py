import re
from collections.abc import Iterator
from typing import NamedTuple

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
    dotted_name,
    is_test,
    keyword_argument,
    string_value,
)
from reviewer.semantics.requirements import may_declare_requirements
from reviewer.syntax.python.keywords import add_keyword
from reviewer.tree import PYTHON

from .requirements import Requirement, TorchRequirements

_LOADS = ("torch.load", "torch.serialization.load")
_SAFE_BY_DEFAULT = (2, 6)

# Callees that run the function they are given, by how that function gets its keywords.
_PASS_KEYWORDS = {"partial", "to_thread", "submit", "run_in_threadpool"}
_TAKE_A_DICT = {"Thread", "Process", "Timer", "apply", "apply_async"}
_TAKE_NO_KEYWORDS = {"run_in_executor", "run_sync", "map", "imap", "imap_unordered", "starmap", "map_async"}

_REASON = re.compile(
    r"(?i)trust|safe|weights.only|pickl|nosec|S614|because|since\b|\bown\b|ourselves|\bwe (just )?(wrote|saved?)"
    r"|non.tensor|\bobjects?\b|\bcontains?\b|\bholds?\b|\bneed(s|ed)?\b|\brequire[sd]\b"
)
_RUNS_CODE = "A crafted checkpoint can run any code when it is loaded here."
_UNSET = (
    f"{_RUNS_CODE} Without `weights_only=True`, torch before 2.6 unpickles whatever the file holds. If the checkpoint "
    "has more than tensors and plain containers, allow its classes with `torch.serialization.safe_globals`."
)


class _Load(NamedTuple):
    """A call that loads, with the keywords that reach `torch.load`. `open_ended`: there may be more of them."""

    call: cst.Call
    keywords: dict[str, cst.BaseExpression]
    open_ended: bool = False
    takes_keyword: bool = True


class TorchLoad(PythonRule):
    """`torch.load` can run code from the file that it reads.

    A checkpoint is a pickle, and unless `weights_only=True` is passed a pickle may call anything. The rule follows
    aliases, `functools.partial`, and `torch.load` handed to a thread or an executor.

    | The call | Level |
    | -- | -- |
    | has no `weights_only` | error |
    | has none, and the nearest requirement is torch 2.6 or later | note, in the assertive profile |
    | passes `False`, or a string | warning; a note if a comment beside it gives the reason |
    | passes a variable or `**kwargs` | note |
    | is in a test | note |

    Requirements are read from `pyproject.toml`, `requirements*.txt`, `setup.py`, `setup.cfg`, `Pipfile` and conda's
    `environment.yml`, in the nearest folder that names torch.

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
        if _may_load(file.text):
            for call in file.find(cst.Call):
                for load in _loads(call, file):
                    yield from self._judge(load, file)

    def in_context(self, finding: Finding, tree: Tree) -> Finding:
        path = finding.location.path
        if finding.message == _UNSET and (required := tree.shared(TorchRequirements).nearest(path)):
            allowed = "torch {}.{} or later".format(*required.oldest) if required.oldest else "any version of torch"
            proof = Evidence(f"this allows {allowed}", required.path, required.line)
            finding = replace(finding, evidence=(*finding.evidence, proof))
            if _is_safe(required):
                message = (
                    "This load is safe only by the default of torch 2.6 and later. "
                    "Pass `weights_only=True` to keep it safe wherever the code is copied."
                )
                finding = replace(finding, message=message, severity=Severity.NOTE, assertive_only=True)
            elif tree.in_focus(required.path) and not tree.in_focus(path):
                finding = replace(finding, cause=Location(required.path, required.line, required.line))
        return replace(finding, severity=Severity.NOTE) if is_test(path) else finding

    def also_affected(self, tree: Tree) -> list[str]:
        if not tree.change or not any(map(may_declare_requirements, tree.focus or ())):
            return []
        before, after = (side.shared(TorchRequirements) for side in (tree.change.base, tree.change.head))
        paths = (
            path for path in tree.paths(*PYTHON) if _is_safe(before.nearest(path)) != _is_safe(after.nearest(path))
        )
        return [path for path in paths if (source := tree.source(path)) and _may_load(source.text)]

    def _judge(self, load: _Load, file: PythonFile) -> Iterator[Finding]:
        place, value = file.locate(load.call), load.keywords.get("weights_only")
        written = file.code(value) if value else "None"
        if value is None and load.open_ended:
            message = "This load is unsafe unless its keyword arguments hold `weights_only=True`."
            proof = file.evidence(load.call, "the keywords are not known until it runs")
            yield self.finding(place, message, severity=Severity.NOTE, evidence=[proof])
        elif value is None or written == "None":
            yield self._unset(load, file)
        elif written in ("False", "0") or string_value(value) is not None:
            yield self._explicit(load, value, file)
        elif written not in ("True", "1"):
            message = f"This load can run code from the file whenever `{' '.join(written.split())}` is false."
            proof = file.evidence(value, "`weights_only` is not known until it runs")
            yield self.finding(place, message, severity=Severity.NOTE, evidence=[proof])

    def _unset(self, load: _Load, file: PythonFile) -> Finding:
        if pickler := load.keywords.get("pickle_module"):
            message = f"{_RUNS_CODE} Passing `pickle_module` turns `weights_only` off in every version of torch."
            return self.finding(file.locate(load.call), message, evidence=[file.evidence(pickler, "it is passed here")])
        proof = file.evidence(load.call, "`weights_only` is not set")
        return self.finding(file.locate(load.call), _UNSET, evidence=[proof], fix=self._restrict(load, file))

    def _explicit(self, load: _Load, value: cst.BaseExpression, file: PythonFile) -> Finding:
        if string_value(value):
            message = (
                f"`weights_only={file.code(value)}` is a string, and any string that is not empty means `True`. "
                "Write the boolean that you mean."
            )
        else:
            message = (
                f"{_RUNS_CODE} Use `weights_only=True`, with `torch.serialization.safe_globals` for other classes, "
                "or say in a comment why the file is trusted."
            )
        evidence = [file.evidence(value, f"`weights_only` is `{file.code(value)}`")]
        if reason := _reason_line(load.call, file):
            message = message if string_value(value) else f"{_RUNS_CODE} Keep it to files that you trust."
            evidence.append(Evidence("a comment gives the reason", file.path, reason))
        severity = Severity.NOTE if reason else Severity.WARNING
        return self.finding(file.locate(load.call), message, severity=severity, evidence=evidence)

    def _restrict(self, load: _Load, file: PythonFile) -> Fix | None:
        if not load.takes_keyword or not load.call.args:
            return None
        description = "Pass `weights_only=True`"
        if unset := keyword_argument(load.call, "weights_only"):
            return self.fix(description, file.replace(unset.value, "True"))
        return self.fix(description, add_keyword(load.call, "weights_only=True", file))


def _is_safe(required: Requirement | None) -> bool:
    """Whether every torch that a requirement allows restricts a load by default."""
    return required is not None and required.oldest is not None and required.oldest >= _SAFE_BY_DEFAULT


def _may_load(text: str) -> bool:
    """A cheap test that holds for any file that names `torch.load`, in whatever way."""
    if "torch" not in text or "load" not in text:
        return False
    if "torch.load" in text or re.search(r"from torch[\w.]* import (?:\([^)]*|.*)\bload\b", text):
        return True
    return ".load" in text and any(word in text for word in ("torch as ", "= torch\n", "= torch\r", "serialization"))


def _loads(call: cst.Call, file: PythonFile) -> list[_Load]:
    if file.name_of(call.func) in _LOADS:
        return [_with_keywords(call, file)]
    runner = call.func.attr.value if isinstance(call.func, cst.Attribute) else file.name_of(call.func) or ""
    runner = runner.rpartition(".")[2]
    if runner not in _PASS_KEYWORDS | _TAKE_A_DICT | _TAKE_NO_KEYWORDS or not any(
        file.name_of(arg.value) in _LOADS for arg in call.args
    ):
        return []
    if runner in _TAKE_NO_KEYWORDS:
        return [_Load(call, {}, takes_keyword=False)]
    if runner in _TAKE_A_DICT:
        given = keyword_argument(call, "kwargs") or keyword_argument(call, "kwds")
        keywords = _entries(given.value, file) if given else {}
        return [_Load(call, keywords or {}, keywords is None, takes_keyword=False)]
    load = _with_keywords(call, file)
    return _through_partial(load, file) if runner == "partial" else [load]


def _through_partial(partial: _Load, file: PythonFile) -> list[_Load]:
    """The partial, unless all its uses set `weights_only` themselves, and each use that does."""
    parent = file.parent(partial.call)
    uses: list[cst.CSTNode] = [partial.call]
    if isinstance(parent, cst.Assign) and (name := dotted_name(target := parent.targets[0].target)):
        named: list[cst.CSTNode] = file.find((cst.Name, cst.Attribute))
        uses = [node for node in named if dotted_name(node) == name and node is not target]
    calls = [outer for use in uses if isinstance(outer := file.parent(use), cst.Call) and outer.func is use]
    deciding = [load for call in calls if "weights_only" in (load := _with_keywords(call, file)).keywords]
    return deciding if uses and len(deciding) == len(uses) else [partial, *deciding]


def _with_keywords(call: cst.Call, file: PythonFile) -> _Load:
    keywords = {arg.keyword.value: arg.value for arg in call.args if arg.keyword}
    unpacked = [_entries(arg.value, file) for arg in call.args if arg.star == "**"]
    for entries in unpacked:
        keywords |= entries or {}
    return _Load(call, keywords, None in unpacked, takes_keyword=not unpacked)


def _entries(node: cst.BaseExpression, file: PythonFile) -> dict[str, cst.BaseExpression] | None:
    """The items of a dict that is written out in full."""
    if isinstance(node, cst.Call) and file.name_of(node.func) == "dict" and all(arg.keyword for arg in node.args):
        return _with_keywords(node, file).keywords
    if not isinstance(node, cst.Dict):
        return None
    items = {
        key: item.value
        for item in node.elements
        if isinstance(item, cst.DictElement) and (key := string_value(item.key))
    }
    return items if len(items) == len(node.elements) else None


def _reason_line(call: cst.Call, file: PythonFile) -> int | None:
    """The line of a comment, in or just above the call's statement, that says why the load is not restricted."""
    statement = file.enclosing(call, cst.SimpleStatementLine) or call
    comments = {file.line(comment): comment.value for comment in file.find(cst.Comment)}
    first = file.line(statement)
    # The reason for the only statement of a `try` or `with` block often stands above that block.
    if first - 1 not in comments and re.match(r"\s*(try|with|if)\b", "".join(file.source.lines[first - 2 : first - 1])):
        first -= 1
    while first - 1 in comments:
        first -= 1
    lines = range(first, file.end_line(statement) + 1)
    return next((line for line in lines if _REASON.search(comments.get(line, ""))), None)
