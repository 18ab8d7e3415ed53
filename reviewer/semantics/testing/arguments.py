"""Within one file: the fixtures that tests ask for, and the names that may be fixtures."""

from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.calls.library_calls import plain_value
from reviewer.semantics.flow.names import last_name, reads
from reviewer.semantics.libraries.testing import MOCK_MODULES, PASS_A_MOCK
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import keyword_argument, string_value

ANY = "*"
"""Stands among names for those that cannot be read."""


class Need(Struct, frozen=True):
    """A parameter that only a fixture can fill, unless one of its test's `decorators` does."""

    place: Location
    decorators: list[Term]


class PytestFile(Struct, frozen=True):
    """`plain` are the module's undecorated functions.

    `fixtures` are those that it defines, with what it parametrises other than by a decorator. `bound` are its other
    names that may hold one. It `takes_others` by a star import or `pytest_plugins`.
    """

    needs: list[Need]
    fixtures: dict[str, int]
    bound: frozenset[str]
    plain: list[Location]
    takes_others: bool


def _read(file: PythonFile) -> PytestFile:
    functions, own = file.find(cst.FunctionDef), file.scopes.bound_in(file.module)
    plain = [one for one in functions if not one.decorators and file.scopes.scope_of(one) is file.module]
    scopes = [file.module, *file.find(cst.ClassDef)]
    bindings = (one for scope in scopes for named in file.scopes.bound_in(scope).values() for one in named)
    return PytestFile(
        [need for function in functions for need in _needs(function, file)],
        dict(_fixtures(file)),
        frozenset(one.name for one in bindings if not isinstance(one.node, cst.FunctionDef) or one.node.decorators),
        [file.locate(one.name) for one in plain],
        "pytest_plugins" in own or bool(file.find(cst.ImportStar)),
    )


def _fixtures(file: PythonFile) -> Iterator[tuple[str, int]]:
    for function in file.find(cst.FunctionDef):
        if any(_route(one.decorator, file).endswith("fixture") for one in function.decorators):
            yield function.name.value, file.line(function)
    for call in file.find(cst.Call):
        if _route(call, file).endswith("fixture") and (name := keyword_argument(call, "name")):
            yield string_value(name.value) or ANY, file.line(call)
        elif last_name(call.func) == "parametrize" and not isinstance(file.parent(call), cst.Decorator):
            yield from ((one, file.line(call)) for one in _parametrised(call, file))


def _needs(function: cst.FunctionDef, file: PythonFile) -> list[Need]:
    if not function.name.value.startswith("test") or (owners := _collected_in(function, file)) is None:
        return []
    decorated: list[cst.FunctionDef | cst.ClassDef] = [function, *owners]
    decorators = [one.decorator for owner in decorated for one in owner.decorators]
    given, passed, others = set[str](), len(owners[:1]), []
    for decorator in decorators:
        route = _route(decorator, file)
        if route == "pytest.mark.parametrize" and isinstance(decorator, cst.Call):
            given.update(_parametrised(decorator, file))
        elif (mocks := _mocks_passed(route, decorator)) is not None:
            passed += mocks
        elif route in ("pytest.mark.skip", "pytest.mark.xfail"):
            return []
        elif not route.startswith("pytest.mark."):
            others.append(term_of(decorator, file))
    parameters = [*function.params.params[passed:], *function.params.kwonly_params]
    wanted = (one.name for one in parameters if one.default is None and given.isdisjoint((one.name.value, ANY)))
    return [Need(file.locate(name), others) for name in wanted]


def _collected_in(function: cst.FunctionDef, file: PythonFile) -> list[cst.ClassDef] | None:
    """The classes around a test. None if it may not run as it stands: it is called, inherits or is inherited."""
    owners: list[cst.ClassDef] = []
    scope = file.scopes.scope_of(function)
    while isinstance(scope, cst.ClassDef):
        members = file.scopes.bound_in(scope)
        if scope.bases or not scope.name.value.startswith("Test") or "__init__" in members or "__test__" in members:
            return None
        owners.append(scope)
        scope = file.scopes.scope_of(scope)
    names = (function.name, *(owner.name for owner in owners))
    is_used = any(reads(name.value, file.module, file) for name in names)
    is_off = "__test__" in file.scopes.bound_in(file.module)
    return owners if scope is file.module and not is_used and not is_off else None


def _parametrised(call: cst.Call, file: PythonFile) -> list[str]:
    argument = keyword_argument(call, "argnames") or next(iter(call.args), None)
    names = plain_value(argument.value, file) if argument else None
    written = [one.value for one in names.elements] if isinstance(names, cst.List | cst.Tuple) else [names]
    return [name.strip() for one in written for name in (string_value(one) or ANY).split(",")]


def _mocks_passed(route: str, decorator: cst.BaseExpression) -> int | None:
    patcher = next((route.removeprefix(f"{one}.") for one in MOCK_MODULES if route.startswith(f"{one}.")), "")
    if patcher not in PASS_A_MOCK or not isinstance(decorator, cst.Call):
        return 0 if patcher == "patch.dict" else None
    positional = [one for one in decorator.args if not one.keyword]
    return int(len(positional) <= PASS_A_MOCK[patcher] and not keyword_argument(decorator, "new"))


def _route(node: cst.BaseExpression, file: PythonFile) -> str:
    return file.name_of(node.func if isinstance(node, cst.Call) else node) or ""


PYTEST_FILE: Fact[PytestFile] = Fact(_read, PytestFile)
