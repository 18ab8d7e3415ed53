"""What a loop walks, which of its items it works on, and what changes from pass to pass."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.flow.branches import LOOPS, parts_of
from reviewer.semantics.flow.graph import Condition
from reviewer.semantics.flow.names import last_name, spelling, variables_in
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.libraries.control import BUILD_ANY_ITEMS, COUNT_PASSES, KEEP_THE_ITEMS
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements

_OPPOSITES = {">=": "<", ">": "<=", "!=": "==", "isnot": "is", "notin": "in"}
_MOST_WRAPPERS = 8


class ItemTest(NamedTuple):
    """A test that an item must pass, with the loop's own variables numbered so that loops can be compared."""

    test: str
    holds: bool


def walked_by(loop: cst.For, file: PythonFile) -> cst.BaseExpression:
    """Where a loop's items come from, behind wrappers such as `enumerate` and variables that hold a call's result."""
    source = loop.iter
    for _ in range(_MOST_WRAPPERS):
        values = [one.value for one in reaching(source, file)] if isinstance(source, cst.Name) else []
        if len(values) == 1 and isinstance(values[0], cst.Call):
            source = values[0]
        elif isinstance(source, cst.Call) and source.args and file.name_of(source.func) in KEEP_THE_ITEMS:
            source = source.args[0].value
        else:
            break
    return source


def source_name(loop: cst.For, file: PythonFile) -> str | None:
    """A name that loops over the same things share: that of a variable or attribute, or of the function called."""
    source = walked_by(loop, file)
    if not isinstance(source, cst.Call):
        return dotted_name(source)
    name = dotted_name(source.func)
    is_general = file.name_of(source.func) in BUILD_ANY_ITEMS or last_name(source.func) == "get"
    return f"{name}()" if name and not is_general else None


def counts_passes(loop: cst.For, file: PythonFile) -> bool:
    """Whether a loop runs over a `range` or the like."""
    source = walked_by(loop, file)
    return isinstance(source, cst.Call) and file.name_of(source.func) in COUNT_PASSES


def bound_within(node: cst.CSTNode, file: PythonFile) -> set[str]:
    """The variables that a statement assigns."""
    bound = file.scopes.bound_in(file.scopes.scope_of(node))
    return {name for name, bindings in bound.items() if any(file.contains(node, one.node) for one in bindings)}


def varies_in(test: cst.BaseExpression, loop: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a test reads a variable that a loop assigns."""
    return not variables_in(test, file).isdisjoint(bound_within(loop, file))


def picks_the_first_pass(test: cst.BaseExpression, loop: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a test sets a counter against 0, 1 or the loop's start, or reads a flag that only constants set."""
    source = walked_by(loop, file) if isinstance(loop, cst.For) else None
    starts = {"0", "1", *(spelling(one.value, file) for one in (source.args if isinstance(source, cst.Call) else ()))}
    for part in (part for holds in (True, False) for part in parts_of(Condition(test, holds, test), file)):
        match part.test:
            case cst.Comparison(left=cst.BinaryOperation(operator=cst.Modulo())):
                pass
            case cst.Comparison(comparisons=[cst.ComparisonTarget(comparator=other)]):
                if spelling(other, file) in starts or spelling(other, file) == "locals()":
                    return True
            case cst.Name(value=name) if bindings := file.scopes.lookup(name, test):
                is_set_before = not file.contains(loop, bindings[0].node)
                if is_set_before and all(dotted_name(one.value) in ("True", "False") for one in bindings):
                    return True
    return False


def own_variables(loop: cst.For, file: PythonFile) -> dict[str, str]:
    """Numbered from the right, so that `enumerate` does not move the item."""
    return {name.value: f"${number}" for number, name in enumerate(file.find(cst.Name, loop.target)[::-1])}


def skips_the_item(branch: cst.If) -> bool:
    """Whether a branch ends in `continue`."""
    return isinstance(statements(branch.body)[-1], cst.Continue)


def item_tests(loop: cst.For, file: PythonFile) -> Iterator[tuple[ItemTest, cst.If]]:
    """The tests that a loop makes of its items, each the way round in which the item is worked on."""
    own = own_variables(loop, file)
    for branch in file.find(cst.If, loop):
        if file.enclosing(branch, LOOPS) is loop:
            for part in parts_of(Condition(branch.test, not skips_the_item(branch), branch), file):
                if variables_in(part.test, file) & own.keys():
                    yield _numbered(part, own, file), branch


def _numbered(condition: Condition, own: dict[str, str], file: PythonFile) -> ItemTest:
    def numbered(node: cst.CSTNode) -> str:
        return "".join(own.get(token, token) for token in file.tokens(node))

    match condition.test:
        case cst.Comparison(left=left, comparisons=[only]):
            operator = spelling(only.operator, file)
            test = f"{numbered(left)} {_OPPOSITES.get(operator, operator)} {numbered(only.comparator)}"
            return ItemTest(test, condition.holds != (operator in _OPPOSITES))
    return ItemTest(numbered(condition.test), condition.holds)
