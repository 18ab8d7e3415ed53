"""Code that nothing can run. What a library's users could call is reachable, whether or not the repository calls it."""

import re
from itertools import pairwise
from typing import NamedTuple

import libcst as cst

from reviewer.core.findings import Evidence
from reviewer.facts.fact import Fact
from reviewer.repo.roles import is_test
from reviewer.semantics.libraries.control import CALLED_BY_TEST_RUNNERS, SKIPPING_A_TEST
from reviewer.semantics.words import Words
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements
from reviewer.syntax.python.outline import Definition
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree

_EXITS = (cst.Raise, cst.Return, cst.Break, cst.Continue)
_MAY_NAME_CODE = (*YAML_SUFFIXES, ".toml", ".cfg", ".ini", ".sh", ".md", ".rst")
# With these a module can reach a definition by a name that it puts together.
_REFLECTION = frozenset({"globals", "locals", "vars", "eval", "modules", "Fire"})


class Unreached(NamedTuple):
    """Why a line does not run. If that `is_for_now`, one new call or a removed mark would run it."""

    reason: Evidence
    is_for_now: bool


def _cut_off(file: PythonFile) -> list[tuple[int, int, int]]:
    """The line of each statement that leaves its block early, and the first and last lines that follow it there."""
    found = []
    for block in file.find(cst.IndentedBlock):
        inside = statements(block)
        for statement, after in pairwise(inside):
            if isinstance(statement, _EXITS) and file.line(after) > file.end_line(statement):
                found.append((file.line(statement), file.line(after), file.end_line(inside[-1])))
    return found


_CUT_OFF: Fact[list[tuple[int, int, int]]] = Fact(_cut_off, list[tuple[int, int, int]])


def why_unreached(path: str, line: int, tree: Tree) -> Unreached | None:
    """None if anything may run the line."""
    if not path.endswith(".py") or (outline := tree.outline(path)) is None:
        return None
    for leaving, first, last in tree.readable_facts(_CUT_OFF, [path]).get(path, ()):
        if first <= line <= last:
            return Unreached(Evidence("this line never runs, because its block ends here", path, leaving), False)
    around = outline.around(line)
    if skipped := next((one for one in around if not SKIPPING_A_TEST.isdisjoint(one.decorators)), None):
        reason = Evidence(f"`{skipped.name}` is always skipped", path, skipped.line)
    elif around and _is_unused(around[0], path, tree):
        reason = Evidence(f"nothing in the repository uses `{around[0].name}`", path, around[0].line)
    else:
        return None
    return Unreached(reason, True) if _is_in_a_function(line, path, tree) else None


def _is_in_a_function(line: int, path: str, tree: Tree) -> bool:
    """A function's defaults and decorators, and a class's body, run when the module does."""
    if (file := tree.python(path)) is None:
        return False
    return any(file.line(statements(one.body)[0]) <= line <= file.end_line(one) for one in file.find(cst.FunctionDef))


def _is_unused(definition: Definition, path: str, tree: Tree) -> bool:
    name, source = definition.name, tree.source(path)
    if source is None or definition.decorators or definition.bases or not _is_internal(name, path):
        return False
    words = tree.shared(Words)
    return (
        len(re.findall(rf"\b{re.escape(name)}\b", source.text)) == 1
        and _REFLECTION.isdisjoint(words.of(path))
        and words.files_with(name) <= {path}
        and not tree.mentioning([name], tree.paths(*_MAY_NAME_CODE))
    )


def _is_internal(name: str, path: str) -> bool:
    """A package called `testing` is for its users' tests."""
    if is_test(path) and "testing" not in path.split("/"):
        return not name.lower().startswith(CALLED_BY_TEST_RUNNERS)
    return name.startswith("_") and not name.endswith("__")
