"""Docstrings and tests that the model writes on request. They are tried on a copy, and offered, never pushed."""

import re
import textwrap
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple

import libcst as cst
from msgspec import Meta, Struct

from reviewer.core.findings import Edit, Evidence, Fix
from reviewer.core.wording import counted
from reviewer.engine.review import Review
from reviewer.model.assistant import Assistant
from reviewer.model.conversation import Task, result_of
from reviewer.model.errors import ModelError, RefusedError, crashes_as_model_errors
from reviewer.model.fixes import whole_lines, with_fix
from reviewer.model.overview import overview
from reviewer.model.prompts import prompt
from reviewer.model.workspace import Workspace
from reviewer.repo.edits import fixed_files
from reviewer.repo.roles import is_test
from reviewer.repo.snapshot import Snapshot
from reviewer.report.patch import patch, withheld
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import docstring_node
from reviewer.tree import Change

_MOST_DOCSTRINGS = 25
_TEST_SECONDS = 300


class Addition(NamedTuple):
    """The same edits as a fix and as a patch for `git apply`, with what we did to check them."""

    fix: Fix
    patch: str
    evidence: tuple[Evidence, ...]


class Docstring(Struct, frozen=True):
    """The docstring of one listed definition."""

    path: str
    name: str
    text: Annotated[str, Meta(description="Without the quotes or the body's indentation.", pattern=r"\S")]


class Docstrings(Struct, frozen=True):
    """Give the docstrings. This ends the task."""

    docstrings: Annotated[tuple[Docstring, ...], Meta(min_length=1)]


class NewFile(Struct, frozen=True):
    """A file of tests that does not exist yet."""

    path: str
    content: Annotated[str, Meta(min_length=1)]


class NewTests(Struct, frozen=True):
    """Give the tests. If they pass, this ends the task."""

    files: Annotated[tuple[NewFile, ...], Meta(min_length=1, max_length=5)]


class _Slot(NamedTuple):
    """Where a docstring goes."""

    line: int
    indentation: str


@crashes_as_model_errors()
def propose(assistant: Assistant, review: Review, kind: Literal["docstrings", "tests"]) -> Addition:
    """Docstrings for the changed definitions that have none, or passing tests for the change. Raises ModelError."""
    assistant.client(review.settings.model)
    shown = overview(assistant, review)
    if kind == "docstrings":
        if not (slots := _undocumented(shown.change)):
            raise ModelError("no public function or class that the change touches lacks a docstring")
        text = prompt(kind, wanted=list(slots), **shown._asdict())
        task = Task(text, Docstrings, partial(_tried, partial(_docstrings, slots)))
    else:
        _require_pytest(assistant)
        task = Task(prompt(kind, **shown._asdict()), NewTests, partial(_tried, _tests))
    result = result_of(assistant, review, task)
    if isinstance(result, str):
        raise ModelError(f"the model's {kind} are not offered: {result}")
    return result


def _tried(
    build: Callable[[Any, Workspace], Addition], answer: Struct, workspace: Workspace
) -> tuple[Addition | str, list[str]]:
    try:
        return build(answer, workspace), []
    except RefusedError as error:
        return str(error).partition("\n")[0], [str(error)]


def _undocumented(change: Change) -> dict[tuple[str, str], _Slot]:
    slots: dict[tuple[str, str], _Slot] = {}
    for path in change.head.focused(".py"):
        if is_test(path) or (file := change.head.python(path)) is None:
            continue
        for node in file.find((cst.FunctionDef, cst.ClassDef)):
            assert isinstance(node, cst.FunctionDef | cst.ClassDef)
            touched = change.by_path[path].touches(file.line(node), file.end_line(node))
            if touched and len(slots) < _MOST_DOCSTRINGS and (slot := _slot(node, file)):
                slots.setdefault((path, file.symbol(node)), slot)
    return slots


def _slot(node: cst.FunctionDef | cst.ClassDef, file: PythonFile) -> _Slot | None:
    is_private = any(part.startswith("_") for part in file.symbol(node).split("."))
    is_overload = any((file.name_of(item.decorator) or "").endswith(".overload") for item in node.decorators)
    if is_private or is_overload or file.enclosing(node, cst.FunctionDef) or docstring_node(node):
        return None
    if not isinstance(node.body, cst.IndentedBlock):
        return None
    first = node.body.body[0]
    lines, line = file.source.lines, file.line(next(iter(getattr(first, "decorators", ())), first))
    indentation = lines[line - 1].removesuffix(lines[line - 1].lstrip())
    while not lines[line - 2].strip() or lines[line - 2].lstrip().startswith("#"):
        line -= 1
    return _Slot(line, indentation)


def _docstrings(slots: Mapping[tuple[str, str], _Slot], answer: Docstrings, workspace: Workspace) -> Addition:
    """We write the quotes and choose the place, so whatever the text is, no code changes."""
    edits = []
    for item in answer.docstrings:
        if (slot := slots.get((item.path, item.name))) is None:
            raise RefusedError(f"`{item.name}` in `{item.path}` was not asked for")
        text = re.sub(r'\\|"(?=""|"*\Z)', r"\\\g<0>", whole_lines(item.text).strip())
        literal = f'"""{text}\n"""\n' if "\n" in text else f'"""{text}"""\n'
        edits.append(Edit(item.path, slot.line, slot.line - 1, textwrap.indent(literal, slot.indentation)))
    fix = Fix(f"Add {counted(len(edits), 'docstring')}", tuple(edits), safe=False)
    with_fix(fix, workspace.review)
    return _addition(fix, workspace, Evidence("Only docstrings are added. The files parse and gain no finding."))


def _require_pytest(assistant: Assistant) -> None:
    sandbox = assistant.sandbox
    if sandbox.problem:
        raise ModelError(f"tests are offered only once they have run, and {sandbox.problem}")
    if sandbox.run(Snapshot({}), [str(sandbox.python), "-c", "import pytest"], _TEST_SECONDS).status:
        raise ModelError("the sandbox's Python has no pytest; name an environment that has with sandbox-python")


def _tests(answer: NewTests, workspace: Workspace) -> Addition:
    paths = [file.path for file in answer.files]
    for path in paths:
        if path in workspace.review.job.head or not (is_test(path) and path.endswith(".py")):
            raise RefusedError(f"`{path}` is not a new test file")
    edits = tuple(Edit(file.path, 1, 0, whole_lines(file.content)) for file in answer.files)
    fix = Fix("Add tests for the change", edits, safe=False)
    command = [str(workspace.sandbox.python), "-m", "pytest", "-v", *(f"./{path}" for path in paths)]
    run = workspace.sandbox.run(with_fix(fix, workspace.review), command, _TEST_SECONDS)
    if run.status or run.stopped:
        raise RefusedError(f"pytest {run.outcome}\n{run.output}")
    if not re.search(r"\b\d+ passed\b", run.output):
        raise RefusedError(f"no test ran\n{run.output}")
    return _addition(fix, workspace, Evidence("The tests pass in the sandbox.", output=run.output))


def _addition(fix: Fix, workspace: Workspace, check: Evidence) -> Addition:
    head = workspace.review.job.head
    files = fixed_files(head, [fix])
    if withheld(head, files):
        raise RefusedError("its patch would show a secret")
    return Addition(fix, patch(head, files).decode(errors="replace"), (check,))
