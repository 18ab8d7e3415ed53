"""Names that one module puts into another, or into the builtins."""

import re
from collections.abc import Iterator
from functools import cache

import libcst as cst

from reviewer import Fact, PythonFile, Tree, dotted_name, is_test, string_value
from reviewer.semantics.modules import Modules, Symbol
from reviewer.tools.import_roots import ImportRoots, module_name

_ANY_NAME = ""
_BUILTINS = ("builtins", "__builtins__", "six.moves.builtins")


def is_injected(name: str, module: str, reader: str, tree: Tree) -> bool:
    """Whether other code may give a module this name. What a test sets holds only for tests."""
    return _reaches(tree.shared(_Injections).into(module), name, reader)


def is_made_a_builtin(name: str, reader: str, tree: Tree) -> bool:
    """Whether any code may add this name to the builtins."""
    return _reaches(tree.shared(_into_builtins), name, reader)


def _reaches(injected: list[tuple[str, str]], name: str, reader: str) -> bool:
    return any(given in (name, _ANY_NAME) and (is_test(reader) or not is_test(giver)) for giver, given in injected)


class _Injections:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.into = cache(self._into)

    def _into(self, module: str) -> list[tuple[str, str]]:
        """Each file that sets a name in a module, and that name."""
        tree, resolve = self._tree, self._tree.shared(Modules).resolve
        sources = filter(None, map(tree.source, tree.shared(ImportRoots).direct_importers(module)))
        givers = [source.path for source in sources if _may_write_to(module_name(module), source.text)]
        return [
            (giver, name)
            for giver, writes in tree.facts(_WRITES, givers).items()
            for owner, name in writes
            if resolve(owner, giver) == Symbol(module)
        ]


def _into_builtins(tree: Tree) -> list[tuple[str, str]]:
    sources = filter(None, map(tree.source, tree.mentioning(["builtins"], tree.paths(".py"))))
    givers = [one.path for one in sources if "__builtins__" in one.text or _may_write_to("builtins", one.text)]
    found = tree.facts(_WRITES, givers).items()
    return [(giver, name) for giver, writes in found for owner, name in writes if owner in _BUILTINS]


def _may_write_to(module: str, code: str) -> bool:
    """Settle most files without parsing them."""
    names = "|".join([re.escape(module), *re.findall(rf"\b{re.escape(module)} as (\w+)", code)])
    return re.search(rf"\b({names})\.(__dict__|\w+ *[=:,])|(setattr|vars)\(\s*[\w.]*\b({names})\b", code) is not None


def _writes_in(file: PythonFile) -> list[tuple[str, str]]:
    """The full name of each object whose attribute is set, and the attribute."""
    return [(full, name) for owner, name in _writes(file) if (full := file.name_of(owner))]


def _writes(file: PythonFile) -> Iterator[tuple[cst.BaseExpression, str]]:
    for attribute in file.find(cst.Attribute):
        if _is_assigned(attribute, file):
            yield attribute.value, attribute.attr.value
        elif attribute.attr.value == "__dict__":
            yield from ((attribute.value, name) for name in _keys_set_in(attribute, file))
    for call in file.find(cst.Call):
        if dotted_name(call.func) == "setattr" and len(call.args) > 1:
            yield call.args[0].value, string_value(call.args[1].value) or _ANY_NAME
        elif dotted_name(call.func) == "vars" and call.args:
            yield from ((call.args[0].value, name) for name in _keys_set_in(call, file))
    for variable in file.find(cst.Name):
        if variable.value == "__builtins__":
            yield from ((variable, name) for name in _keys_set_in(variable, file))


def _keys_set_in(namespace: cst.CSTNode, file: PythonFile) -> Iterator[str]:
    match use := file.parent(namespace):
        case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]) if _is_assigned(use, file):
            yield string_value(key) or _ANY_NAME
        case cst.Attribute(attr=cst.Name(value="update" | "setdefault")):
            yield _ANY_NAME
        case cst.Arg() if (call := file.enclosing(use, cst.Call)) and dotted_name(call.func) == "exec":
            yield _ANY_NAME


def _is_assigned(node: cst.CSTNode, file: PythonFile) -> bool:
    statement = next(outer for outer in file.ancestors(node) if not isinstance(outer, cst.Element | cst.Tuple))
    return isinstance(statement, cst.AssignTarget) or (
        isinstance(statement, cst.AnnAssign) and statement.target is node
    )


_WRITES: Fact[list[tuple[str, str]]] = Fact(_writes_in, list[tuple[str, str]])
