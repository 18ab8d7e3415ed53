"""OmegaConf's `${a.b}` references: finding them in text, and following them through a config."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.syntax.yaml_nodes import Keys, Node

_MOST_HOPS = 20
# An odd number of backslashes escapes it. Resolvers such as `${oc.env:HOME}` do not match; references in them do.
_REFERENCE = re.compile(r"(?<!\\)(?:\\\\)*\$\{ *(\.*)([\w-]+(?:\.[\w-]+|\[[\w-]+\])*) *\}")


class Reference(NamedTuple):
    """`dots` is 0 for a reference from the top, 1 for a sibling, and so on upwards."""

    dots: int
    keys: Keys

    def __str__(self) -> str:
        return "." * self.dots + ".".join(self.keys)

    def target(self, origin: Keys) -> Keys | None:
        """The keys from the top that it names when it stands at `origin`, or None if it climbs too far."""
        if self.dots > len(origin):
            return None
        return (*origin[: -self.dots], *self.keys) if self.dots else self.keys


class Lookup(NamedTuple):
    """How far keys lead: to `node`, which stands at `keys`, with `rest` not found in it."""

    keys: Keys
    node: Node
    rest: Keys = ()


def references_in(text: str) -> Iterator[Reference]:
    """Each reference to a key whose name is written out."""
    return map(_reference, _REFERENCE.finditer(text))


def look_up(config: Node, keys: Keys) -> Lookup:
    """Follow keys from the top, through values that are themselves references."""
    found = Lookup((), config, keys)
    hops = 0
    while found.rest:
        key, rest = found.rest[0], found.rest[1:]
        if child := found.node.at([key]) or found.node.entries.get(f'"{key}"'):
            found = Lookup((*found.keys, key), child, rest)
        elif hops < _MOST_HOPS and (target := _sole_target(found)):
            found, hops = Lookup((), config, (*target, *found.rest)), hops + 1
        else:
            break
    return found


def dereference(config: Node, keys: Keys) -> Node | None:
    """The value at `keys` or, if that is just a reference, the value that it leads to."""
    for _ in range(_MOST_HOPS):
        found = look_up(config, keys)
        if found.rest:
            break
        if not (target := _sole_target(found)):
            return found.node
        keys = target
    return None


def _sole_target(found: Lookup) -> Keys | None:
    match = _REFERENCE.fullmatch(found.node.text) if found.node.is_interpolation else None
    return _reference(match).target(found.keys) if match else None


def _reference(match: re.Match[str]) -> Reference:
    return Reference(len(match[1]), tuple(re.findall(r"[\w-]+", match[2])))
