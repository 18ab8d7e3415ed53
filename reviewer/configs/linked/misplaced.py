"""Reads of a key from a section that never has it, in code that also reads it from the section that does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.configs.linked.documents import SetKeys
from reviewer.configs.linked.loose_reads import Loose, loose_reads
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.tracing.trace import Read
from reviewer.semantics.vocabulary import Vocabulary
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Tree

_TWO_STEPS = re.compile(r"""[."'](\w+)(?=(?:\.|["']\]\[["'])(\w+))""")
_SHARE_OF_A_SCHEMA = 0.5


class Misplaced(NamedTuple):
    """A read of `keys`. Configs set that name at `meant`."""

    read: Read
    keys: Keys
    meant: Keys


def misplaced_reads(path: str, tree: Tree) -> Iterator[Misplaced]:
    """Those in a file that have no default."""
    names = _read_from_two_sections(path, tree)
    for loose in loose_reads(path, tree) if names else ():
        for own, reads in loose.reads.items():
            # A read with a default may be the test for the key.
            is_needed = len(own) > 1 and own[-1] in names and all(read.required for read in reads)
            if is_needed and not loose.may_set(own) and (found := _meant(own, loose, tree)):
                yield from (Misplaced(read, *found) for read in reads)


def _read_from_two_sections(path: str, tree: Tree) -> set[str]:
    """The names that the text takes both from a section that has them and from one that does not."""
    source, known = tree.source(path), tree.shared(SetKeys).sections_with
    steps = {step for step in _TWO_STEPS.findall(source.text if source else "") if known.keys() >= set(step)}
    right = {(section, name) for section, name in steps if any(keys[-1:] == (section,) for keys in known[name])}
    return {name for _, name in right} & {name for _, name in steps - right}


def _meant(own: Keys, loose: Loose, tree: Tree) -> tuple[Keys, Keys] | None:
    known = tree.shared(SetKeys)
    places = [(*section, *own) for section in loose.sections if (*section, *own[:-1]) in known.children]
    if not places or any(keys in known.setters for keys in places):
        return None
    # Code may take several forms of a section, of which configs show only one.
    if any(node.kind == "list" for keys in places for node in known.setters[keys[:-1]].values()):
        return None
    if any(_is_assigned(keys, tree) or _is_a_field_of_its_section(keys, tree) for keys in places):
        return None
    section = places[0][: -len(own)]
    others = ((*section, *other) for other in loose.reads if other[-1] == own[-1])
    return next(((places[0], meant) for meant in others if meant in known.setters), None)


def _is_assigned(keys: Keys, tree: Tree) -> bool:
    """Whether code, a script or a page gives the name a value in this section. The other section's does not count."""
    section, name = map(re.escape, keys[-2:])
    setting = re.compile(rf"""{section}\w*[]["'.]+{name}[]"']* *=(?!=)""")
    return any(setting.search(text) for _, text in tree.shared(Vocabulary).lines_with(keys[-1]))


def _is_a_field_of_its_section(keys: Keys, tree: Tree) -> bool:
    """Whether a class has the name beside most of the section's keys, and so may be a schema that gives a default."""
    names, beside = tree.shared(CodeNames), tree.shared(SetKeys).children[keys[:-1]]
    for outline in filter(None, map(tree.outline, names.files_with(keys[-1]))):
        members = [one.name.rpartition(".") for one in outline.definitions]
        for owner in (owner for owner, _, name in members if owner and name == keys[-1]):
            shared = beside.intersection(name for other, _, name in members if other == owner)
            if len(shared) >= _SHARE_OF_A_SCHEMA * len(beside):
                return True
    return False
