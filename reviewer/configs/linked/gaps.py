"""Keys that a config lacks and that code reads with no default."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from reviewer.configs.linked.affected import edited_configs
from reviewer.configs.linked.documents import CONFIG_SUFFIXES, Documents, SetKeys
from reviewer.configs.linked.launches import Launch, affected_launches, lacks, value_at
from reviewer.configs.linked.loose_reads import Loose, loose_reads
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.tracing.formulas import Found, Key
from reviewer.semantics.tracing.trace import Reachability, Read
from reviewer.semantics.units import Units
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Tree

# A config that lacks more of what a class reads is meant for another class.
_MOST_LACKING = 2


class Lack(NamedTuple):
    """A key that a config lacks, and the read that then fails. Other configs have it at `like`, if not at `keys`."""

    launch: Launch
    keys: Keys
    read: Read
    is_sure: bool
    like: Keys = ()


def lacks_in(tree: Tree) -> Iterator[Lack]:
    """Each lack, in the config that is the place to mend it: a parent that lacks the key too, if there is one."""
    launches = tree.shared(affected_launches)
    traced = [lack for group in launches.values() for lack in _traced(group, tree)]
    found = [*_of_added_keys(launches, tree), *_untraced(launches, tree), *traced]
    lacking = {(lack.launch.path, lack.keys): lack for lack in found}
    for (path, keys), lack in lacking.items():
        parents = (lacking.get((parent, keys)) for parent in tree.shared(Documents).parents(path))
        if not any(parent and parent.is_sure >= lack.is_sure for parent in parents):
            yield lack


def _traced(group: list[Launch], tree: Tree) -> Iterator[Lack]:
    for launch in group:
        for keys, (read, surely) in launch.failing_reads.items():
            # Any one of the links that are not written down may be the true one.
            if launch.link.kind != "named" and not all(keys in other.failing_reads for other in group):
                continue
            is_usual = tree.shared(SetKeys).is_usual(keys)
            if launch.link.kind == "guessed":
                # A missing section speaks against the guess, and two doubts are one too many.
                is_likely = surely and (len(keys) > 1 or is_usual)
            else:
                is_likely = surely or (len(keys) > 1 and is_usual and _is_in_use(launch, keys))
            if is_likely and launch.is_declared(keys):
                yield Lack(launch, keys, read, surely and launch.link.kind != "guessed")


def _untraced(launches: dict[str, list[Launch]], tree: Tree) -> Iterator[Lack]:
    """The usual keys that a config lacks, and that code beyond the reach of tracing reads."""
    names, gaps = tree.shared(CodeNames), _gaps(launches, tree) if launches else {}
    wanted = {keys[-1] for keys in gaps}
    paths = {path for name in wanted for path in names.files_with(name) if _has_key(path, name, tree)}
    for loose in (loose for path in sorted(paths) for loose in loose_reads(path, tree)):
        # Code that takes the whole config belongs to one program, and we do not know which.
        for section in filter(None, loose.sections):
            concerned = {launch for keys in loose.reads for launch in gaps.get((*section, *keys), ())}
            for launch in sorted(concerned, key=lambda launch: launch.path):
                lacking = list(_loose_lacks(launch, loose, section))
                if len(lacking) <= _MOST_LACKING and all(launch in gaps.get(lack.keys, ()) for lack in lacking):
                    yield from (lack for lack in lacking if not names.sets_in(lack.keys))


def _of_added_keys(launches: dict[str, list[Launch]], tree: Tree) -> Iterator[Lack]:
    """A key that a change writes into both a section and its reader is needed in that section's likes too."""
    added, names = _added_keys(tree) if launches else set(), tree.shared(CodeNames)
    paths = filter(tree.in_focus, sorted(names.words.files_with_any(added)))
    for loose in (loose for path in paths for loose in loose_reads(path, tree)):
        for section in filter(None, loose.sections):
            in_both = {own for own in loose.reads if own[-1] in added and _is_edited((*section, *own), tree)}
            for own, lack in _lacks_of_likes(section, loose, launches, tree) if in_both else ():
                if own in in_both and not names.sets_in(lack.keys):
                    yield lack._replace(like=(*section, *own))


def _added_keys(tree: Tree) -> set[str]:
    """Less those that edited code declares as fields: a schema may give a default, or say when a key is needed."""
    if not (in_both := tree.edited_words(".py") & tree.edited_words(*CONFIG_SUFFIXES)):
        return set()
    declared = (one for outline in filter(None, map(tree.outline, tree.focused(".py"))) for one in outline.definitions)
    fields = {one.name.rpartition(".")[2] for one in declared if one.kind == "variable" and "." in one.name}
    return (tree.shared(SetKeys).sections_with.keys() & in_both) - fields


def _is_edited(keys: Keys, tree: Tree) -> bool:
    return any(tree.in_focus(node.path) for node in tree.shared(SetKeys).setters.get(keys, {}).values())


def _lacks_of_likes(
    section: Keys, loose: Loose, launches: dict[str, list[Launch]], tree: Tree
) -> Iterator[tuple[Keys, Lack]]:
    """Each with its keys below the section."""
    for launch, like in _likes(section, loose, launches, tree):
        if len(lacking := list(_loose_lacks(launch, loose, like))) <= _MOST_LACKING:
            yield from ((lack.keys[len(like) :], lack) for lack in lacking)


def _likes(section: Keys, loose: Loose, launches: dict[str, list[Launch]], tree: Tree) -> Iterator[tuple[Launch, Keys]]:
    """The sections of the same name, at any depth of a config of the same recipe, that have most of what is read."""
    known, units = tree.shared(SetKeys), tree.shared(Units)
    for like in sorted((*above, section[-1]) for above in known.sections_with[section[-1]]):
        for path in filter(launches.__contains__, known.setters[like]):
            launch = launches[path][0]
            is_near = units.likely_unit(path) == units.likely_unit(loose.holder.source.path)
            if is_near and loose.fits(sum(launch.config.at((*like, *own)) is not None for own in loose.reads)):
                yield launch, like


def _has_key(path: str, name: str, tree: Tree) -> bool:
    """A cheap way to avoid parsing the files that only have a word."""
    return bool(tree.mentioning([f'"{name}"]', f"'{name}']"], [path]))


def _gaps(launches: dict[str, list[Launch]], tree: Tree) -> dict[Keys, set[Launch]]:
    """For each usual key, the launches that lack it and are not seen to read it."""
    known, edited, words = tree.shared(SetKeys), set(tree.shared(edited_configs)), tree.edited_words(".py")
    usual = defaultdict(list)
    for keys in known.setters:
        if len(keys) > 1 and known.is_usual(keys):
            usual[keys[:-1]].append(keys)
    gaps = defaultdict(set)
    for path, (launch, *_) in launches.items():
        for section, node in launch.config.walk():
            for keys in usual.get(section, ()) if node.kind == "mapping" and section[:1] in launch.reads else ():
                if keys[-1] not in node.entries and (path in edited or keys[-1] in words) and keys not in launch.reads:
                    gaps[keys].add(launch)
    return dict(gaps)


def _loose_lacks(launch: Launch, loose: Loose, section: Keys) -> Iterator[Lack]:
    reachability = Reachability(partial(_loose_value, launch, loose.holder, section))
    for own, reads in loose.reads.items():
        keys = (*section, *own)
        if lacks(launch.config, keys) and not loose.may_set(own) and _is_in_use(launch, keys):
            failing = (read for read in reads if read.required and reachability.reaches(read.place))
            if read := next(failing, None):
                yield Lack(launch, keys, read, is_sure=False)


def _loose_value(launch: Launch, holder: Key, section: Keys, key: Key) -> Any:
    is_below = Key(key.source, key.keys[:1]) == holder
    return launch.value(launch.root.child(*section, *key.keys[1:])) if is_below else Found.UNKNOWN


def _is_in_use(launch: Launch, keys: Keys) -> bool:
    """Whether nothing supplies the key, and no section around it is switched off."""
    switches = (value_at(launch.config, (*keys[:length], "enabled")) for length in range(1, len(keys)))
    return launch.value(launch.root.child(*keys)) is Found.ABSENT and not any(one is False for one in switches)
