"""What a test can be about: a variable, a chain of attributes, or an entry under a constant key."""

import libcst as cst

from reviewer.semantics.flow.names import is_read, is_read_or_updated, is_target, spelt
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value

Place = tuple[str, ...]
"""A variable's name and the steps from it: `("self", ".cache", "['a']")`."""

_TESTS = (cst.Attribute, cst.Comparison, cst.BooleanOperation, cst.UnaryOperation)


def place_of(node: cst.CSTNode | None) -> Place:
    """The place that an expression names, or nothing if it is computed."""
    steps: list[str] = []
    while (type(node) is cst.Attribute or type(node) is cst.Subscript) and (step := _step(node)):
        steps.append(step)
        node = node.value
    node = node.target if type(node) is cst.NamedExpr else node
    return (node.value, *steps[::-1]) if type(node) is cst.Name else ()


def _step(node: cst.Attribute | cst.Subscript) -> str:
    if isinstance(node, cst.Attribute):
        return f".{node.attr.value}"
    match node.slice:
        case [cst.SubscriptElement(slice=cst.Index(value=cst.Integer(value=number)))]:
            return f"[{number}]"
        case [cst.SubscriptElement(slice=cst.Index(value=key))] if (text := string_value(key)) is not None:
            return f"[{text!r}]"
    return ""


def chain_from(name: cst.Name, file: PythonFile) -> list[cst.BaseExpression]:
    """A name, and each longer place that starts with it where it stands."""
    chain: list[cst.BaseExpression] = [name]
    while type(outer := file.parent(chain[-1])) is cst.Attribute or type(outer) is cst.Subscript:
        if outer.value is not chain[-1] or not _step(outer):
            break
        chain.append(outer)
    return chain


def uses_of(place: Place, within: cst.CSTNode, file: PythonFile) -> list[cst.BaseExpression]:
    """The expressions below a node that read a place, on their own or on the way to a longer one."""
    chains = (chain_from(name, file) for name in spelt(place[0], within, file) if is_read_or_updated(name, file))
    found = (chain[len(place) - 1] for chain in chains if len(chain) >= len(place))
    return [
        one
        for one in found
        if place_of(one) == place and (type(file.parent(one)) is cst.AugAssign or not is_target(one, file))
    ]


def places_in(code: cst.CSTNode, file: PythonFile, depth: int = 2) -> set[Place]:
    """The places that code reads, builtins aside, and those in the tests for which its variables stand."""
    found = set()
    for name in file.find(cst.Name, code):
        if is_read(name, file) and (bindings := file.scopes.lookup(name.value, name)):
            found.add(place_of(chain_from(name, file)[-1]))
            if depth and len(bindings) == 1 and isinstance(value := bindings[0].value, _TESTS):
                found |= places_in(value, file, depth - 1)
    return found


def is_within(place: Place, outer: Place) -> bool:
    """Whether a place is another, or is reached through it."""
    return place[: len(outer)] == outer


def overlap(some: set[Place], others: set[Place]) -> bool:
    """Whether two sets have a place in common, or one that is reached through another."""
    return any(is_within(one, other) or is_within(other, one) for one in some for other in others)
