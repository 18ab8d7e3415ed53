"""Names that a module imports only if a package is there, and their uses that run without it."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.flow.branches import conditions, named_test
from reviewer.semantics.flow.exits import frame_of, leaves
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.flow.names import last_name, own_reads, spelling, spelt, variables_in
from reviewer.syntax.python.file import PythonFile


class BareUse(NamedTuple):
    """A `read` of a name that is imported only under `guard`. It `asks` whether a value is of that class."""

    read: cst.Name
    guard: cst.If
    asks: bool


def bare_uses(file: PythonFile) -> Iterator[BareUse]:
    """Those that run as the module is imported, and the `isinstance` tests that nothing ties to the package."""
    for name, (binding, *others) in file.scopes.bound_in(file.module).items():
        if others or not binding.imported or (guard := _guard_of(binding.node, file)) is None:
            continue
        for read in own_reads(name, binding.node, file):
            frame = frame_of(read, file)
            is_a_use = not file.contains(guard, read) and not file.enclosing(read, (cst.Import, cst.ImportFrom))
            if not is_a_use or expects(read, ("NameError", "Exception", "BaseException"), file):
                continue
            if _runs_on_import(read, file):
                if not conditions(read, file):
                    yield BareUse(read, guard, False)
            elif isinstance(frame, cst.FunctionDef) and _is_asked(read, file) and not _is_tied(read, guard, file):
                yield BareUse(read, guard, True)


def _guard_of(alias: cst.CSTNode, file: PythonFile) -> cst.If | None:
    """The one `if` around an import, where it calls a function of no arguments and the module goes on either way."""
    guard = file.enclosing(alias, cst.If)
    if guard is None or file.parent(guard) is not file.module or not file.contains(guard.body, alias):
        return None
    test = named_test(guard.test, file)
    return guard if isinstance(test, cst.Call) and not test.args and not leaves(guard.orelse, file) else None


def _runs_on_import(read: cst.Name, file: PythonFile) -> bool:
    if file.enclosing(read, cst.Annotation) and "annotations" in file.scopes.bound_in(file.module):
        return False
    scope = file.scopes.scope_of(read)
    while isinstance(scope, cst.ClassDef):
        scope = file.scopes.scope_of(scope)
    return scope is file.module


def _is_asked(read: cst.Name, file: PythonFile) -> bool:
    """An assertion about the class states that the package is in use, and a test only asks."""
    call = file.enclosing(read, cst.Call)
    is_the_class = call and file.name_of(call.func) == "isinstance" and file.contains(call.args[-1], read)
    return bool(is_the_class) and not file.enclosing(read, cst.Assert)


def _is_tied(read: cst.Name, guard: cst.If, file: PythonFile) -> bool:
    """Whether a condition, the function, its class's constructor or its callers may see to the package."""
    function = frame_of(read, file)
    assert isinstance(function, cst.FunctionDef)
    if function.decorators and any(_names_the_guard(one, guard, file) for one in function.decorators):
        return True
    call = file.enclosing(read, cst.Call)
    asked = variables_in(call.args[0], file) if call else set()
    for condition in conditions(read, file):
        # An earlier test of the same value is one more case, and says nothing of the package.
        tested = variables_in(named_test(condition.test, file), file)
        is_a_case = not condition.holds and (condition.early or asked & tested)
        if not is_a_case or _names_the_guard(condition.test, guard, file):
            return True
    return _needs_the_package(function, read, guard, file) or _is_only_called_under(function, guard, file)


def _needs_the_package(function: cst.FunctionDef, read: cst.Name, guard: cst.If, file: PythonFile) -> bool:
    """The function or its class refuses to go on without it, or uses another of its names whatever happens."""
    owner = file.enclosing(function, cst.ClassDef) or function
    checks: list[cst.If | cst.Assert] = file.find((cst.If, cst.Assert), owner)
    for check in checks:
        refuses = isinstance(check, cst.Assert) or leaves(check.body, file) or leaves(check.orelse, file)
        is_always = all(one.early for one in conditions(check, file))
        if refuses and is_always and _is_only_the_guard(check.test, guard, file):
            return True
    names = (last_name(one.asname.name if one.asname else one.name) for one in file.find(cst.ImportAlias, guard))
    others = (one for name in names for one in spelt(name, function.body, file) if not _is_asked(one, file))
    return any(all(condition.early for condition in conditions(one, file)) for one in others)


def _is_only_called_under(function: cst.FunctionDef, guard: cst.If, file: PythonFile) -> bool:
    uses = [one for one in spelt(function.name.value, file.module, file) if one is not function.name]
    tests = ([condition.test for condition in conditions(use, file) if not condition.early] for use in uses)
    return bool(uses) and all(any(_names_the_guard(test, guard, file) for test in found) for found in tests)


def _is_only_the_guard(test: cst.BaseExpression, guard: cst.If, file: PythonFile) -> bool:
    inner = test.expression if isinstance(test, cst.UnaryOperation) else test
    return spelling(named_test(inner, file), file) == spelling(named_test(guard.test, file), file)


def _names_the_guard(node: cst.CSTNode, guard: cst.If, file: PythonFile) -> bool:
    test = named_test(guard.test, file)
    names = (last_name(guard.test), last_name(test.func) if isinstance(test, cst.Call) else "")
    written = [node, *(named_test(flag, file) for flag in file.find(cst.Name, node))]
    return any(spelt(name, one, file) for name in names for one in written)
