"""YAML values that remember where they were written."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

MERGE_KEY = "<<"

Keys = tuple[str, ...]
# What an "opaque" value means is up to the program that loads it: it has a custom tag, or is a template's hole.
Kind = Literal["mapping", "list", "string", "int", "float", "bool", "null", "opaque"]


class Node(Struct, frozen=True, omit_defaults=True, gc=False):
    """A value. In a mapping its lines begin at its key.

    `text` is a scalar in one spelling, so that `1e-4` equals `0.0001`. `entries` includes what `<<` merges in,
    and `beneath` is the merged value that this one hides. `borrowed` marks what `<<` brought, `alias` a value
    written as `*name`, and `anchor` holds the name under which others refer to this one.
    """

    kind: Kind
    line: int
    end_line: int
    text: str = ""
    entries: dict[str, "Node"] = {}
    items: tuple["Node", ...] = ()
    beneath: "Node | None" = None
    borrowed: bool = False
    alias: bool = False
    anchor: str = ""
    path: str = ""

    @property
    def is_missing(self) -> bool:
        """Whether this is OmegaConf's `???`, a value that must be given later."""
        return self.text == "???" and self.kind == "string"

    @property
    def is_interpolation(self) -> bool:
        """Whether this is a string with `${...}` in it."""
        return self.kind == "string" and "${" in self.text

    @property
    def has_unseen_keys(self) -> bool:
        """Whether `<<` merges in something opaque, such as `!include base.yaml`."""
        return MERGE_KEY in self.entries

    @property
    def is_true(self) -> bool:
        """Whether this is the boolean true."""
        return self.kind == "bool" and self.text == "true"

    def at(self, keys: Sequence[str]) -> "Node | None":
        """The value that a run of keys and list indices leads to."""
        node: Node | None = self
        for key in keys:
            if node is None:
                break
            is_index = bool(node.items) and key.isdecimal() and len(key) < 10 and int(key) < len(node.items)
            node = node.items[int(key)] if is_index else node.entries.get(key)
        return node

    def children(self) -> Iterator[tuple[str, "Node"]]:
        """A mapping's entries, or a list's items by index."""
        yield from self.entries.items()
        yield from ((str(index), item) for index, item in enumerate(self.items))

    def walk(self, keys: Keys = ()) -> Iterator[tuple[Keys, "Node"]]:
        """This value and all inside it, parents first."""
        yield keys, self
        if self.entries or self.items:
            for key, child in self.children():
                yield from child.walk((*keys, key))

    def leaves(self, keys: Keys = ()) -> Iterator[tuple[Keys, "Node"]]:
        """What a merge replaces whole: scalars, lists and empty mappings."""
        for key, child in self.entries.items():
            if child.kind == "mapping" and child.entries:
                yield from child.leaves((*keys, key))
            else:
                yield (*keys, key), child

    def plain(self) -> object:
        """The value as Python data, with keys as text and interpolations unresolved."""
        match self.kind:
            case "mapping":
                return {key: child.plain() for key, child in self.entries.items()}
            case "list":
                return [item.plain() for item in self.items]
            case "float":
                return float(self.text)
            case "int" | "bool" | "null":
                return json.loads(self.text)
        return self.text

    def shown(self, width: int | None = 60) -> str:
        """The value on one line, cut to a width."""
        text = self.text if self.kind == "opaque" else json.dumps(self.plain(), ensure_ascii=False)
        return text if width is None or len(text) <= width else f"{text[: width - 3]}..."

    def placed(self, path: str) -> "Node":
        """This value as read from the file at `path`."""
        if not (self.entries or self.items or self.beneath):
            return replace(self, path=path)
        return replace(
            self,
            path=path,
            entries={key: child.placed(path) for key, child in self.entries.items()},
            items=tuple(item.placed(path) for item in self.items),
            beneath=self.beneath and self.beneath.placed(path),
        )


def same(one: Node | None, other: Node | None) -> bool:
    """Whether two values are equal, wherever they stand. 1, 1.0 and true all differ."""
    if one is other or one is None or other is None:
        return one is other
    return (
        (one.kind, one.text) == (other.kind, other.text)
        and one.entries.keys() == other.entries.keys()
        and all(same(child, other.entries[key]) for key, child in one.entries.items())
        and all_same(one.items, other.items)
    )


def all_same(ones: Sequence[Node], others: Sequence[Node]) -> bool:
    """Whether two runs of values are equal, item by item."""
    return len(ones) == len(others) and all(map(same, ones, others))


class Duplicate(Struct, frozen=True):
    """A key that its mapping already has. `keys` ends with that key."""

    keys: Keys
    earlier: Node
    later: Node


class YamlFile(Struct, frozen=True, omit_defaults=True):
    """A file's documents, empty ones aside. `package` is what a `# @package` header names."""

    documents: tuple[Node, ...] = ()
    duplicates: tuple[Duplicate, ...] = ()
    package: str | None = None
