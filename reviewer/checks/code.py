"""Checks on the changed code: its tests, its docstrings and its size."""

import re

import libcst as cst

from reviewer.checks.proposal import Failure, Proposal, first_few
from reviewer.checks.walkthrough.definitions import reachable
from reviewer.checks.walkthrough.files import ChangedFile
from reviewer.core.findings import Evidence
from reviewer.core.wording import counted
from reviewer.facts.fact import OUTLINE
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import docstring_node
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Tree

_DOCUMENTED_ELSEWHERE = ("overload", "override", "setter", "deleter")
_LARGEST_SHOWN = 5


def check_tests(proposal: Proposal) -> Failure | None:
    """If what Python code does has changed, some test has changed too."""
    if any(file.kind == "test" and file.diff.path for file in proposal.files):
        return None
    change = proposal.change
    untested = [
        Evidence("its code changed", file.path, max(1, file.diff.hunks[0].added.start - (not file.diff.hunks[0].added)))
        for file in _python_sources(proposal)
        if _code(change.base.python(file.diff.old_path or "")) != _code(change.head.python(file.path))
    ]
    if not untested:
        return None
    return Failure(f"Code changed in {counted(len(untested), 'file')}, but no test did.", first_few(untested))


def check_docstrings(proposal: Proposal) -> Failure | None:
    """Enough of the new public functions and classes have a docstring."""
    change, files = proposal.change, _python_sources(proposal)
    old_paths = (file.diff.old_path for file in proposal.files if file.diff.old_path and file.path.endswith(".py"))
    before = {path: _public(reachable(outline)) for path, outline in change.base.facts(OUTLINE, old_paths).items()}
    after = change.head.facts(OUTLINE, (file.path for file in files))
    # A definition that left one changed file and turns up in another has moved.
    moved = {
        name
        for path, old in before.items()
        for name in old.keys() - _public(reachable(after.get(change.renames.get(path, "")))).keys()
    }
    new = [
        (file.path, definition)
        for file in files
        for name, definition in _public(reachable(after.get(file.path))).items()
        if name not in before.get(file.diff.old_path or "", {}) and name not in moved
        if file.diff.adds(definition.line, definition.line)
        if definition.documented or not _inherits_docstring(change.head, file.path, definition)
    ]
    missing = [Evidence(f"`{item.name}` has none", path, item.line) for path, item in new if not item.documented]
    documented, least = len(new) - len(missing), proposal.job.settings.checks.min_docstring_percent
    if documented * 100 >= least * len(new):
        return None
    return Failure(
        f"Docstrings cover {documented} of {counted(len(new), 'new public definition')} "
        f"({documented * 100 // len(new)}%), and this repository asks for {least}%.",
        first_few(missing),
    )


def check_size(proposal: Proposal) -> Failure | None:
    """There are no more lines to read than the repository allows."""
    lines, most = sum(file.lines_to_read for file in proposal.files), proposal.job.settings.checks.max_lines
    if lines <= most:
        return None
    largest = sorted(proposal.files, key=lambda file: -file.lines_to_read)[:_LARGEST_SHOWN]
    return Failure(
        f"This change has {lines:,} lines to review, and this repository allows {most:,}. Split it.",
        [Evidence(counted(file.lines_to_read, "line"), file.path) for file in largest if file.lines_to_read],
    )


def _python_sources(proposal: Proposal) -> list[ChangedFile]:
    return [
        file for file in proposal.files if file.kind == "source" and file.path.endswith(".py") and file.lines_to_read
    ]


def _code(file: PythonFile | None) -> tuple[str, list[int]]:
    """The code without comments, docstrings and layout, and how deep each statement lies."""
    if file is None:
        return "", []
    owners: list[cst.FunctionDef | cst.ClassDef] = file.find((cst.FunctionDef, cst.ClassDef))
    docstrings = [node for owner in (file.module, *owners) if (node := docstring_node(owner))]
    code = "".join(file.tokens(file.module))
    for docstring in docstrings:
        code = code.replace("".join(file.tokens(docstring)), "", 1)
    prose = {id(file.enclosing(docstring, cst.SimpleStatementLine)) for docstring in docstrings}
    lines = (line for line in file.find(cst.SimpleStatementLine) if id(line) not in prose)
    return re.sub(r"\s|,(?=\s*[)\]}])", "", code).replace("'", '"'), [len([*file.ancestors(line)]) for line in lines]


def _public(definitions: list[Definition]) -> dict[str, Definition]:
    return {
        definition.name: definition
        for definition in definitions
        if definition.kind in ("function", "class")
        and not any(part.startswith("_") for part in definition.name.split("."))
        and not any(decorator.rpartition(".")[2] in _DOCUMENTED_ELSEWHERE for decorator in definition.decorators)
    }


def _inherits_docstring(tree: Tree, path: str, method: Definition) -> bool:
    owner_name, _, name = method.name.rpartition(".")
    outline = tree.outline(path)
    if not (outline and (owner := outline.get(owner_name))):
        return False
    inherited = tree.shared(Program).classes.methods(Symbol(path, owner), name, after=Symbol(path, owner))
    return any(found.definition and found.definition.documented for found in inherited)
