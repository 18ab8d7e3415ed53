"""Finding the keys that could be deleted with no composed config changing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reviewer.configs.composer import Composer
from reviewer.configs.merging import MARKERS, Merger, under, without_key
from reviewer.configs.references import look_up
from reviewer.configs.rivals import rival_runs
from reviewer.configs.runs import Layer, Run
from reviewer.syntax.yaml_nodes import Keys, Node, same


class Redundant(NamedTuple):
    """A key of a file, and the value that stands without it. `runs` are those in which that was checked.

    It repeats a parent, what `<<` merges or the top level that a variant is laid over, or it is always replaced.
    """

    keys: Keys
    node: Node
    instead: Node
    how: Literal["inherited", "merged", "variant", "replaced"]
    runs: tuple[Run, ...]


def redundant_keys(composer: Composer, path: str) -> list[Redundant]:
    """A file's redundant keys, in order. Its own run must have no flaw. Raises TooManyRunsError."""
    file, run = composer.files[path], composer.run(path)
    found = [
        Redundant(keys, node, node.beneath, "merged", (run,))
        for keys, node in _written(file.body)
        if node.beneath and same(node, node.beneath) and not _holds_anchor(node)
    ]
    if file.parents:
        found += _inherited_everywhere(composer, path)
    found += _in_variants(composer, path)
    # What lies inside a redundant value goes with it, and deleting a key that is set twice would uncover the first.
    wholes = {item.keys for item in found}
    twice = {duplicate.keys for duplicate in file.yaml.duplicates}
    found = [item for item in found if not (_is_in(item.keys[:-1], wholes) or _is_in(item.keys, twice))]
    return sorted((item for item in found if not item.node.is_missing), key=lambda item: item.node.line)


def _is_in(keys: Keys, places: set[Keys]) -> bool:
    return any(keys[: end + 1] in places for end in range(len(keys)))


def _written(node: Node, keys: Keys = ()) -> Iterator[tuple[Keys, Node]]:
    """The values that are spelt out where they stand."""
    for key, child in node.children():
        if not child.borrowed:
            yield (*keys, key), child
            if (child.entries or child.items) and not child.alias:
                yield from _written(child, (*keys, key))


def _deletable(mapping: Node, keys: Keys = ()) -> Iterator[tuple[Keys, Node]]:
    """The leaves that are spelt out where they stand and hide nothing."""
    for key, node in () if mapping.has_unseen_keys else mapping.entries.items():
        if node.borrowed or node.kind == "opaque" or key in MARKERS:
            continue
        if node.entries and not node.alias:
            yield from _deletable(node, (*keys, key))
        elif not (node.beneath or _holds_anchor(node)):
            yield (*keys, key), node


def _holds_anchor(node: Node) -> bool:
    return not node.alias and any(inner.anchor for _, inner in node.walk())


def _inherited_everywhere(composer: Composer, path: str) -> Iterator[Redundant]:
    """A key inside an anchored mapping must also be redundant in each place to which the anchor takes it."""
    body = composer.files[path].body
    copies = defaultdict(list)
    for keys, node, is_plain in _copies(body):
        copies[node.line, keys[-1]].append((keys, node, is_plain))
    for keys, node in _deletable(body):
        if own := _inherited(composer, path, keys, node):
            places = copies[node.line, keys[-1]]
            others = [_inherited(composer, path, at, copy) if is_plain else None for at, copy, is_plain in places]
            if all(others):
                yield own._replace(runs=tuple(dict.fromkeys(run for one in (own, *others) if one for run in one.runs)))


def _copies(
    section: Node, keys: Keys = (), is_copy: bool = False, is_plain: bool = True
) -> Iterator[tuple[Keys, Node, bool]]:
    """What aliases and `<<` bring. Deleting the original of a plain one leaves a gap there, and does nothing else."""
    for key, node in section.children():
        place = (*keys, key)
        stays_plain = is_plain and not (section.items or section.has_unseen_keys or node.beneath)
        if is_copy or node.borrowed:
            yield place, node, stays_plain
        yield from _copies(node, place, is_copy or node.borrowed or node.alias, stays_plain)
        if node.beneath and same(node, node.beneath):
            # The key that repeats it is the redundant one, and both cannot go.
            yield from ((inner, hidden, False) for inner, hidden in node.beneath.walk(place))


def _inherited(composer: Composer, path: str, keys: Keys, node: Node) -> Redundant | None:
    own = composer.run(path)
    if own.is_whole and _plainly_matters(composer, own, keys, node):
        return None
    runs = []
    instead = None
    for run in rival_runs(composer, path, keys):
        if run.is_open:
            continue
        runs.append(run)
        for package in {layer.package for layer in run.layers if layer.path == path}:
            if (after := _unchanged_without(composer, run, path, keys, (*package, *keys))) is None:
                return None
            if instead is None and run.is_whole:
                instead = look_up(after, (*package, *keys)).node
    if instead is None:
        return None
    repeats = same(node, instead) or (not node.entries and node.kind == instead.kind == "mapping")
    return Redundant(keys, node, instead, "inherited" if repeats else "replaced", tuple(runs))


def _plainly_matters(composer: Composer, run: Run, keys: Keys, node: Node) -> bool:
    """A quick answer for most keys: the value wins, and no other layer has it."""
    merged = composer.merged(run)
    place = (*next(layer.package for layer in run.layers if layer.path == run.path), *keys)
    others = (under(layer.package, composer.files[layer.path].body) for layer in run.layers if layer.path != run.path)
    return (
        merged.config.at(place) is node
        and not merged.is_entangled
        and not any(same(body.at(place), node) for body in others)
    )


def _unchanged_without(composer: Composer, run: Run, path: str, keys: Keys, place: Keys) -> Node | None:
    """The config around `place` with a key deleted from a file, or None if that changes anything."""
    body, whole = composer.files[path].body, composer.merged(run)

    def towards_place(layer: Layer) -> Node:
        own = _without(_along(body, keys), keys) if layer.path == path else composer.files[layer.path].body
        return _along(under(layer.package, own), place)

    if not (whole.is_entangled or path in run.included_again):
        after = Merger(run, towards_place)
        if not after.is_entangled:
            return after.config if same(whole.config.at(place), after.config.at(place)) else None
    after = composer.merged_with(run, {path: _without(body, keys)})
    return after.config if same(whole.config, after.config) else None


def _along(node: Node, place: Keys) -> Node:
    """Only what lies on the way to a place, which is all that can affect its value."""
    if not place or node.kind != "mapping":
        return node
    entries = {marker: node.entries[marker] for marker in MARKERS if marker in node.entries}
    if child := node.entries.get(place[0]):
        entries[place[0]] = _along(child, place[1:])
    return replace(node, entries=entries)


def _without(mapping: Node, keys: Keys) -> Node:
    """A mapping less a leaf, and less the sections that this empties."""
    key, rest = keys[0], keys[1:]
    if rest and (inner := _without(mapping.entries[key], rest)).entries:
        return replace(mapping, entries=mapping.entries | {key: inner})
    return without_key(mapping, key)


def _in_variants(composer: Composer, path: str) -> Iterator[Redundant]:
    for name in composer.tree.settings.configs.variant_keys:
        listed = composer.files[path].body.entries.get(name)
        if listed is None or listed.alias or listed.anchor or listed.borrowed:
            continue
        for index, item in enumerate(listed.items):
            for key, node in () if item.alias or item.anchor else item.entries.items():
                is_own = not (node.borrowed or node.beneath or node.kind == "opaque" or _holds_anchor(node))
                if is_own and (found := _in_variant(composer, path, (name, str(index), key), node)):
                    yield found


def _in_variant(composer: Composer, path: str, keys: Keys, node: Node) -> Redundant | None:
    runs = []
    instead = None
    for run in rival_runs(composer, path, keys[-1:]):
        config = composer.compose(run)
        for package in {layer.package for layer in run.layers if layer.path == path}:
            if config.at((*package, *keys)) is node and not run.is_open:
                shared = config.at((*package, keys[-1]))
                if not same(node, shared):
                    return None
                runs.append(run)
                instead = instead or (shared if run.is_whole else None)
    return Redundant(keys, node, instead, "variant", tuple(runs)) if instead else None
