"""A first-party definition that a call reaches, with its arguments in place."""

from collections.abc import Sequence

from msgspec import Struct

from reviewer.semantics.calls.binding import Argument, Binding, bind, by_position
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.kinds import Class, Foreign, Instance, Unknown
from reviewer.syntax.python.outline import Definition, Parameter


class Reached(Struct, frozen=True):
    """`callee` is a function, or a class whose constructor is generated. `receiver` is what it was reached through.

    `parameters` are its effective signature: without those that a receiver, wrapper or partial fills by position.
    `through` is the library's function that makes the call, if one does. `doubt` completes a sentence that says
    why other arguments may arrive, or something else may run.
    """

    callee: Symbol
    parameters: tuple[Parameter, ...]
    binding: Binding
    receiver: Class | Instance | None = None
    through: str = ""
    doubt: str = ""

    @property
    def definition(self) -> Definition:
        """The callee's."""
        assert self.callee.definition
        return self.callee.definition

    @property
    def name(self) -> str:
        """The name as a reader knows it: a constructor goes by its class."""
        return self.definition.name.removesuffix(".__init__")

    @property
    def passed(self) -> dict[str, Argument]:
        """The argument that each parameter surely gets."""
        return self.binding.passed


Target = Reached | Foreign | Unknown
"""One possibility for a call: a first-party definition, a library's callable, or the reason that it is not known."""


def reach(
    callee: Symbol, declared: Sequence[Parameter], arguments: Sequence[Argument], receiver: Class | Instance | None
) -> Reached:
    """Bind the arguments that arrive at a definition."""
    binding = bind(declared, arguments)
    given = ((one, binding.passed.get(one.name)) for one in by_position(declared))
    supplied = {one.name for one, argument in given if argument and argument.place is None and not argument.keyword}
    return Reached(callee, tuple(one for one in declared if one.name not in supplied), binding, receiver)
