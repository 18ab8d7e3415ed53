"""Code that nothing can run. What a library exports or documents is reachable, though it may never call that."""

import re
from itertools import pairwise
from typing import NamedTuple

import libcst as cst

from reviewer.core.findings import Evidence
from reviewer.facts.fact import Fact
from reviewer.repo.roles import is_test
from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.libraries.control import CALLED_BY_TEST_RUNNERS, SKIPPING_A_TEST
from reviewer.semantics.words import Words
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import statements
from reviewer.syntax.python.outline import Definition
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree

_LONGEST_CHAIN = 4
_REGISTER_NOTHING = frozenset({"object", "torch.nn.Module"})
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
    if not path.endswith(".py") or tree.outline(path) is None:
        return None
    for leaving, first, last in tree.readable_facts(_CUT_OFF, [path]).get(path, ()):
        if first <= line <= last:
            return Unreached(Evidence("this line never runs, because its block ends here", path, leaving), False)
    if (reason := _why_idle(path, line, tree, ())) is None:
        return None
    return Unreached(reason, True) if _is_in_a_function(line, path, tree) else None


def _is_in_a_function(line: int, path: str, tree: Tree) -> bool:
    """A function's defaults and decorators, and a class's body, run when the module does."""
    if (file := tree.python(path)) is None:
        return False
    return any(file.line(statements(one.body)[0]) <= line <= file.end_line(one) for one in file.find(cst.FunctionDef))


def _why_idle(path: str, line: int, tree: Tree, asking: tuple[Definition, ...]) -> Evidence | None:
    """Whether the line is in a skipped test, or in a definition that only such code, or none at all, names."""
    around = outline.around(line) if (outline := tree.outline(path)) else []
    if skipped := next((one for one in around if not SKIPPING_A_TEST.isdisjoint(one.decorators)), None):
        return Evidence(f"`{skipped.name}` is always skipped", path, skipped.line)
    if not around or len(asking) > _LONGEST_CHAIN:
        return None
    top = next((one for one in around[1:2] if _is_a_disabled_test(one, path)), around[0])
    if (uses := _only_uses(top, path, tree)) is None:
        return None
    if top in asking or not all(_is_idle_use(path, use, tree, (*asking, top)) for use in uses):
        return None
    users = "only code that never runs uses" if uses else "nothing in the repository uses"
    return Evidence(f"{users} `{top.name}`", path, top.line)


def _is_a_disabled_test(method: Definition, path: str) -> bool:
    return is_test(path) and _own_name(method).startswith("_test")


def _own_name(definition: Definition) -> str:
    return definition.name.rpartition(".")[2]


def _is_idle_use(path: str, line: int, tree: Tree, asking: tuple[Definition, ...]) -> bool:
    return _is_in_a_function(line, path, tree) and _why_idle(path, line, tree, asking) is not None


def _only_uses(definition: Definition, path: str, tree: Tree) -> list[int] | None:
    """The other lines of its file that name a definition. None if it may be reached from anywhere else."""
    name, source, words = _own_name(definition), tree.source(path), tree.shared(Words)
    may_be_registered = not _REGISTER_NOTHING.issuperset(definition.bases) or (
        definition.decorators and not _is_a_disabled_test(definition, path)
    )
    if source is None or may_be_registered or not _is_internal(definition, path, tree):
        return None
    if not _REFLECTION.isdisjoint(words.of(path)) or words.files_with(name) - {path}:
        return None
    if tree.mentioning([name], tree.paths(*_MAY_NAME_CODE)):
        return None
    lines = (source.line_at(found.start()) for found in re.finditer(rf"\b{re.escape(name)}\b", source.text))
    return [line for line in lines if not definition.line <= line <= definition.end_line]


def _is_internal(definition: Definition, path: str, tree: Tree) -> bool:
    """A package called `testing` is for its users' tests."""
    name = _own_name(definition)
    if is_test(path) and "testing" not in path.split("/"):
        return not name.lower().startswith(CALLED_BY_TEST_RUNNERS)
    if name.startswith("_"):
        return not name.endswith("__")
    return tree.change is None and _is_unoffered(path, tree)


def _is_unoffered(path: str, tree: Tree) -> bool:
    """Whether a module is imported, and only ever name by name, so that the rest of it is offered to nobody."""
    naming = list(tree.shared(Scans).naming(path))
    is_handed_out = path.endswith("__init__.py") or any(one.request.name in ("*", "") for one in naming)
    is_taken_whole = any(one.request.name == module_name(path) for one in naming)
    return bool(naming) and not (is_handed_out or is_taken_whole)
