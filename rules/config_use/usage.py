"""What some code does with a config."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from reviewer.semantics.modules import Symbol

from .terms import KeyPath, Term

_MOST_READS_OF_A_KEY = 12


class Read(NamedTuple):
    """A lookup, and the conditions under which it is reached. One that is `required` has no default."""

    key: KeyPath
    required: bool
    by_attribute: bool
    path: str
    symbol: str
    line: int
    conditions: frozenset[Term]


@dataclass
class Usage:
    """`written` are the keys that code sets or whose contents it adds to, and `handed_on` the sections that go
    whole to code we cannot see. `schemas` are the classes that describe a section, and `loads` counts the
    files that are read as configs.
    """

    reads: dict[KeyPath, list[Read]] = field(default_factory=dict)
    written: set[KeyPath] = field(default_factory=set)
    handed_on: set[KeyPath] = field(default_factory=set)
    schemas: set[tuple[KeyPath, Symbol]] = field(default_factory=set)
    loads: int = 0

    def add(self, read: Read) -> None:
        """Keep a read, unless one that is reached whenever it is says as much."""
        known = self.reads.setdefault(read.key, [])
        if not any(other.required >= read.required and other.conditions <= read.conditions for other in known):
            known.append(read)
            known.sort(key=lambda item: (not item.required, len(item.conditions)))
            del known[_MOST_READS_OF_A_KEY:]

    def include(self, other: "Usage", conditions: frozenset[Term]) -> None:
        """Add what a function does, when it is called under these conditions."""
        for reads in other.reads.values():
            for read in reads:
                self.add(read._replace(conditions=read.conditions | conditions) if conditions else read)
        self.written |= other.written
        self.handed_on |= other.handed_on
        self.schemas |= other.schemas
        self.loads += other.loads

    def may_set(self, key: KeyPath) -> bool:
        """Whether code may give this key a value, or any key around it."""
        return any(key[:length] in self.written for length in range(len(key) + 1))

    @cached_property
    def children(self) -> dict[KeyPath, dict[str, tuple[str, int]]]:
        """For each section, the path and line at which each of its keys is read. Ask only once all is added."""
        found: dict[KeyPath, dict[str, tuple[str, int]]] = {}
        for key, (read, *_) in self.reads.items():
            found.setdefault(key[:-1], {})[key[-1]] = read.path, read.line
        return found
