"""The functions that a test puts in a method's or function's place, and the calls that they cannot take."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.calls.binding import RECEIVER, Arguments, Misfit, arguments_of, bind
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.flow.names import last_name
from reviewer.semantics.libraries.patching import GIVE_THE_STAND_IN, PATCH_AN_ATTRIBUTE, PATCH_BY_PATH
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Class, Instance, Module, Value, Written, present
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import keyword_argument, statements, string_value
from reviewer.syntax.python.outline import Parameter, parameters_of

_MOST_HOPS = 3


class StandIn(Struct, frozen=True, array_like=True):
    """`owner.name` is replaced, at `line` of the function `test`, by the function at `location`.

    One that is `behind_a_mock` is never given the receiver.
    """

    owner: Term
    name: str
    parameters: tuple[Parameter, ...]
    location: Location
    test: str
    line: int
    behind_a_mock: bool = False


class Refused(NamedTuple):
    """A call in the file at `path` that a stand-in cannot take."""

    path: str
    site: CallSite
    misfit: Misfit


def stand_ins_in(file: PythonFile) -> list[StandIn]:
    """Those that are assigned to an attribute, or given to `patch`, `patch.object` or `setattr`."""
    found = []
    for statement in file.find(cst.Assign):
        if isinstance(target := statement.targets[0].target, cst.Attribute):
            found.append(_stand_in(term_of(target.value, file), target.attr.value, statement.value, False, file))
    for call in file.find(cst.Call):
        given = [one.value for one in call.args if not one.keyword]
        patcher, path = last_name(call.func), string_value(given[0]) if given else None
        if patcher in PATCH_BY_PATH and path and "." in path:
            owner, name, rest = Term("import", path.rpartition(".")[0]), path.rpartition(".")[2], given[1:]
        elif patcher in PATCH_AN_ATTRIBUTE and len(given) > 1:
            owner, name, rest = term_of(given[0], file), string_value(given[1]) or "", given[2:]
        else:
            continue
        found += [_stand_in(owner, name, one, False, file) for one in rest[:1]]
        for keyword, is_mocked in GIVE_THE_STAND_IN.items():
            if (argument := keyword_argument(call, keyword)) and not keyword_argument(call, "autospec"):
                found.append(_stand_in(owner, name, argument.value, is_mocked, file))
    return list(filter(None, found))


STAND_INS: Fact[list[StandIn]] = Fact(stand_ins_in, list[StandIn])


def _stand_in(owner: Term, name: str, value: cst.CSTNode, is_mocked: bool, file: PythonFile) -> StandIn | None:
    bindings = file.scopes.lookup(value.value, value) if isinstance(value, cst.Name) else []
    function = (bindings[0].value or bindings[0].node) if len(bindings) == 1 else value
    if not isinstance(function, cst.Lambda | cst.FunctionDef) or not name:
        return None
    # One that only raises is there to show that it is never called.
    if isinstance(function, cst.FunctionDef) and (
        function.decorators or isinstance(statements(function.body)[-1], cst.Raise)
    ):
        return None
    parameters, place = parameters_of(function, file), file.locate(function)
    place = Location("", place.line, place.line, file.symbol(value), name)
    return StandIn(owner, name, parameters, place, file.symbol(value), file.line(value), is_mocked)


def refused_by(stand_in: StandIn, path: str, program: Program) -> Refused | None:
    """A call that the test leads to, if the stand-in can take none of those."""
    owner = _owner(stand_in, path, program)
    in_the_test = (one for one in program.tree.shared(Calls).sites(path) if _is_within(one.symbol, stand_in.test))
    run = {one.term.parts[0].name for one in in_the_test}
    found = []
    for other, site, arguments in _calls_of(owner, stand_in, program) if owner else ():
        if other != path and _is_led_to(site.symbol, other, run, program):
            found.append(Refused(other, site, bind(stand_in.parameters, arguments).misfit))
    return found[0] if found and all(one.misfit for one in found) else None


def _is_within(symbol: str, outer: str) -> bool:
    return f"{symbol}.".startswith(f"{outer}.")


def _owner(stand_in: StandIn, path: str, program: Program) -> Value | None:
    """An object of unknown class that a helper, or `__new__`, has made from one class is of that class."""
    values = present(program.values(stand_in.owner, path))
    if len(values) == 1 and isinstance(values[0], Class | Instance | Module):
        return values[0]
    made = program.bodies.summary(path).bindings.get(stand_in.owner.text, UNKNOWN)
    given = made.positional if stand_in.owner.kind == "variable" and made.kind == "call" else []
    classes = {one.symbol for term in given for one in program.values(term, path) if isinstance(one, Class)}
    is_a_mock = made.parts and made.parts[0].kind == "import"
    return Instance(classes.pop(), exact=True) if len(classes) == 1 and not is_a_mock else None


def _calls_of(owner: Value, stand_in: StandIn, program: Program) -> Iterator[tuple[str, CallSite, Arguments]]:
    """The calls that a module makes by the name, or that a class's methods make on `self`."""
    sites = program.tree.shared(Calls).sites
    if isinstance(owner, Module):
        meant = program.bodies.summary(owner.path).variables.get(stand_in.name)
        for site in sites(owner.path) if meant else ():
            if site.term.parts[0] == meant:
                yield owner.path, site, arguments_of(Written(site.term, owner.path))
    elif isinstance(owner, Class | Instance):
        first = [RECEIVER] * (isinstance(owner, Class) and not stand_in.behind_a_mock)
        for one in program.classes.order(owner.symbol):
            if isinstance(one, Symbol) and one.definition:
                callee = Term("attribute", stand_in.name, (Term("self", one.definition.name),))
                for site in (site for site in sites(one.path) if site.term.parts[0] == callee):
                    yield one.path, site, (*first, *arguments_of(Written(site.term, one.path)))


def _is_led_to(symbol: str, path: str, run: set[str], program: Program) -> bool:
    """Whether a test that calls these names calls a function, or another in its file that leads to it."""
    sites, names = program.tree.shared(Calls).sites(path), {symbol.removesuffix(".__init__").rpartition(".")[2]}
    for _ in range(_MOST_HOPS):
        callers = (one.symbol for one in sites if one.term.parts[0].name in names)
        names = names | {one.removesuffix(".__init__").rpartition(".")[2] for one in callers}
    return not names.isdisjoint(run)
