"""What a file does to modules' namespaces, its own and others', besides binding names."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import is_read, is_target, last_name, reads
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value

ANY_NAME = ""

_LOOKUPS = ("get", "items", "keys", "values", "copy")


class Namespace(Struct, frozen=True):
    """`makes_names`: it may have names that no statement spells out. `makes_modules`: likewise, submodules.

    `exported` is its `__all__`, if that is one plain list. `has_all` also holds for one that is computed.
    `writes` has the full name of each object on which it sets an attribute, with that attribute.
    """

    makes_names: bool
    makes_modules: bool
    has_all: bool
    exported: frozenset[str] | None
    writes: list[tuple[str, str]]


def _namespace_of(file: PythonFile) -> Namespace:
    writes = [(full, name) for owner, name in _writes(file) if (full := file.name_of(owner))]
    has_all = "__all__" in file.scopes.bound_in(file.module)
    return Namespace(_makes_names(file), _makes_modules(file), has_all, _exported(file), writes)


def _makes_names(file: PythonFile) -> bool:
    if not file.mentions("globals", "locals", "vars", "exec", "modules", "global_enum"):
        return False
    for call in file.find(cst.Call):
        callee = file.name_of(call.func)
        is_own = callee in ("locals", "vars") and file.scopes.scope_of(call) is file.module
        if callee == "exec" or ((is_own or callee == "globals") and not call.args and not _is_lookup(call, file)):
            return True
    selves = (one for one in file.find(cst.Subscript) if file.name_of(one.value) == "sys.modules" and _is_self(one))
    return any(not _is_lookup(one, file) for one in selves) or any(
        file.name_of(one.decorator) == "enum.global_enum" for one in file.find(cst.Decorator)
    )


def _is_self(entry: cst.Subscript) -> bool:
    index = entry.slice[0].slice
    return isinstance(index, cst.Index) and last_name(index.value) in ("__name__", "__package__")


def _is_lookup(namespace: cst.CSTNode, file: PythonFile) -> bool:
    match use := file.parent(namespace):
        case cst.Subscript():
            return not is_target(use, file)
        case cst.Attribute():
            return use.attr.value in _LOOKUPS
        case cst.Arg(star="**") | cst.ComparisonTarget() | cst.For() | cst.CompFor():
            return True
        case cst.Arg() if isinstance(call := file.parent(use), cst.Call):
            return file.name_of(call.func) in ("getattr", "hasattr", "eval", "dir", "inspect.getmembers")
    return False


def _makes_modules(file: PythonFile) -> bool:
    if not file.mentions("sys", "__path__", "declare_namespace"):
        return False
    if "__path__" in file.scopes.bound_in(file.module):
        return True
    for attribute in file.find(cst.Attribute):
        if attribute.attr.value in ("modules", "meta_path", "declare_namespace"):
            full = file.name_of(attribute)
            is_filled = full == "sys.modules" and next(_keys_set_in(attribute, file), None) is not None
            if is_filled or full == "sys.meta_path" or attribute.attr.value == "declare_namespace":
                return True
        elif last_name(attribute.value) == "__path__":
            return True
    return False


def _exported(file: PythonFile) -> frozenset[str] | None:
    match file.scopes.bound_in(file.module).get("__all__"):
        case [binding] if isinstance(binding.value, cst.List | cst.Tuple) and not reads("__all__", file.module, file):
            names = [string_value(item.value) for item in binding.value.elements]
            return None if None in names else frozenset(filter(None, names))
    return None


def _writes(file: PythonFile) -> Iterator[tuple[cst.BaseExpression, str]]:
    for attribute in file.find(cst.Attribute):
        if is_target(attribute, file):
            yield attribute.value, attribute.attr.value
        elif attribute.attr.value == "__dict__":
            yield from ((attribute.value, name) for name in _keys_set_in(attribute, file))
    for call in file.find(cst.Call):
        if last_name(call.func) == "setattr" and len(call.args) > 1:
            yield call.args[0].value, string_value(call.args[1].value) or ANY_NAME
        elif last_name(call.func) == "vars" and call.args:
            yield from ((call.args[0].value, name) for name in _keys_set_in(call, file))
    for variable in file.find(cst.Name) if file.mentions("__builtins__") else ():
        if variable.value == "__builtins__" and is_read(variable, file):
            yield from ((variable, name) for name in _keys_set_in(variable, file))


def _keys_set_in(namespace: cst.CSTNode, file: PythonFile) -> Iterator[str]:
    match use := file.parent(namespace):
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]) if is_target(use, file):
            yield string_value(key) or ANY_NAME
        case cst.Attribute(attr=cst.Name(value="update" | "setdefault")):
            yield ANY_NAME
        case cst.Arg() if (call := file.enclosing(use, cst.Call)) and file.name_of(call.func) == "exec":
            yield ANY_NAME


NAMESPACE: Fact[Namespace] = Fact(_namespace_of, Namespace)
