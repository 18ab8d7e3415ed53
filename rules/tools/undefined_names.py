"""Whether a name that ruff finds no definition for surely raises `NameError`."""

import re
from collections.abc import Iterator

import libcst as cst

from reviewer import Fact, PythonFile, Tree
from reviewer.semantics.imports.injections import Injections
from reviewer.semantics.imports.names import Names
from reviewer.semantics.never_run import is_never_run
from reviewer.syntax.notebook import is_bound_by_a_magic
from reviewer.tools.ruff import Diagnostic

# IPython, Databricks, Snakemake, line profilers and gettext put these in a script's scope.
_FROM_THE_HOST = ("get_ipython", "display", "dbutils", "spark", "snakemake", "profile", "_")
_FROM_THE_HOST_OF_A_CONFIG = ("tags", "get_config", "c")
_HOSTED_CONFIG = re.compile(r"(^|/)(conf|(jupyter|ipython)\w*_config)\.py$")
_OF_PYTHON_2 = ("unicode", "basestring", "long", "xrange", "unichr", "raw_input", "reload", "execfile")
_TESTS_VERSION = re.compile(r"version_info|\bPY[23]\b")
_EXCUSED = re.compile(r"#.*\b(undefined-variable|name-defined|reportUndefinedVariable|unresolved-reference)\b")
_IN_QUOTES = re.compile(r"""[:>\[,|(=]\s*["'][\w.\[\], |]*$""")


def raises_name_error(diagnostic: Diagnostic, path: str, tree: Tree) -> bool:
    """False where the name is never evaluated, or something that ruff cannot see may supply it."""
    source, name = tree.source(path), diagnostic.flagged
    if (
        not source
        or path.endswith((".pyi", ".ipynb"))
        or is_never_run(path, tree)
        or _IN_QUOTES.search(diagnostic.before)
    ):
        return False
    if _may_be_supplied(name, path, source.text) or _EXCUSED.search(source.lines[diagnostic.line - 1]):
        return False
    injections = tree.shared(Injections)
    is_injected = injections.giver(name, path, path) or injections.makes_builtin(name, path)
    if is_injected or tree.shared(Names).makes_names(path):
        return False
    return (diagnostic.line, name) not in tree.facts(_UNEVALUATED, [path]).get(path, ())


def _may_be_supplied(name: str, path: str, text: str) -> bool:
    return bool(
        name in _FROM_THE_HOST
        or (name in _FROM_THE_HOST_OF_A_CONFIG and _HOSTED_CONFIG.search(path))
        or (name in _OF_PYTHON_2 and _TESTS_VERSION.search(text))
    )


def _unevaluated(file: PythonFile) -> list[tuple[int, str]]:
    """The line and text of each name that only type checkers read, or that may be read before it is deleted."""
    postponed = "__future__.annotations" in (
        binding.imported for binding in file.scopes.lookup("annotations", file.module)
    )
    parts: list[cst.CSTNode] = [node.body for node in file.find(cst.If) if _is_for_type_checkers(node, file)]
    for annotation in file.find(cst.Annotation):
        is_of_variable = isinstance(file.parent(annotation), cst.AnnAssign)
        if postponed or (is_of_variable and isinstance(file.scopes.scope_of(annotation), cst.FunctionDef)):
            parts.append(annotation)
    parts += (name for name, _ in _read_before_deletion(file))
    return [(file.line(name), name.value) for part in parts for name in file.find(cst.Name, part)]


def _is_for_type_checkers(node: cst.If, file: PythonFile) -> bool:
    return file.name_of(node.test) == "typing.TYPE_CHECKING"


def is_bound_by_now(diagnostic: Diagnostic, path: str, tree: Tree) -> bool:
    """Whether ruff, which reads from top to bottom, has missed that a loop or a closure finds the name bound.

    It also misses some of the names that a notebook's magics bind.
    """
    if path.endswith(".ipynb") and (source := tree.source(path)) and is_bound_by_a_magic(diagnostic.flagged, source):
        return True
    return (diagnostic.line, diagnostic.flagged) in tree.facts(_BOUND_BY_NOW, [path]).get(path, ())


def _bound_by_now(file: PythonFile) -> list[tuple[int, str]]:
    # A module's functions are usually called after it has run to its end, so those remain warnings.
    closed_over = [(name, end) for name, end in _read_before_deletion(file) if file.symbol(end)]
    return [*_carried(file), *((file.line(node), name.value) for name, end in closed_over for node in (name, end))]


def _read_before_deletion(file: PythonFile) -> Iterator[tuple[cst.Name, cst.CSTNode]]:
    """Each name that a function or lambda takes from outside, with the `del` or handler that then unbinds it."""
    for statement in file.find(cst.Del):
        scope = file.scopes.scope_of(statement)
        for deleted in file.find(cst.Name, statement):
            reads = (name for name in _closures_over(deleted, scope, file) if file.order(name) < file.order(statement))
            yield from ((name, statement) for name in reads)
    for handler in file.find(cst.ExceptHandler):
        for deleted in file.find(cst.Name, handler.name) if handler.name else ():
            yield from ((name, handler) for name in _closures_over(deleted, handler, file))


def _closures_over(variable: cst.Name, within: cst.CSTNode, file: PythonFile) -> Iterator[cst.Name]:
    scope = file.scopes.scope_of(variable)
    if bindings := file.scopes.bound_in(scope).get(variable.value):
        for name in file.find(cst.Name, within):
            if (
                name.value == variable.value
                and file.scopes.scope_of(name) is not scope
                and file.scopes.lookup(name.value, name) is bindings
            ):
                yield name


def _carried(file: PythonFile) -> list[tuple[int, str]]:
    """The lines and text of each name that a loop reads under a test and assigns further down."""
    found = []
    for loop in [*file.find(cst.For), *file.find(cst.While)]:
        for branch in file.find(cst.If, loop):
            for name in file.find(cst.Name, branch):
                if file.contains(branch.test, name) or isinstance(file.parent(name), cst.AssignTarget):
                    continue
                for node in (binding.node for binding in file.scopes.lookup(name.value, name)):
                    if (
                        isinstance(node, cst.Assign)
                        and file.contains(loop, node)
                        and file.order(node) > file.order(name)
                    ):
                        found += [(file.line(name), name.value), (file.line(node), name.value)]
    return found


_BOUND_BY_NOW: Fact[list[tuple[int, str]]] = Fact(_bound_by_now, list[tuple[int, str]])
_UNEVALUATED: Fact[list[tuple[int, str]]] = Fact(_unevaluated, list[tuple[int, str]])
