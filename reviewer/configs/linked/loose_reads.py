"""Reads of a config in code that no program is seen to reach, such as a worker that is started by name."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.configs.linked.documents import SetKeys
from reviewer.semantics.tracing.formulas import Key
from reviewer.semantics.tracing.trace import Read, Trace
from reviewer.semantics.tracing.unplaced import unplaced_trace
from reviewer.semantics.units import Units
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Tree

_LEAST_SHARE = 0.5


class Loose(NamedTuple):
    """A parameter or an attribute of `self`, the reads below it, and the sections of configs that it may hold."""

    holder: Key
    trace: Trace
    reads: dict[Keys, list[Read]]
    sections: list[Keys]

    def fits(self, keys_found: int) -> bool:
        """Whether a section with so many of the keys that are read may be the one that is held."""
        return keys_found >= _fewest(len(self.reads))

    def may_set(self, keys: Keys) -> bool:
        """Whether its own function or class may give a key a value."""
        below = (self.holder.child(*keys[:length]) for length in range(1, len(keys) + 1))
        return any(key in self.trace.written or Key(key.source, key.keys[:-1]) in self.trace.grown for key in below)


def loose_reads(path: str, tree: Tree) -> Iterator[Loose]:
    """The values in a file from which mostly the keys of one section are read."""
    trace = unplaced_trace(path, tree)
    by_holder: defaultdict[Key, dict[Keys, list[Read]]] = defaultdict(dict)
    for key, reads in trace.reads.items():
        if key.keys[1:]:
            by_holder[Key(key.source, key.keys[:1])][key.keys[1:]] = reads
    for holder, below in by_holder.items():
        # An object's attributes are its class's matter.
        is_a_mapping = any(not read.by_attribute or not read.required for reads in below.values() for read in reads)
        is_typed = holder in trace.typings and not is_a_mapping
        if not is_typed and (sections := _sections(holder.keys[0], list(below), path, tree)):
            yield Loose(holder, trace, below, sections)


def _sections(name: str, read: list[Keys], path: str, tree: Tree) -> list[Keys]:
    """The sections, in configs of the file's own recipe, that hold most of what is read."""
    known, unit = tree.shared(SetKeys), tree.shared(Units).likely_unit(path)
    scores = {}
    for section in {section for keys in read for section in known.sections_with.get(keys[0], ())}:
        if unit in known.units[section]:
            is_namesake = bool(section) and name.partition("_")[0] == section[-1].partition("_")[0]
            scores[section] = sum((*section, *keys) in known.setters for keys in read) + is_namesake
    best = max([_fewest(len(read)), *scores.values()])
    return sorted(section for section, score in scores.items() if score == best)


def _fewest(read: int) -> float:
    return max(2, read * _LEAST_SHARE)
