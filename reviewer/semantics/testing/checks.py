"""The checks in a test that cannot fail."""

from collections.abc import Iterator
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import LOOPS
from reviewer.semantics.flow.names import is_target, last_name, spelt, values_of
from reviewer.semantics.libraries.testing import ASSERTING, MOCK_ASSERTIONS, ONLY_REPORT
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements

_CATCH_ASSERTIONS = {"AssertionError", "Exception", "BaseException"}
# A mock has these two itself.
_MISNAMED = {name.removeprefix("assert_") for name in MOCK_ASSERTIONS} - {"called", "awaited"}


class IdleCheck(Struct, frozen=True):
    """`name` is the mock's attribute or the test, and `line` that of what swallows the failure or is replaced."""

    kind: Literal["misnamed", "uncalled", "swallowed", "replaced"]
    place: Location
    name: str = ""
    line: int = 0


def _idle_checks(file: PythonFile) -> list[IdleCheck]:
    return [*_on_mocks(file), *_swallowed(file), *_replaced(file)]


def _on_mocks(file: PythonFile) -> Iterator[IdleCheck]:
    for node in file.find(cst.Attribute):
        name = node.attr.value
        if name in MOCK_ASSERTIONS and isinstance(file.parent(node), cst.Expr):
            yield IdleCheck("uncalled", file.locate(node), name)
        elif name in _MISNAMED and _is_only_read(name, file):
            whole = outer if isinstance(outer := file.parent(node), cst.Call) and outer.func is node else node
            if isinstance(file.parent(whole), cst.Assert | cst.Expr):
                yield IdleCheck("misnamed", file.locate(node), name)


def _is_only_read(attribute: str, file: PythonFile) -> bool:
    """A stand-in of the file's own may well have an attribute of that name."""
    owners = map(file.parent, spelt(attribute, file.module, file))
    return all(isinstance(owner, cst.Attribute) and not is_target(owner, file) for owner in owners)


def _swallowed(file: PythonFile) -> Iterator[IdleCheck]:
    blocks: list[cst.Try | cst.With] = file.find((cst.Try, cst.With))
    for block in blocks:
        test = file.scopes.scope_of(block)
        if not (isinstance(test, cst.FunctionDef) and test.name.value.startswith("test")):
            continue
        catcher = _handler(block, file) if isinstance(block, cst.Try) else _suppression(block, file)
        candidates: list[cst.Assert | cst.Call] = file.find((cst.Assert, cst.Call), block.body) if catcher else []
        check = next((one for one in candidates if _asserts(one, file) and file.scopes.scope_of(one) is test), None)
        if catcher and check and not _is_retried(block, file):
            yield IdleCheck("swallowed", file.locate(check), line=file.line(catcher))


def _replaced(file: PythonFile) -> Iterator[IdleCheck]:
    """Each test that takes the name of a different one in its block, before anything has read that one."""
    blocks: list[cst.Module | cst.BaseSuite] = [file.module, *(one.body for one in file.find(cst.ClassDef))]
    for block in blocks:
        latest: dict[str, cst.FunctionDef | cst.ClassDef] = {}
        for test in statements(block):
            if isinstance(test, cst.FunctionDef | cst.ClassDef) and test.name.value.startswith(("test", "Test")):
                name = test.name.value
                if (earlier := latest.get(name)) and _is_lost(earlier, test, file):
                    yield IdleCheck("replaced", file.locate(test.name), name, file.line(earlier.name))
                latest[name] = test


def _is_lost(earlier: cst.FunctionDef | cst.ClassDef, later: cst.FunctionDef | cst.ClassDef, file: PythonFile) -> bool:
    if any(last_name(one.decorator) == "overload" for one in earlier.decorators):
        return False
    between = range(file.numbers(earlier).stop, file.order(later.body))
    mentions = (one for one in spelt(later.name.value, file.module, file) if one is not later.name)
    is_read = any(file.order(one) in between for one in mentions)
    old, new = ([file.tokens(part) for part in (*one.decorators, one)] for one in (earlier, later))
    return not is_read and old != new


def _handler(block: cst.Try, file: PythonFile) -> cst.CSTNode | None:
    """The handler that gets a failed assertion, if it does no more than tell of it."""
    catching = (one for one in block.handlers if not one.type or _CATCH_ASSERTIONS.intersection(file.tokens(one.type)))
    if (handler := next(catching, None)) is None or _fails_otherwise(block, file):
        return None
    is_plain = all(isinstance(one, cst.Pass | cst.Expr | cst.Continue) for one in statements(handler.body))
    return handler if is_plain and all(_only_reports(one, file) for one in file.find(cst.Call, handler)) else None


def _fails_otherwise(block: cst.Try, file: PythonFile) -> bool:
    """Whether the block notes that it got to its end, or expects the assertion to fail."""
    ends = (cst.Return, cst.Break, cst.Raise)
    is_expected = any(file.name_of(call.func) == "pytest.fail" for call in file.find(cst.Call, block.body))
    last = statements(block.body)[-1]
    return (
        bool(block.orelse or file.find(ends, block.body)) or is_expected or isinstance(last, cst.Assign | cst.AugAssign)
    )


def _suppression(block: cst.With, file: PythonFile) -> cst.CSTNode | None:
    calls = (one.item for one in block.items if isinstance(one.item, cst.Call))
    suppressing = (call for call in calls if file.name_of(call.func) == "contextlib.suppress")
    return next((call for call in suppressing if _CATCH_ASSERTIONS.intersection(file.tokens(call))), None)


def _is_retried(block: cst.CSTNode, file: PythonFile) -> bool:
    loop = file.enclosing(block, LOOPS)
    return bool(loop and file.find((cst.Break, cst.Return), loop))


def _asserts(node: cst.Assert | cst.Call, file: PythonFile) -> bool:
    if isinstance(node, cst.Assert):
        return True
    route = file.name_of(node.func) or dotted_name(node.func) or ""
    return route.startswith((*ASSERTING, "self.assert")) or last_name(node.func) in MOCK_ASSERTIONS


def _only_reports(call: cst.Call, file: PythonFile) -> bool:
    owner = call.func.value if isinstance(call.func, cst.Attribute) else call.func
    makers = [one.func for one in values_of(owner, file) if isinstance(one, cst.Call)]
    return any((file.name_of(one) or "").startswith(ONLY_REPORT) for one in (call.func, *makers))


IDLE_CHECKS: Fact[list[IdleCheck]] = Fact(_idle_checks, list[IdleCheck])
