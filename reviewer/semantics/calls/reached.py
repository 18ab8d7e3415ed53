"""A first-party definition that a call reaches, with its arguments in place."""

from collections.abc import Sequence

from msgspec import Struct

from reviewer.core.findings import Evidence
from reviewer.semantics.calls.binding import RECEIVER, Argument, Arguments, Binding, bind
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.kinds import Class, Foreign, Instance, Unknown
from reviewer.syntax.python.outline import Definition, Parameter


class Reached(Struct, frozen=True):
    """`callee` is a function, or a class whose constructor is generated. `receiver` is what it was reached through.

    `declared` are all its parameters, and `arguments` all that arrive, a receiver's and wrappers' included.
    `through` is the library's function that makes the call, if one does. `doubt` completes a sentence that says
    why other arguments may arrive, or something else may run.
    """

    callee: Symbol
    declared: tuple[Parameter, ...]
    arguments: Arguments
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
    def parameters(self) -> tuple[Parameter, ...]:
        """Its effective signature: without the parameters that a receiver, wrapper or partial fills by position."""
        given = self.passed.items()
        supplied = {name for name, argument in given if argument.place is None and not argument.keyword}
        return tuple(one for one in self.declared if one.name not in supplied)

    @property
    def written(self) -> Arguments:
        """The arguments that arrive, less a receiver."""
        return self.arguments[1:] if self.arguments[:1] == (RECEIVER,) else self.arguments

    @property
    def passed(self) -> dict[str, Argument]:
        """The argument that each parameter surely gets."""
        return self.binding.passed

    @property
    def signature(self) -> str:
        """The definition's name and parameters, with no annotations and `...` for each default."""
        written: list[str] = []
        for one in self.declared:
            if one.kind == "keyword-only" and not any(part.startswith("*") for part in written):
                written.append("*")
            written.append(f"{one.kind if '*' in one.kind else ''}{one.name}{'=...' if one.default else ''}")
        return f"{self.definition.name}({', '.join(written)})"

    def evidence(self, text: str) -> Evidence:
        """A sentence about the definition."""
        return Evidence(text, self.callee.path, self.definition.line)


Target = Reached | Foreign | Unknown
"""One possibility for a call: a first-party definition, a library's callable, or the reason that it is not known."""


def reach(
    callee: Symbol, declared: Sequence[Parameter], arguments: Sequence[Argument], receiver: Class | Instance | None
) -> Reached:
    """Bind the arguments that arrive at a definition."""
    return Reached(callee, tuple(declared), tuple(arguments), bind(declared, arguments), receiver)
