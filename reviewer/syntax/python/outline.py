"""What a Python file defines and imports, small enough to cache and to read for many files."""

from functools import cached_property
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import docstring_node, dotted_name
from reviewer.syntax.python.scopes import imported_module

ParameterKind = Literal["positional-only", "ordinary", "*", "keyword-only", "**"]


class Parameter(Struct, frozen=True, array_like=True, gc=False):
    """One parameter of a function. `default` and `annotation` are code."""

    name: str
    kind: ParameterKind
    default: str | None
    annotation: str | None


class Definition(Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False):
    """A function, a class, or a variable of a module or class, under its dotted name in the file.

    An attribute that a method sets on `self` is an "attribute" of the class. Decorators and bases are
    resolved names. `annotation` is a function's return type or a variable's type, and `value` the start
    of a variable's code.
    """

    name: str
    kind: Literal["function", "class", "variable", "attribute"]
    line: int
    end_line: int
    parameters: tuple[Parameter, ...] = ()
    decorators: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    annotation: str | None = None
    value: str | None = None
    documented: bool = False

    @property
    def is_overload(self) -> bool:
        """Whether a function only declares one way to call a later one."""
        return any(name in ("typing.overload", "typing_extensions.overload") for name in self.decorators)

    @property
    def is_accessor(self) -> bool:
        """Whether a function is a property's setter or deleter."""
        return any(name.endswith((".setter", ".deleter")) for name in self.decorators)


class Comment(Struct, frozen=True):
    """A comment's text and line, and whether it has the line to itself."""

    line: int
    text: str
    alone: bool


class Outline(Struct, frozen=True, dict=True):
    """`imports` maps a module-level name to the full name it imports, with leading dots if relative.

    `comments_to_us` are those that name `reviewer:`, and `unread` says which part of a notebook did not parse.
    """

    definitions: tuple[Definition, ...]
    imports: dict[str, str]
    star_imports: tuple[str, ...]
    comments_to_us: tuple[Comment, ...]
    unread: str

    def get(self, name: str) -> Definition | None:
        """The definition with this dotted name: the last function or class, or else the first variable."""
        return self._by_name.get(name)

    @cached_property
    def _by_name(self) -> dict[str, Definition]:
        blocks = (one for one in self.definitions if one.kind in ("function", "class"))
        return {one.name: one for one in (*reversed(self.definitions), *blocks)}

    def around(self, line: int) -> list[Definition]:
        """The classes and functions that hold a line, outermost first."""
        return [
            definition
            for definition in self.definitions
            if definition.kind in ("function", "class") and definition.line <= line <= definition.end_line
        ]


_LONGEST_VALUE = 120


def outline_of(file: PythonFile) -> Outline:
    """Extract a file's outline."""
    definitions = [_function(node, file) for node in file.find(cst.FunctionDef)]
    for node in file.find(cst.ClassDef):
        definitions += [_class(node, file), *_variables(node, file), *_attributes(node, file)]
    definitions += _variables(file.module, file)
    return Outline(
        tuple(sorted(definitions, key=lambda definition: definition.line)),
        {
            name: binding.imported
            for name, bindings in file.scopes.bound_in(file.module).items()
            for binding in reversed(bindings)
            if binding.imported
        },
        tuple(imported_module(node) for node in file.find(cst.ImportFrom) if isinstance(node.names, cst.ImportStar)),
        tuple(_comment(node, file) for node in file.find(cst.Comment) if "reviewer:" in node.value),
        file.unread,
    )


def _comment(node: cst.Comment, file: PythonFile) -> Comment:
    start = file.span(node)[0]
    return Comment(file.line(node), node.value, not file.text[file.text.rfind("\n", 0, start) + 1 : start].strip())


def parameters_of(function: cst.FunctionDef | cst.Lambda, file: PythonFile) -> tuple[Parameter, ...]:
    """A function's parameters in order."""
    params = function.params
    by_kind: dict[ParameterKind, list[object]] = {
        "positional-only": [*params.posonly_params],
        "ordinary": [*params.params],
        "*": [params.star_arg],
        "keyword-only": [*params.kwonly_params],
        "**": [params.star_kwarg],
    }
    return tuple(
        Parameter(param.name.value, kind, _code(param.default, file), _annotation(param.annotation, file))
        for kind, of_kind in by_kind.items()
        for param in of_kind
        if isinstance(param, cst.Param)
    )


def _function(node: cst.FunctionDef, file: PythonFile) -> Definition:
    return Definition(
        file.symbol(node),
        "function",
        file.line(node),
        file.end_line(node),
        parameters=parameters_of(node, file),
        decorators=tuple(_name(decorator.decorator, file) for decorator in node.decorators),
        annotation=_annotation(node.returns, file),
        documented=docstring_node(node) is not None,
    )


def _class(node: cst.ClassDef, file: PythonFile) -> Definition:
    return Definition(
        file.symbol(node),
        "class",
        file.line(node),
        file.end_line(node),
        decorators=tuple(_name(decorator.decorator, file) for decorator in node.decorators),
        bases=tuple(_name(base.value, file) for base in node.bases),
        documented=docstring_node(node) is not None,
    )


def _variables(scope: cst.ClassDef | cst.Module, file: PythonFile) -> list[Definition]:
    prefix = f"{file.symbol(scope)}." if isinstance(scope, cst.ClassDef) else ""
    return [
        _variable(prefix + name, "variable", bindings[0].node, bindings[0].value, file)
        for name, bindings in file.scopes.bound_in(scope).items()
        if not isinstance(bindings[0].node, cst.FunctionDef | cst.ClassDef | cst.ImportAlias)
    ]


def _attributes(owner: cst.ClassDef, file: PythonFile) -> list[Definition]:
    found: dict[str, Definition] = {}
    assignments: list[cst.CSTNode] = file.find((cst.AssignTarget, cst.AnnAssign), owner)
    for node in assignments:
        assert isinstance(node, cst.AssignTarget | cst.AnnAssign)
        targets = [item.value for item in node.target.elements] if isinstance(node.target, cst.Tuple) else [node.target]
        for target in targets:
            receiver, _, name = (dotted_name(target) or "").rpartition(".")
            if receiver == "self" and name not in found and file.enclosing(node, cst.ClassDef) is owner:
                statement = node if isinstance(node, cst.AnnAssign) else file.enclosing(node, cst.Assign)
                value = statement.value if statement and len(targets) == 1 else None
                found[name] = _variable(f"{file.symbol(owner)}.{name}", "attribute", statement or node, value, file)
    return list(found.values())


def _variable(
    name: str,
    kind: Literal["variable", "attribute"],
    node: cst.CSTNode,
    value: cst.BaseExpression | None,
    file: PythonFile,
) -> Definition:
    annotation = _annotation(node.annotation, file) if isinstance(node, cst.AnnAssign) else None
    code = file.code(value)[:_LONGEST_VALUE] if value else None
    return Definition(name, kind, file.line(node), file.end_line(node), annotation=annotation, value=code)


def _name(node: cst.BaseExpression, file: PythonFile) -> str:
    while isinstance(node, cst.Call | cst.Subscript):
        node = node.func if isinstance(node, cst.Call) else node.value
    return file.name_of(node) or file.code(node)


def _code(node: cst.CSTNode | None, file: PythonFile) -> str | None:
    return file.code(node) if node else None


def _annotation(node: cst.Annotation | None, file: PythonFile) -> str | None:
    return file.code(node.annotation) if node else None
