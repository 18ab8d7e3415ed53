"""Which statements bind each name, and which of them a use of the name can see."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.syntax.python.nodes import dotted_name
from reviewer.syntax.python.tree import SyntaxTree

_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
_WITH_BODY = (cst.FunctionDef, cst.Lambda, cst.ClassDef)


class Binding(NamedTuple):
    """One place that gives a name a value.

    `node` is the Param, Assign, For, ImportAlias or the like. `value` is set where the name plainly
    takes one expression, and `imported` is the full name of an import, with leading dots if relative.
    """

    name: str
    node: cst.CSTNode
    value: cst.BaseExpression | None = None
    imported: str | None = None


class Scopes:
    """The bindings of one module, by the function, class, comprehension or module that owns them."""

    def __init__(self, tree: SyntaxTree) -> None:
        self._tree = tree
        self._scopes = _scopes_by_number(tree)
        self._bindings: defaultdict[int, dict[str, list[Binding]]] = defaultdict(dict)
        self._visible: dict[cst.CSTNode, list[dict[str, list[Binding]]]] = {}
        declared_elsewhere = {
            (id(self.scope_of(statement)), item.name.value): statement
            for statement in [*tree.find(cst.Global), *tree.find(cst.Nonlocal)]
            for item in statement.names  # type: ignore[attr-defined]
        }
        for binding in sorted(_bindings_in(tree), key=lambda binding: tree.order(binding.node)):
            scope = self._owner(binding.node)
            if declaration := declared_elsewhere.get((id(scope), binding.name)):
                outer = tree.enclosing(scope, cst.FunctionDef) if isinstance(declaration, cst.Nonlocal) else None
                scope = outer or tree.module
            self._bindings[id(scope)].setdefault(binding.name, []).append(binding)

    def scope_of(self, node: cst.CSTNode) -> cst.CSTNode:
        """The function, lambda, class, comprehension or module in which `node` is evaluated."""
        return self._scopes[self._tree.order(node)]

    def bound_in(self, scope: cst.CSTNode) -> dict[str, list[Binding]]:
        """The names that a scope itself binds, each with its bindings in source order."""
        return self._bindings.get(id(scope), {})

    def all_bindings(self) -> Iterator[Binding]:
        """The bindings of every scope."""
        return (binding for names in self._bindings.values() for bindings in names.values() for binding in bindings)

    def lookup(self, name: str, at: cst.CSTNode) -> list[Binding]:
        """The bindings of `name` in the nearest scope that has any, as seen from `at`."""
        innermost = self._scopes[self._tree.order(at)]
        if (visible := self._visible.get(innermost)) is None:
            visible = self._visible[innermost] = list(self._seen_from(innermost))
        for names in visible:
            if name in names:
                return names[name]
        return []

    def _seen_from(self, scope: cst.CSTNode) -> Iterator[dict[str, list[Binding]]]:
        yield self.bound_in(scope)
        while scope is not self._tree.module:
            if type(scope := self.scope_of(scope)) is not cst.ClassDef:
                yield self.bound_in(scope)

    def _owner(self, node: cst.CSTNode) -> cst.CSTNode:
        if isinstance(node, cst.Param):
            return next(outer for outer in self._tree.ancestors(node) if isinstance(outer, _WITH_BODY))
        scope = self.scope_of(node)
        while isinstance(node, cst.NamedExpr) and isinstance(scope, _COMPREHENSIONS):
            scope = self.scope_of(scope)
        return scope


def _scopes_by_number(tree: SyntaxTree) -> list[cst.CSTNode]:
    scopes: list[cst.CSTNode] = [tree.module] * len(tree.nodes)
    owners: list[cst.CSTNode] = tree.find((*_COMPREHENSIONS, *_WITH_BODY))
    # Outer ones come first, so inner ones overwrite them.
    for owner in owners:
        inside = tree.numbers(owner.body) if isinstance(owner, _WITH_BODY) else tree.numbers(owner)[1:]
        scopes[inside.start : inside.stop] = [owner] * len(inside)
    return scopes


def _bindings_in(tree: SyntaxTree) -> Iterator[Binding]:
    for assign in tree.find(cst.Assign):
        for target in assign.targets:
            yield from _bind(target.target, assign, assign.value)
    for annotated in tree.find(cst.AnnAssign):
        yield from _bind(annotated.target, annotated, annotated.value)
    for walrus in tree.find(cst.NamedExpr):
        yield from _bind(walrus.target, walrus, walrus.value)
    for kind in (cst.AugAssign, cst.For, cst.CompFor):
        for node in tree.find(kind):
            yield from _bind(node.target, node)  # type: ignore[attr-defined]
    for named in (cst.Param, cst.FunctionDef, cst.ClassDef, cst.MatchAs, cst.MatchStar, cst.TypeAlias):
        for node in tree.find(named):
            yield from _bind(node.name, node)  # type: ignore[attr-defined]
    for as_name in tree.find(cst.AsName):
        if (owner := tree.parent(as_name)) and not isinstance(owner, cst.ImportAlias):
            yield from _bind(as_name.name, owner)
    yield from (_import_binding(alias, tree) for alias in tree.find(cst.ImportAlias))


def _bind(target: cst.CSTNode | None, node: cst.CSTNode, value: cst.BaseExpression | None = None) -> Iterator[Binding]:
    if isinstance(target, cst.Name):
        yield Binding(target.value, node, value)
    elif isinstance(target, cst.Tuple | cst.List):
        for element in target.elements:
            yield from _bind(element.value, node)


def _import_binding(alias: cst.ImportAlias, tree: SyntaxTree) -> Binding:
    written = dotted_name(alias.name) or ""
    renamed = dotted_name(alias.asname.name) if alias.asname else None
    if isinstance(statement := tree.parent(alias), cst.ImportFrom):
        module = imported_module(statement)
        return Binding(renamed or written, alias, imported=f"{module}{'.' if statement.module else ''}{written}")
    package = written.partition(".")[0]
    return Binding(renamed or package, alias, imported=written if renamed else package)


def imported_module(statement: cst.ImportFrom) -> str:
    """What follows `from`, with its leading dots."""
    return "." * len(statement.relative) + (dotted_name(statement.module) or "")
