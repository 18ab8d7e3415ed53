"""An expression as a route from a name of the file, which outlines can follow later without the file's syntax."""

import re
from typing import NamedTuple

import libcst as cst

from reviewer import Fact, PythonFile, dotted_name
from reviewer.semantics.flow.names import attribute_writes
from reviewer.syntax.python.scopes import Binding

CALL = "()"
SUPER = "super()"

_LONGEST_ROUTE = 10
_OPTIONAL = re.compile(r"^(?:\w+\.)?(?:Optional|Final)\[(.*)\]$|^(.*)\|None$|^None\|(.*)$")


class Reference(NamedTuple):
    """A resolved name and the steps from it: attributes, `CALL` and `SUPER`. An instance is its class, called."""

    root: str
    steps: tuple[str, ...] = ()

    @property
    def dotted(self) -> str:
        """The route as one name."""
        return ".".join((self.root, *self.steps))

    def then(self, step: str) -> "Reference":
        """One step further."""
        return Reference(self.root, (*self.steps, step))


def reference_to(node: cst.CSTNode | None, file: PythonFile, depth: int = 0) -> Reference | None:
    """The route to an expression's value, through imports, `self`, annotations and variables that are set once."""
    if depth > _LONGEST_ROUTE:
        return None
    if type(node) is cst.Name and (bindings := file.scopes.lookup(node.value, node)):
        known = file.shared(_by_variable)
        if id(bindings) not in known:
            known[id(bindings)] = _variable(bindings, file, depth)
        return known[id(bindings)]
    if type(node) is cst.Attribute:
        owner = reference_to(node.value, file, depth + 1)
        return owner and owner.then(node.attr.value)
    if type(node) is cst.Call:
        if type(node.func) is cst.Name and node.func.value == "super":
            around = file.enclosing(node, cst.ClassDef)
            return Reference(file.symbol(around), (SUPER,)) if around else None
        callee = reference_to(node.func, file, depth + 1)
        return callee and callee.then(CALL)
    return None


def named_type(annotation: str) -> str | None:
    """The one class that an annotation names, with quotes and `Optional` taken off."""
    text = re.sub(r"[\s\"']", "", annotation)
    if optional := _OPTIONAL.match(text):
        text = optional[1] or optional[2] or optional[3] or ""
    return text if re.fullmatch(r"[\w.]+", text) else None


def _by_variable(file: PythonFile) -> dict[int, Reference | None]:
    return {}


def _variable(bindings: list[Binding], file: PythonFile, depth: int) -> Reference | None:
    if imported := next((binding.imported for binding in bindings if binding.imported), None):
        return Reference(imported)
    first = bindings[0].node
    if isinstance(first, cst.Param | cst.AnnAssign) and first.annotation:
        return _instance_of(first.annotation, file)
    if len(bindings) > 1:
        return None
    if isinstance(first, cst.FunctionDef | cst.ClassDef):
        return Reference(file.symbol(first))
    if isinstance(first, cst.Param) and first.name.value in ("self", "cls"):
        owner = file.enclosing(first, cst.ClassDef)
        return Reference(file.symbol(owner), (CALL,) if first.name.value == "self" else ()) if owner else None
    return reference_to(bindings[0].value, file, depth + 1)


def _instance_of(annotation: cst.Annotation, file: PythonFile) -> Reference | None:
    first, *rest = (named_type(file.code(annotation.annotation)) or "").split(".")
    for binding in file.scopes.lookup(first, annotation):
        if binding.imported or isinstance(binding.node, cst.ClassDef):
            return Reference(binding.imported or file.symbol(binding.node), (*rest, CALL))
    return None


def _of_several_types(file: PythonFile) -> frozenset[str]:
    found = set()
    for (owner, name), writes in file.shared(attribute_writes).items():
        values = [one.value for one in writes if isinstance(one, cst.Assign)]
        makers = {dotted_name(value.func) for value in values if isinstance(value, cst.Call)}
        if owner and (len(makers) > 1 or any(isinstance(value, cst.IfExp) for value in values)):
            found.add(file.symbol(owner) + name.removeprefix("self"))
    return frozenset(found)


OF_SEVERAL_TYPES: Fact[frozenset[str]] = Fact(_of_several_types, frozenset[str])
"""The attributes, as `Class.name`, whose class depends on a branch. An outline has only their first value."""
