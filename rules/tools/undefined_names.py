"""Whether a name that ruff finds no definition for is undefined, and whether it surely raises `NameError`."""

import builtins
from difflib import get_close_matches

import libcst as cst

from reviewer import Tree
from reviewer.semantics.imports.injections import Injections
from reviewer.semantics.imports.names import Names
from reviewer.semantics.libraries.hosts import may_come_from_a_host
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.undefined_names import USES
from reviewer.semantics.vocabulary import near_spelling
from reviewer.syntax.notebook import is_bound_by_a_magic
from reviewer.tools.ruff_output import Diagnostic

_MOST_SPELLINGS_TRIED = 10
_LEAST_LIKENESS = 0.8


def is_misread(diagnostic: Diagnostic, path: str, tree: Tree) -> bool:
    """Whether ruff took data for a type, or missed that a loop, closure, handler or magic has the name bound."""
    source = tree.source(path)
    if source and path.endswith(".ipynb") and is_bound_by_a_magic(diagnostic.flagged, source):
        return True
    uses, use = tree.facts(USES, [path]).get(path), (diagnostic.line, diagnostic.flagged)
    return uses is not None and (use in uses.bound_by_now or use in uses.data)


def raises_name_error(diagnostic: Diagnostic, path: str, tree: Tree) -> bool:
    """False where the name is never evaluated, or something that ruff cannot see may supply it."""
    name = diagnostic.flagged
    if path.endswith((".pyi", ".ipynb")) or may_come_from_a_host(name, path) or is_never_run(path, tree):
        return False
    uses = tree.facts(USES, [path]).get(path)
    if uses is not None and (diagnostic.line, name) not in uses.sure:
        return False
    injections = tree.shared(Injections)
    is_injected = injections.giver(name, path, path) or injections.makes_builtin(name, path)
    return not (is_injected or tree.shared(Names).makes_names(path))


def name_meant(diagnostic: Diagnostic, path: str, tree: Tree) -> str | None:
    """The closest name that is defined where an undefined one is read."""
    if (file := tree.python(path)) is None:
        return None
    names = file.find(cst.Name)
    uses = (one for one in names if one.value == diagnostic.flagged and file.line(one) == diagnostic.line)
    if (use := next(uses, None)) is None:
        return None
    spellings = sorted({one.value for one in names} - {use.value})
    close = get_close_matches(use.value, spellings, _MOST_SPELLINGS_TRIED, _LEAST_LIKENESS)
    defined = (name for name in close if file.scopes.lookup(name, use))
    return next(defined, None) or near_spelling(use.value, dir(builtins))
