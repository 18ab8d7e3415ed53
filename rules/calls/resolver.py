"""References followed to first-party definitions, and calls to the parameters that they fill."""

import re
from typing import NamedTuple

from reviewer import Tree
from reviewer.semantics.modules import Modules, Symbol
from reviewer.semantics.program import Program
from reviewer.syntax.python.outline import Definition, Parameter

from .references import CALL, OF_SEVERAL_TYPES, SUPER, Reference, named_type


class Callee(NamedTuple):
    """The function or record class that a call runs, and the parameters that the caller can fill."""

    path: str
    definition: Definition
    parameters: tuple[Parameter, ...]

    @property
    def name(self) -> str:
        """The name as a reader knows it: a constructor goes by its class."""
        return self.definition.name.removesuffix(".__init__")

    @property
    def positional(self) -> list[Parameter]:
        """The parameters that positional arguments fill, in order."""
        return [one for one in self.parameters if one.kind in ("positional-only", "ordinary")]


class _Value(NamedTuple):
    """A definition. `bound` marks an instance of a class, or a function that was reached through one."""

    symbol: Symbol
    bound: bool = False


def is_property(definition: Definition) -> bool:
    """Whether reading the name runs the function."""
    return any(name.endswith(("property", ".setter")) for name in definition.decorators)


class Resolver:
    """Get one with `tree.shared(Resolver)`. Whatever is not plainly one first-party definition gives None."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._modules = tree.shared(Modules)
        self._classes = tree.shared(Program).classes
        self._values: dict[tuple[Reference, str], _Value | None] = {}
        self._members: dict[tuple[str, str, str], Symbol | None] = {}
        self._callees: dict[tuple[Reference, str], Callee | None] = {}

    def definition(self, reference: Reference, path: str) -> Symbol | None:
        """What a reference made in the file at `path` names."""
        value = self._value(reference, path)
        return value.symbol if value else None

    def callee(self, reference: Reference, path: str) -> Callee | None:
        """What runs when the reference is called: a function, a constructor, or a module's `forward`."""
        if (reference, path) not in self._callees:
            self._callees[reference, path] = self._callee(reference, path)
        return self._callees[reference, path]

    def _callee(self, reference: Reference, path: str) -> Callee | None:
        value = self._evaluated(self._value(reference, path))
        if value is None and reference.steps[-1:] == ("apply",):
            # An autograd function's `apply` runs `forward`, and supplies the context itself.
            forward = self._value(Reference(reference.root, (*reference.steps[:-1], "forward")), path)
            found = _function(forward.symbol, bound=False) if forward else None
            takes_context = found and found.parameters and found.parameters[0].name == "ctx"
            return found._replace(parameters=found.parameters[1:]) if found and takes_context else None
        if value is None or value.symbol.definition is None:
            return None
        if value.symbol.definition.kind != "class":
            return _function(value.symbol, value.bound)
        if not value.bound and (record := self._record(value.symbol)):
            return record
        names = ("__call__", "forward") if value.bound else ("__init__",)
        method = next(filter(None, (self._member(value.symbol, name) for name in names)), None)
        return _function(method, bound=True) if method else None

    def _value(self, reference: Reference, path: str) -> _Value | None:
        if (reference, path) not in self._values:
            self._values[reference, path] = self._follow(reference, path)
        return self._values[reference, path]

    def _follow(self, reference: Reference, path: str) -> _Value | None:
        if not reference.steps:
            symbol = self._modules.resolve(reference.root, path)
            return _Value(symbol) if symbol else None
        owner = self._evaluated(self._value(Reference(reference.root, reference.steps[:-1]), path))
        if owner is None:
            return None
        step, definition = reference.steps[-1], owner.symbol.definition
        if step == SUPER:
            base = self._modules.resolve(definition.bases[0], path) if definition and definition.bases else None
            return _Value(base, bound=True) if base and base != owner.symbol else None
        if step != CALL:
            member = self._member(owner.symbol, step)
            return _Value(member, owner.bound and not _is_class(member)) if member else None
        if _is_class(owner.symbol):
            return None if owner.bound else _Value(owner.symbol, bound=True)
        return self._instance(definition.annotation, owner.symbol.path) if definition else None

    def _member(self, owner: Symbol, name: str) -> Symbol | None:
        key = (owner.path, owner.definition.name if owner.definition else "", name)
        if key not in self._members:
            ours = (one for one in self._classes.order(owner) if isinstance(one, Symbol))
            self._members[key] = next(filter(None, (self._modules.member(one, name) for one in ours)), None)
        return self._members[key]

    def _evaluated(self, value: _Value | None) -> _Value | None:
        """A variable, attribute or property as the instance that it holds; anything else as it is."""
        definition = value.symbol.definition if value else None
        if value is None or definition is None or definition.kind == "class":
            return value
        if definition.kind == "function" and not is_property(definition):
            return value
        return self._instance(definition.annotation or self._implied_type(value.symbol), value.symbol.path)

    def _implied_type(self, variable: Symbol) -> str | None:
        """The type of `self.x = Thing(...)`, or of `self.x = x` where the constructor annotates `x`."""
        assert variable.definition
        if variable.definition.name in self._tree.facts(OF_SEVERAL_TYPES, [variable.path]).get(variable.path, ()):
            return None
        value = variable.definition.value or ""
        if constructed := re.match(r"([\w.]+)\(", value):
            return constructed[1]
        outline = self._tree.outline(variable.path)
        constructor = outline.get(f"{variable.definition.name.rpartition('.')[0]}.__init__") if outline else None
        return (
            next((one.annotation for one in constructor.parameters if one.name == value), None) if constructor else None
        )

    def _instance(self, annotation: str | None, path: str) -> _Value | None:
        symbol: Symbol | None = Symbol(path)
        for part in (named_type(annotation or "") or "?").split("."):
            symbol = self._member(symbol, part) if symbol else None
        return _Value(symbol, bound=True) if symbol and _is_class(symbol) else None

    def _record(self, owner: Symbol) -> Callee | None:
        """A dataclass or named tuple with no fields to inherit, whose own fields are its parameters."""
        definition, outline = owner.definition, self._tree.outline(owner.path)
        if definition is None or outline is None or outline.get(f"{definition.name}.__init__"):
            return None
        is_dataclass = any(name.endswith("dataclass") for name in definition.decorators) and not definition.bases
        if not is_dataclass and definition.bases != ("typing.NamedTuple",):
            return None
        fields = tuple(
            Parameter(field.name.rpartition(".")[2], "ordinary", field.value, field.annotation)
            for field in outline.definitions
            if field.kind == "variable" and field.name.rpartition(".")[0] == definition.name and field.annotation
            if not re.search(r"ClassVar|KW_ONLY|init=False|kw_only", f"{field.annotation} {field.value}")
        )
        return Callee(owner.path, definition, fields)


def _is_class(symbol: Symbol) -> bool:
    return symbol.definition is not None and symbol.definition.kind == "class"


def _function(symbol: Symbol, bound: bool) -> Callee | None:
    definition = symbol.definition
    if definition is None or definition.kind != "function":
        return None
    implicit = "classmethod" in definition.decorators or (bound and "staticmethod" not in definition.decorators)
    return Callee(symbol.path, definition, definition.parameters[implicit:])
