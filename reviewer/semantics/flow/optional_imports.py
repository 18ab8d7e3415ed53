"""Classes that are imported only if their package is there, and tested for where it need not be."""

from collections.abc import Iterator

import libcst as cst

from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.exits import frame_of, leaves
from reviewer.semantics.flow.names import spelt, variables_in
from reviewer.syntax.python.file import PythonFile


def unguarded_class_tests(file: PythonFile) -> Iterator[tuple[cst.Name, cst.If]]:
    """Each class that `isinstance` is asked about whatever the settings, with the `if` that imports it."""
    calls = (file.parent(name) for name in spelt("isinstance", file.module, file))
    for call in (one for one in calls if isinstance(one, cst.Call) and len(one.args) == 2):
        for name in file.find(cst.Name, call.args[1]):
            if (branch := _importing(name, file)) and not _may_be_vouched_for(call, branch, file):
                yield name, branch


def _importing(name: cst.Name, file: PythonFile) -> cst.If | None:
    match file.scopes.lookup(name.value, name):
        case [only] if only.imported and frame_of(only.node, file) is file.module:
            match branch := file.enclosing(only.node, cst.If):
                case cst.If(test=cst.Call(args=[]), orelse=None) if not file.contains(branch, name):
                    return branch
    return None


def _may_be_vouched_for(call: cst.Call, branch: cst.If, file: PythonFile) -> bool:
    """Any test that has passed may imply the package, and so may a check in the same class that raises without it."""
    probe = variables_in(branch.test, file)
    if any(one.holds or one.early or probe & variables_in(one.test, file) for one in conditions(call, file)):
        return True
    owner = file.enclosing(call, cst.ClassDef) or frame_of(call, file)
    checks: list[cst.If | cst.Assert] = file.find((cst.If, cst.Assert), owner)
    return any(
        probe & variables_in(one.test, file)
        and (isinstance(one, cst.Assert) or leaves(one.body, file))
        and not any(not around.early for around in conditions(one, file))
        for one in checks
    )
