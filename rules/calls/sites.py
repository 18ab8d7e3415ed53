"""The calls in a file whose callee an outline may know, with what each passes."""

from collections import Counter
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer import Fact, PythonFile, dotted_name
from reviewer.semantics.flow.names import attribute_writes, last_name, reads

from .references import Reference, reference_to

Use = Literal["unused", "tested", "used"]

# No tree under review defines these, and they make up most calls.
_LIBRARIES = ("torch", "os", "numpy", "logging", "pytest", "unittest", "math", "re", "json", "time", "pathlib", "sys")
_DECIDING = {cst.If, cst.IfExp, cst.Comparison, cst.BooleanOperation, cst.UnaryOperation, cst.Assert}


class Argument(Struct, frozen=True, array_like=True):
    """`name` is what the value is called, if anything, and `literal` its code if it is a constant."""

    keyword: str
    name: str
    literal: str


class Call(Struct, frozen=True, array_like=True):
    """`number` is the call's place among all of the file's. `arguments` has no positional one after a `*`."""

    number: int
    callee: Reference
    arguments: tuple[Argument, ...]
    unpacks: bool

    @property
    def positional(self) -> list[Argument]:
        """The arguments without a keyword."""
        return [argument for argument in self.arguments if not argument.keyword]


class Caller(Struct, frozen=True, array_like=True):
    """A function, or with no name the module, with the calls in it and what it does with each parameter.

    An option that its class stores and never reads counts as an unused parameter named `self.option`.
    """

    name: str
    parameters: dict[str, Use]
    calls: list[Call]


def callers_in(file: PythonFile) -> list[Caller]:
    """Extract a file's calls, by the function that makes them."""
    callers: dict[cst.FunctionDef | None, Caller] = {}
    for number, (call, callee) in enumerate(file.shared(callees).items()):
        if callee and (may_be_ours(callee) or callee.dotted.startswith("torch.distributed.")):
            function = file.enclosing(call, cst.FunctionDef)
            if function not in callers:
                callers[function] = _caller(function, file)
            callers[function].calls.append(Call(number, callee, _arguments(call), any(arg.star for arg in call.args)))
    return list(callers.values())


def callees(file: PythonFile) -> dict[cst.Call, Reference | None]:
    """The route to what each call runs, in source order. Get them with `file.shared(callees)`."""
    return {call: reference_to(call.func, file) for call in file.find(cst.Call)}


def may_be_ours(callee: Reference) -> bool:
    """Whether a callee is not plainly a library's."""
    return callee.root.partition(".")[0] not in _LIBRARIES


def _caller(function: cst.FunctionDef | None, file: PythonFile) -> Caller:
    if function is None:
        return Caller("", {}, [])
    params = (*function.params.posonly_params, *function.params.params, *function.params.kwonly_params)
    names = [param.name.value for param in params if param.name.value not in ("self", "cls")]
    uses = {name: _use(name, function, file) for name in names}
    owner = file.enclosing(function, cst.ClassDef)
    uses.update((name, "unused") for around, name in file.shared(_stored_and_never_read) if around is owner)
    return Caller(file.symbol(function), uses, [])


def _stored_and_never_read(file: PythonFile) -> list[tuple[cst.ClassDef, str]]:
    """Each `self.x = x` that is all that a class does with an option."""
    mentions = Counter(node.attr.value for node in file.find(cst.Attribute))
    found = []
    for (owner, name), (first, *_) in file.shared(attribute_writes).items():
        option = name.removeprefix("self.")
        if owner and mentions[option] == 1 and dotted_name(getattr(first, "value", None)) == option:
            constructor = file.enclosing(first, cst.FunctionDef)
            if constructor and constructor.name.value == "__init__" and len(reads(option, constructor, file)) == 1:
                found.append((owner, name))
    return found


def _use(name: str, function: cst.FunctionDef, file: PythonFile) -> Use:
    places = reads(name, function.body, file)
    if not places:
        return "unused"
    return "tested" if any(type(file.parent(place)) in _DECIDING for place in places) else "used"


def _arguments(call: cst.Call) -> tuple[Argument, ...]:
    found, unpacked = [], False
    for arg in call.args:
        unpacked = unpacked or bool(arg.star)
        if arg.keyword or not unpacked:
            literal = _literal(arg.value)
            found.append(
                Argument(arg.keyword.value if arg.keyword else "", "" if literal else last_name(arg.value), literal)
            )
    return tuple(found)


def _literal(node: cst.BaseExpression) -> str:
    if type(node) is cst.Name:
        return node.value if node.value in ("True", "False", "None") else ""
    return node.value[:40] if isinstance(node, cst.Integer | cst.Float | cst.SimpleString) else ""


CALLERS: Fact[list[Caller]] = Fact(callers_in, list[Caller])
