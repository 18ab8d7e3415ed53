"""What each of ruff's sure bugs does to a run, and whether the line must raise."""

import libcst as cst

from reviewer import Tree
from reviewer.semantics.flow.expected import expected_at, is_unreachable
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.imports.names import Names
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign
from reviewer.semantics.values.reading import term_of
from reviewer.tools.ruff_config import RAISING, RuffSetups
from reviewer.tools.ruff_output import SYNTAX_ERROR, Diagnostic

_UNDEFINED_EXPORT = "F822"
_EXTRA_LOG_ARGUMENTS = "PLE1205"
_RESULT_OF_INIT = "PLE0101"
_FAILING = (cst.Call, cst.Subscript, cst.BinaryOperation, cst.Attribute, cst.ClassDef)
_NO_PYTHON_COMPILES = ("Duplicate keyword argument", "Duplicate parameter")
_LOST_RECORD = "so `logging` prints a traceback in place of this record."
_CONSEQUENCES = {
    _UNDEFINED_EXPORT: "`__all__` lists a name that this module does not define, so importing it or `*` fails.",
    "PLE0604": "`__all__` holds objects in place of their names, so `import *` from this module raises `TypeError`.",
    _EXTRA_LOG_ARGUMENTS: f"The message has fewer `%` fields than arguments, {_LOST_RECORD}",
    "PLE1206": f"The message has more `%` fields than arguments, {_LOST_RECORD}",
    "PLR1708": "A generator turns this `StopIteration` into `RuntimeError`. End it with `return`.",
    "PLW0133": "This exception is built and never raised, so the code carries on.",
    "PLW0177": "NaN equals nothing, not even itself, so this comparison always goes the same way. Use `isnan`.",
    "PLW0711": "This handler catches only one of these exceptions. Put them in a tuple.",
    "B035": "The key never changes, so this comprehension keeps only its last item.",
    "B025": "An earlier handler catches the same exception, so this one never gets it.",
    "F901": "`NotImplemented` is no exception, so this raises `TypeError`. Raise `NotImplementedError`.",
}


def is_no_bug(diagnostic: Diagnostic, path: str, tree: Tree) -> bool:
    """Whether the line works: a module makes its names as they are asked for, say, or a logger fills in braces."""
    if diagnostic.code == _UNDEFINED_EXPORT:
        outline = tree.outline(path)
        return bool(outline and outline.get("__getattr__")) or tree.shared(Names).makes_names(path)
    if diagnostic.code == _RESULT_OF_INIT:
        return _returns_another_init(diagnostic.line, path, tree)
    if diagnostic.code != _EXTRA_LOG_ARGUMENTS or (file := tree.python(path)) is None:
        return False
    methods = (call.func for call in file.find(cst.Call) if file.line(call) == diagnostic.line)
    values = (value for one in methods for value in tree.shared(Program).values(term_of(one, file), path))
    return not any(isinstance(one, Foreign) and one.name.startswith("logging.") for one in values)


def _returns_another_init(line: int, path: str, tree: Tree) -> bool:
    """That gives None, so it matters only to a repository that selects the code."""
    file, selected = tree.python(path), tree.shared(RuffSetups).of(path).selected
    if file is None or any(code == "ALL" or _RESULT_OF_INIT.startswith(code) for code in selected):
        return False
    results = (one.value for one in file.find(cst.Return) if file.line(one) == line)
    return any(isinstance(one, cst.Call) and last_name(one.func) == "__init__" for one in results)


def must_raise(diagnostic: Diagnostic, path: str, tree: Tree) -> bool:
    """False in code that never runs, and where the code allows for any exception."""
    if diagnostic.code == SYNTAX_ERROR:
        return diagnostic.message.startswith(_NO_PYTHON_COMPILES) and not is_never_run(path, tree)
    if diagnostic.code not in RAISING or path.endswith(".pyi") or is_never_run(path, tree):
        return False
    if (file := tree.python(path)) is None:
        return False
    here = [one for one in file.find(_FAILING) if file.line(one) <= diagnostic.line <= file.end_line(one)]
    return bool(here) and not expected_at(here[-1], file) and not is_unreachable(here[-1], file)


def worded(diagnostic: Diagnostic, message: str, raises: bool) -> str:
    """The consequence first. `message` is ruff's own."""
    if raises:
        return f"This line raises `{RAISING.get(diagnostic.code, 'SyntaxError')}`. {message}"
    return _CONSEQUENCES.get(diagnostic.code, message)
