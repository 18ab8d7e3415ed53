"""One kind of schema, whatever declares it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from reviewer.semantics.libraries.loaders import Loader
from reviewer.semantics.modules import Symbol
from reviewer.semantics.tracing.formulas import Formula, Source

Scalar = str | int | float | bool | None
Count = int | Literal["?", "*", "+", "..."]


class Shape(NamedTuple):
    """One member of an option's type.

    A "choice" has `choices`; an enum's are its values, and it has `names` too. `items` are what a list holds, or a
    mapping's values. A "section" is described by the class `symbol`: see `Schemas.inner`. A number may have `bounds`.
    """

    kind: Literal["any", "none", "bool", "int", "float", "str", "list", "mapping", "choice", "section"]
    choices: tuple[Scalar, ...] = ()
    names: tuple[str, ...] = ()
    items: tuple["Shape", ...] = ()
    symbol: Symbol | None = None
    bounds: tuple["Bound", ...] = ()


ANY = (Shape("any"),)


class Bound(NamedTuple):
    """A number must be `relation` to `limit`."""

    relation: Literal[">", ">=", "<", "<="]
    limit: float


class Option(NamedTuple):
    """`name` is what code reads, and `keys` are what a config may write.

    `flags` are those that a parser declares. A field has none: its loader's `flags` says how they are made. `takes`
    counts the words that follow a flag, with "..." for all the rest. `default` is None where there is none. A value
    that is `converted` passes through code of the project's before it is checked or used. A switch `sets` a value.
    """

    name: str
    path: str
    line: int
    keys: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    shapes: tuple[Shape, ...] = ANY
    default: Formula | None = None
    required: bool = False
    positional: bool = False
    takes: Count = 1
    converted: bool = False
    sets: Formula | None = None


class Opening(NamedTuple):
    """Why a schema may take more than its options; `because` completes a sentence.

    If it is the project's own code that may take a name, then one which no code mentions is still not taken.
    """

    because: str
    by: Literal["our code", "a library", "design"]


def widest(openings: Iterable[Opening | None]) -> Opening | None:
    """The opening that leaves the most doubt."""
    return min(filter(None, openings), key=lambda one: one.by == "our code", default=None)


@dataclass(frozen=True, eq=False)
class Schema:
    """The options of a class, a function or a parser, declared at `path` and `line`.

    It is closed unless it has an `opening`. `unknown_keys` is what it then does with others by itself, and
    `members` are the further names that its objects have. `commands` are subcommands, aliases included. One that
    joins several schemas has them as `parts`.
    """

    name: str
    kind: Literal["dataclass", "attrs", "pydantic", "namedtuple", "typeddict", "msgspec", "signature", "parser"]
    path: str
    line: int
    options: Mapping[str, Option]
    opening: Opening | None = None
    unknown_keys: Literal["refused", "dropped", "kept"] = "refused"
    members: frozenset[str] = frozenset()
    commands: Mapping[str, "Schema"] = field(default_factory=dict)
    allows_prefixes: bool = False
    symbol: Symbol | None = None
    parts: tuple["Schema", ...] = ()

    @cached_property
    def by_key(self) -> dict[str, Option]:
        """The options by all that a config may call them."""
        return {key: option for option in self.options.values() for key in option.keys}

    @cached_property
    def by_flag(self) -> dict[str, Option]:
        """The options by their declared flags."""
        return {flag: option for option in self.options.values() for flag in option.flags}


class Load(NamedTuple):
    """A program fits what `source` holds under `keys` to a schema, by a call at `path` and `line`.

    If the source is of kind "arguments", this is its command line. One that `leaves_unknown` options does not
    refuse them, as with `parse_known_args`.
    """

    schema: Schema
    loader: Loader
    source: Source
    keys: tuple[str, ...]
    path: str
    line: int
    leaves_unknown: bool = False
