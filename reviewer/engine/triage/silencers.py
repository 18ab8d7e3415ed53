"""Comments such as `# noqa`, and code such as `@no_type_check`, at which ruff, ty or a rule falls silent."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import last_name
from reviewer.syntax.python.file import PythonFile

SILENCER = re.compile(
    r"#\s*((?:(?:ruff|flake8):\s*)?noqa\b(?::(?:[ ,]*[A-Z]+\d+)+)?"
    r"|(?:ruff:\s*(?:disable|file-ignore)|(?:ruff|ty|type|pyright):\s*ignore)\b(?:\[[\w, :-]*\])?"
    r"|pylint:\s*disable[\w-]*(?:=[\w,-]+)?|(?:fmt|yapf|(?:ruff:\s*)?isort):\s*(?:off|skip\w*|disable))",
    re.IGNORECASE,
)
# ty checks for one Python on one platform, and passes over the branches that it takes to be dead.
_DECIDED_BY_TY = ("sys.version_info", "sys.platform", "os.name")


class Silencer(NamedTuple):
    """`spelling` is a comment's directive with its codes, as in `# noqa: F821`, or else the gist of the code."""

    line: int
    spelling: str


def moves_a_silencer(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether laying some lines out anew takes any code off the line of the comment that silenced it."""
    after = _silenced_words(new)
    return not all(any(words <= kept for kept in after) for words in _silenced_words(old))


def _silenced_words(lines: Sequence[str]) -> list[set[str]]:
    return [set(re.findall(r"\w+", line[: found.start()])) for line in lines if (found := SILENCER.search(line))]


def _silencers(file: PythonFile) -> list[Silencer]:
    comments = ((node, f"# {text}") for node in file.find(cst.Comment) for text in SILENCER.findall(node.value))
    found = (*comments, *_hiding_code(file), *_hiding_names(file))
    return sorted({Silencer(file.line(node), spelling) for node, spelling in found})


def _hiding_code(file: PythonFile) -> Iterator[tuple[cst.CSTNode, str]]:
    for decorator in file.find(cst.Decorator):
        if (file.name_of(decorator.decorator) or last_name(decorator.decorator)).endswith("no_type_check"):
            yield decorator, "@no_type_check"
    branches: list[cst.If | cst.Assert] = [*file.find(cst.If), *file.find(cst.Assert)]
    for branch in branches:
        for part in file.find((cst.Name, cst.Attribute), branch.test):
            name = file.name_of(part) or ""
            if name in _DECIDED_BY_TY:
                yield branch, name
            elif name.rpartition(".")[2] == "TYPE_CHECKING" and _hides_code_that_runs(branch, part):
                yield branch, "TYPE_CHECKING"


def _hides_code_that_runs(branch: cst.CSTNode, flag: cst.CSTNode) -> bool:
    return not (isinstance(branch, cst.If) and branch.test is flag and branch.orelse is None)


def _hiding_names(file: PythonFile) -> Iterator[tuple[cst.CSTNode, str]]:
    yield from ((star, "import *") for star in file.find(cst.ImportStar))
    for function in file.find(cst.FunctionDef):
        if function.name.value in ("__getattr__", "__getattribute__"):
            yield function.name, function.name.value
    for call in file.find(cst.Call):
        if file.name_of(call.func) == "typing.cast" and call.args and file.name_of(call.args[0].value) == "typing.Any":
            yield call, "cast(Any, ...)"


SILENCERS: Fact[list[Silencer]] = Fact(_silencers, list[Silencer])
