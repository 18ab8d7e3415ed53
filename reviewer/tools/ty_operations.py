"""The operation that one of ty's diagnostics about types points at, and the values that it is done to."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from reviewer.semantics.flow.names import is_target
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.flow.uses import call_given
from reviewer.semantics.libraries.standard import CHECK_THEIR_ARGUMENTS, JOINING_OPERATORS, TAKE_AN_OPEN_FILE
from reviewer.syntax.python.file import PythonFile
from reviewer.tools.ty_runs import Code, Diagnostic

Kind = Literal["call", "subscript", "store", "environment", "loop", "with", "attribute", "operator", "argument", "file"]

_DEEPEST = 8
_OPERATORS = (cst.BinaryOperation, cst.UnaryOperation, cst.Comparison, cst.AugAssign)


class Operation(NamedTuple):
    """`node` is all that ty underlines. `name` is the operator, the attribute, or the function that is called."""

    kind: Kind
    node: cst.CSTNode
    operands: list[cst.BaseExpression]
    name: str = ""


def operation_at(diagnostic: Diagnostic, offset: int, file: PythonFile) -> Operation | None:
    """None if it is of no known kind, or if several start at that character and ty's marks do not tell which."""
    around = (one for one in file.find(_NODES[diagnostic.code]) if file.span(one)[0] <= offset < file.span(one)[1])
    found = [one for node in around for one in _operations(diagnostic, node, file) if file.span(one.node)[0] == offset]
    if len(found) > 1:
        found = [one for one in found if file.span(one.node)[1] - offset == diagnostic.width]
    if len(found) != 1 or file.enclosing(found[0].node, cst.Annotation):
        return None
    return None if any(_has_outgrown_its_annotation(one, file) for one in found[0].operands) else found[0]


def _has_outgrown_its_annotation(value: cst.CSTNode | None, file: PythonFile, depth: int = 0) -> bool:
    """ty goes by a variable's annotation even after it is given a value of another type."""
    match value:
        case cst.Name():
            declared = {one.node for one in file.scopes.lookup(value.value, value) if _is_annotated(one.node)}
            seen = reaching(value, file)
            if depth > _DEEPEST or (declared and any(one.node not in declared for one in seen)):
                return True
            parts = [one.value for one in seen if len(seen) == 1]
        case cst.BinaryOperation():
            parts = [value.left, value.right]
        case cst.UnaryOperation(expression=inner) | cst.Attribute(value=inner) | cst.Call(func=inner):
            parts = [inner]
        case _:
            parts = []
    return any(_has_outgrown_its_annotation(one, file, depth + 1) for one in parts)


def _is_annotated(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.AnnAssign | cst.Param) and node.annotation is not None


def _operations(diagnostic: Diagnostic, node: cst.CSTNode, file: PythonFile) -> Iterator[Operation]:
    match node:
        case cst.Call():
            yield Operation("call", node, [node.func])
        case cst.Subscript() if diagnostic.code == Code.NOT_SUBSCRIPTABLE:
            yield Operation("subscript", node, [node.value])
        case cst.Subscript() if is_target(node, file):
            yield from _stores(diagnostic, node, file)
        case cst.For(iter=value) | cst.CompFor(iter=value) | cst.StarredElement(value=value):
            yield Operation("loop", value, [value])
        case cst.WithItem(item=value):
            yield Operation("with", value, [value])
        case cst.Attribute() if node.attr.value == diagnostic.names[-1]:
            yield Operation("attribute", node, [node.value], node.attr.value)
        case cst.Arg(star="") if call := call_given(node.value, file):
            name, position = file.name_of(call.func) or "", call.args.index(node)
            if TAKE_AN_OPEN_FILE.get(name) == position and not node.keyword:
                yield Operation("file", node, [node.value], name)
            elif name in CHECK_THEIR_ARGUMENTS and position == 0 and not node.keyword:
                yield Operation("argument", node, [node.value], name)
        case (
            cst.BinaryOperation(left=left, right=right)
            | cst.AugAssign(target=left, value=right)
            | cst.Comparison(left=left, comparisons=[cst.ComparisonTarget(comparator=right)])
        ) if not _is_only_about_items(diagnostic):
            yield Operation("operator", node, [left, right], diagnostic.names[0])
        case cst.UnaryOperation():
            yield Operation("operator", node, [node.expression], diagnostic.names[0])


def _is_only_about_items(diagnostic: Diagnostic) -> bool:
    """ty also objects to adding items of a new type to a container, which works."""
    kinds, operator = set(diagnostic.types), diagnostic.names[0].removesuffix("=")
    return len(kinds) == 1 and operator in JOINING_OPERATORS.get(kinds.pop(), ())


def _stores(diagnostic: Diagnostic, target: cst.Subscript, file: PythonFile) -> Iterator[Operation]:
    """In `os.environ` a string fails only for its key."""
    owner = file.parent(target)
    statement = file.parent(owner) if isinstance(owner, cst.AssignTarget) else None
    if file.name_of(target.value) == "os.environ":
        if isinstance(statement, cst.Assign) and diagnostic.types != ("str",):
            yield Operation("environment", target, [statement.value])
    elif diagnostic.message.startswith("Cannot assign"):
        yield Operation("store", target, [target.value])


_NODES: dict[Code, tuple[type[cst.CSTNode], ...]] = {
    Code.NOT_CALLABLE: (cst.Call,),
    Code.NOT_SUBSCRIPTABLE: (cst.Subscript,),
    Code.WRONG_ASSIGNMENT: (cst.Subscript,),
    Code.NOT_ITERABLE: (cst.For, cst.CompFor, cst.StarredElement),
    Code.NO_CONTEXT_MANAGER: (cst.WithItem,),
    Code.NO_ATTRIBUTE: (cst.Attribute,),
    Code.WRONG_ARGUMENT: (cst.Arg,),
    Code.WRONG_OPERANDS: _OPERATORS,
}
OPERATION_CODES = tuple(_NODES)
