"""Reads of keys that no config or schema declares."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from reviewer.configs.linked.documents import Documents, SetKeys
from reviewer.configs.linked.launches import affected_launches
from reviewer.configs.linked.loose_reads import loose_reads
from reviewer.configs.linked.misplaced import misplaced_reads
from reviewer.configs.linked.strays import closest
from reviewer.core.findings import Evidence
from reviewer.semantics.classes.members import Members
from reviewer.semantics.schemas.mentions import MENTIONS, CodeNames
from reviewer.semantics.tracing.trace import Read
from reviewer.semantics.units import Units
from reviewer.semantics.vocabulary import Vocabulary
from reviewer.semantics.words import words_in
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import PYTHON, Tree

_LEAST_LIKENESS = 0.75
_MOST_FILES = 25
_MOST_UNREAD = 20


class Undeclared(NamedTuple):
    """A read of `keys`. Configs set `near`, which nothing reads."""

    read: Read
    keys: Keys
    near: str | None
    evidence: Evidence
    is_sure: bool


def undeclared_reads(tree: Tree) -> Iterator[Undeclared]:
    """Each read once, by the surest way in which it is found."""
    seen, paths = set(), _code_in_question(tree)
    for read, places, surely in (*_traced(tree), *_untraced(paths, tree)):
        spot = (read.path, read.line, read.key.keys[-1])
        if spot not in seen and (found := _judged(read, places, surely, tree)):
            seen.add(spot)
            yield found
    for read, keys, meant in (one for path in paths for one in misplaced_reads(path, tree)):
        if (read.path, read.line, keys[-1]) not in seen:
            node = tree.shared(SetKeys).nearest(meant, read.path)
            step = Evidence(f"configs set it as `{'.'.join(meant)}`", node.path, node.line)
            yield Undeclared(read, keys, None, step, is_sure=False)


def _judged(read: Read, places: list[Keys], surely: bool, tree: Tree) -> Undeclared | None:
    name, names, known = places[0][-1], tree.shared(CodeNames), tree.shared(SetKeys)
    places = [keys for keys in places if keys[:-1] in known.children]
    siblings = {sibling for keys in places for sibling in known.children[keys[:-1]]}
    if not siblings or name in siblings or not name.isidentifier():
        return None
    near = closest(name, siblings, _LEAST_LIKENESS)
    near = near if near and not names.has(near, "attribute", "quoted") else None
    was_removed = any(_may_have_been_removed(keys, read.path, tree) for keys in places)
    if not (surely or near or was_removed or (read.required and not read.by_attribute)):
        return None
    if not surely and (names.has(name, "set") or names.is_a_field(name)):
        return None
    # A page that shows a key which configs had until now is out of date too, and no instruction to set it.
    if _is_set_in_text(name, surely or (was_removed and read.required), tree):
        return None
    # What only looks like a config may be an object with a property of that name.
    if read.by_attribute and not surely and any(tree.shared(Members).defining(name)):
        return None
    keys = next((keys for keys in places if (*keys[:-1], near) in known.setters), places[0])
    node = known.nearest((*keys[:-1], near) if near else keys[:-1], read.path)
    step = Evidence(f"`{near}` is set here" if near else f"this has no `{name}`", node.path, node.line)
    is_sure = surely or near is not None or (was_removed and (read.required or name in tree.edited_words(".py")))
    return Undeclared(read, keys, near, step, is_sure)


def _traced(tree: Tree) -> Iterator[tuple[Read, list[Keys], bool]]:
    """The reads that fail first, since those that are surely reached say the most."""
    every = [launch for group in tree.shared(affected_launches).values() for launch in group]
    for launch in every:
        for keys, (read, surely) in launch.failing_reads.items():
            if surely and launch.link.kind == "named" and not launch.is_declared(keys):
                yield read, [keys], True
    for launch in {launch.link.program: launch for launch in every}.values():
        for keys, reads in launch.reads.items():
            if not launch.is_declared(keys) and not launch.trace.may_set(reads[0].key):
                yield from ((read, [keys], False) for read in reads if not read.required)


def _code_in_question(tree: Tree) -> list[str]:
    paths = [path for path in tree.shared(CodeNames).files if tree.in_focus(path)]
    paths += [path for path in tree.change.head.shared(_concerned_code) if path in tree.snapshot] if tree.change else []
    return list(dict.fromkeys(paths)) if paths and tree.shared(SetKeys).sections_with else []


def _untraced(paths: list[str], tree: Tree) -> Iterator[tuple[Read, list[Keys], bool]]:
    for path, mentions in tree.facts(MENTIONS, paths).items():
        known = tree.shared(SetKeys).sections_with
        keyed = mentions.roles.get("keyed", set())
        # An attribute may be any object's, unless the change takes its name out of configs.
        unset = (keyed | (mentions.roles.get("attribute", set()) & tree.edited_words(*YAML_SUFFIXES))) - known.keys()
        for loose in loose_reads(path, tree) if unset else ():
            for keys, reads in loose.reads.items():
                if keys[-1] in unset and not loose.may_set(keys):
                    places = [(*section, *keys) for section in loose.sections]
                    # A test around a read may be the test for the key.
                    yield from (
                        (read, places, False) for read in reads if not (read.required and read.place.use.guards)
                    )


def _concerned_code(head: Tree) -> list[str]:
    """The files that hold a key which the change takes out of configs, or one like a key that it adds unread."""
    names, edited = head.shared(CodeNames), sorted(head.edited_words(*YAML_SUFFIXES))
    known = head.shared(SetKeys).sections_with if edited else {}
    lost = _words_of_old_keys(head).intersection(edited) - known.keys() if edited else set()
    words = {word for word in lost if len(names.files_with(word)) <= _MOST_FILES}
    unread_words = [word for word in edited if word in known and word not in names.words][:_MOST_UNREAD]
    in_code = list(names.words) if unread_words else []
    for unread in unread_words:
        alike = [word for word in in_code if word[:4] == unread[:4] or word[-4:] == unread[-4:]]
        words.update(get_close_matches(unread, sorted(alike), cutoff=_LEAST_LIKENESS))
    return sorted({path for word in words for path in names.files_with(word)})


def _words_of_old_keys(head: Tree) -> set[str]:
    """Those that the edited configs had before the change."""
    assert head.change
    documents = head.change.base.shared(Documents)
    nodes = (node for path in documents.paths if head.in_focus(path) for _, node in documents.own(path).walk())
    return set(words_in(" ".join(key for node in nodes for key in node.entries)))


def _may_have_been_removed(keys: Keys, reader: str, tree: Tree) -> bool:
    """Whether the change takes a key's name out of configs, and edits one of the reader's that has its section."""
    if keys[-1] not in tree.edited_words(*YAML_SUFFIXES) or tree.mentioning([keys[-1]], tree.focused(*YAML_SUFFIXES)):
        return False
    units, edited = tree.shared(Units), filter(tree.in_focus, tree.shared(SetKeys).setters[keys[:-1]])
    return any(units.likely_unit(reader) in (None, units.likely_unit(config)) for config in edited)


def _is_set_in_text(name: str, on_a_command_line: bool, tree: Tree) -> bool:
    """Whether a page, a script or a comment in a config sets a key, or tells people to."""
    word = re.escape(name)
    setting = re.compile(rf"[+.]{word}=|--[\w.]*\b{word}\b" + ("" if on_a_command_line else rf"|\b{word}`?[:=]"))
    lines = tree.shared(Vocabulary).lines_with(name)
    return any(setting.search(text) for path, text in lines if not path.endswith(PYTHON))
