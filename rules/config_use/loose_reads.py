"""Reads of a config in code that no entry point is seen to reach, such as a worker that is started by name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer import Tree
from reviewer.semantics.units import Units

from .sketch import SKETCH
from .terms import UNKNOWN, Key, KeyPath, Term
from .usage import Usage
from .vocabulary import Vocabulary
from .walk import Walk

_CONFIG_NAME = re.compile(r"(self\.)?(\w*_)?(cfg|config|conf)(_\w+)?")
_LEAST_SHARE = 0.5


class Loose(NamedTuple):
    """What a function or class does with one variable, and the sections of configs that it may hold.

    Each key in `usage` starts with the variable's name.
    """

    variable: str
    usage: Usage
    sections: list[KeyPath]


def loose_reads(tree: Tree, paths: list[str]) -> Iterator[Loose]:
    """The variables in these files that are named like a config and read like one of the tree's."""
    for path, functions in tree.facts(SKETCH, paths).items():
        by_owner: defaultdict[tuple[str, str], Usage] = defaultdict(Usage)
        for name, function in functions.items():
            walk = _Unplaced(path, name, {})
            walk.run(function)
            for variable in {key[0] for key in [*walk.usage.reads, *walk.usage.written]}:
                owner = name.rpartition(".")[0] if variable.startswith("self.") else name
                usage = by_owner[owner, variable]
                for read in (read for key, reads in walk.usage.reads.items() if key[0] == variable for read in reads):
                    usage.add(read)
                usage.written |= walk.usage.written
        for (_, variable), usage in by_owner.items():
            if sections := _sections(tree, path, variable, list(usage.reads)):
                yield Loose(variable, usage, sections)


def _sections(tree: Tree, path: str, variable: str, read: list[KeyPath]) -> list[KeyPath]:
    """The sections, in configs of the file's own recipe, that hold most of what is read."""
    vocabulary, unit = tree.shared(Vocabulary), tree.shared(Units).likely_unit(path)
    words = variable.removeprefix("self.").split("_")
    scores = {}
    for section in {section for key in read for section in vocabulary.sections_with.get(key[1], ())}:
        if unit in vocabulary.units[section]:
            held = sum((*section, *key[1:]) in vocabulary.setters for key in read)
            is_namesake = bool(section) and section[-1].split("_")[0] in set(words) - {"cfg", "config"}
            scores[section] = held + is_namesake
    best = max([2, len(read) * _LEAST_SHARE, *scores.values()])
    return sorted(section for section, score in scores.items() if score == best)


class _Unplaced(Walk):
    def unbound(self, name: str) -> Term:
        return Key((name,)) if _CONFIG_NAME.fullmatch(name) else UNKNOWN
