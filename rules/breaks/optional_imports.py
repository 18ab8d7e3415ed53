"""Imports in a function that is allowed to fail, since its caller catches the error."""

import libcst as cst

from reviewer import Fact, Location, PythonFile, Tree, dotted_name
from reviewer.semantics.flow.expected import expects
from reviewer.tools.import_roots import ImportRoots

# Not `Exception`: a handler for everything does not say that a module may be absent.
_ERRORS = ("ImportError", "ModuleNotFoundError")


def is_caught_by_a_caller(statement: Location, tree: Tree) -> bool:
    """Whether the function around an import is somewhere called under `except ImportError`."""
    if not (name := statement.symbol.removesuffix(".__init__").rpartition(".")[2]):
        return False
    callers = tree.mentioning([name], sorted(tree.shared(ImportRoots).importers_of([statement.path])))
    return any(name in called for called in tree.facts(_GUARDED_CALLS, tree.mentioning(_ERRORS, callers)).values())


def _guarded_calls(file: PythonFile) -> list[str]:
    calls = (call for call in file.find(cst.Call) if expects(call, _ERRORS, file))
    return [(file.name_of(call.func) or dotted_name(call.func) or "").rpartition(".")[2] for call in calls]


_GUARDED_CALLS: Fact[list[str]] = Fact(_guarded_calls, list[str])
