"""An expression as data that outlives its syntax tree, with each name tied to what binds it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

Kind = Literal[
    # Names. `text` is the full imported name, a builtin's, a symbol of the file, or a key of `Summary.bindings`.
    "import",
    "builtin",
    "definition",
    "variable",
    "parameter",
    # `text` is the class.
    "self",
    "cls",
    "super",
    # `text` is the value: a string's characters, a number's code, or None, True, False or `...`.
    "string",
    "number",
    "constant",
    "f-string",
    # `parts` are the owner; the callee and its arguments; the owner and its keys.
    "attribute",
    "call",
    "subscript",
    # Only among parts: `text` is the keyword, or `*` or `**`. A pair is a key and its value.
    "keyword",
    "star",
    "pair",
    # `text` is list, tuple, set or dict. A comprehension's one part stands for all its items.
    "display",
    "comprehension",
    # A container, followed by what later statements add to it.
    "filled",
    # What a loop over, a `with` on, or an `await` of the one part gives.
    "item",
    "entered",
    "awaited",
    # `text` is the operator.
    "operation",
    # Any of the parts.
    "either",
    # The None that a function gives by falling off its end after a call to the one part, if that call returns.
    "after",
    # The same None, if the first part can be something other than the values and classes that follow it.
    "unmatched",
    # The first part, where it is an instance of the classes that follow or, if `text` is `not`, of none of them.
    "narrowed",
    # An annotation, and the value that it is given.
    "declared",
    "lambda",
    "unknown",
]

_NAMED = frozenset({"import", "builtin", "definition", "variable", "parameter"})
_MOST_ALTERNATIVES = 12


class Term(Struct, frozen=True, array_like=True, omit_defaults=True, cache_hash=True, gc=False):
    """It has a meaning only together with its file's path. Calls and subscripts have their `line`."""

    kind: Kind
    text: str = ""
    parts: tuple["Term", ...] = ()
    line: int = 0

    @property
    def name(self) -> str:
        """What the code calls it: the last part of a name or attribute. Empty for other kinds."""
        if self.kind == "attribute":
            return self.text
        return _last_part(self.text) if self.kind in _NAMED else ""

    @property
    def positional(self) -> list["Term"]:
        """A call's arguments up to the first with a keyword or a star."""
        found = []
        for one in self.parts[1:]:
            if one.kind in ("keyword", "star"):
                break
            found.append(one)
        return found

    def argument(self, position: int | None, keyword: str = "") -> "Term | None":
        """What a call plainly passes at a position or else under a keyword."""
        if position is not None and position < len(positional := self.positional):
            return positional[position]
        return next((one.parts[0] for one in self.parts[1:] if one.kind == "keyword" and one.text == keyword), None)

    def walk(self) -> Iterator["Term"]:
        """This term and all below it."""
        yield self
        for part in self.parts:
            yield from part.walk()


@lru_cache(1 << 16)
def _last_part(text: str) -> str:
    return text.rpartition(":")[2].rpartition(".")[2]


UNKNOWN = Term("unknown")
NONE = Term("constant", "None")


def either(terms: Iterable[Term]) -> Term:
    """Any of some terms. Too many say nothing."""
    parts = tuple(dict.fromkeys(terms))
    if len(parts) == 1:
        return parts[0]
    return Term("either", parts=parts) if 0 < len(parts) <= _MOST_ALTERNATIVES else UNKNOWN


def attribute(owner: Term, name: str) -> Term:
    """`owner.name`."""
    return Term("attribute", name, (owner,))


def item(iterable: Term) -> Term:
    """What a loop over something gives."""
    return Term("item", parts=(iterable,))


def entry(container: Term, key: Term = UNKNOWN) -> Term:
    """`container[key]`."""
    return Term("subscript", parts=(container, key))


def sequence_of(element: Term) -> Term:
    """A list of any length."""
    return Term("comprehension", "list", (element,))


def tuple_of(*elements: Term) -> Term:
    """A tuple of just these."""
    return Term("display", "tuple", elements)
