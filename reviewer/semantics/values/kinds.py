"""The things that an expression may turn out to be. An answer is a tuple of them, one for each possibility."""

from itertools import filterfalse

from msgspec import Struct

from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.terms import Term


class Written(Struct, frozen=True, gc=False):
    """A term and its file. As a value, it is a literal, a container or an operation, whose parts can be followed."""

    term: Term
    path: str


class Unknown(Struct, frozen=True, gc=False):
    """The trail ends. `because` completes a sentence, and `origin` is the last term on the trail."""

    because: str
    origin: Written | None = None


class Module(Struct, frozen=True, gc=False):
    """A first-party module. A bare package has its folder's path."""

    path: str


class Class(Struct, frozen=True, gc=False):
    """A first-party class. Unless it is `exact`, it may be a subclass."""

    symbol: Symbol
    exact: bool = True


class Instance(Struct, frozen=True, gc=False):
    """An object of a first-party class. It is `exact` if it was seen to be built, and otherwise may be a subclass's."""

    symbol: Symbol
    exact: bool = False


class Function(Struct, frozen=True, gc=False):
    """A first-party function, and the class or object through which it was reached."""

    symbol: Symbol
    receiver: Class | Instance | None = None


class Partial(Struct, frozen=True, gc=False):
    """A callable with some of its arguments supplied: those that follow it in `call`."""

    callee: "Value"
    call: Written


class Coroutine(Struct, frozen=True, gc=False):
    """The result of a `call` to an async function, before it is awaited."""

    function: Function
    call: Written


class Foreign(Struct, frozen=True, gc=False):
    """Something of a library's or a builtin, by its route: `os.environ`, `os.environ[]`, `torch.zeros().shape`.

    An object is its class, called: `int()`. `origin` is the call, subscript, parameter or annotation that gave it,
    and `declared` says that only an annotation vouches for it.
    """

    name: str
    origin: Written | None = None
    declared: bool = False


Value = Written | Unknown | Module | Class | Instance | Function | Partial | Coroutine | Foreign
Answer = tuple[Value, ...]


def is_none(value: Value) -> bool:
    """Whether a value is the constant None."""
    return isinstance(value, Written) and value.term.kind == "constant" and value.term.text == "None"


def present(answer: Answer) -> Answer:
    """An answer without None: what a use that does not raise must have had."""
    if len(answer) == 1:
        return () if is_none(answer[0]) else answer
    return tuple(filterfalse(is_none, answer))
