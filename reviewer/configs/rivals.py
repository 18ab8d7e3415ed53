"""The runs that can disagree about one key, without trying every combination of Hydra's options."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from itertools import starmap

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_entries import Entry, Place
from reviewer.configs.runs import Layer, Run
from reviewer.syntax.yaml_nodes import Keys

MOST_COMBINATIONS = 500


class TooManyRunsError(Exception):
    """More combinations of options bear on a key than we try."""


def rival_runs(composer: Composer, path: str, keys: Keys) -> Iterator[Run]:
    """Runs with the file at `path`: one for each different set of layers that bears on one of its keys."""
    for start in composer.runs_with(path):
        if not start.needs_host:
            yield start
            if start.groups:
                yield from _swapped(composer, start, path, keys)


def _swapped(composer: Composer, start: Run, path: str, keys: Keys) -> Iterator[Run]:
    places = {(*layer.package, *keys) for layer in start.layers if layer.path == path}

    @cache
    def bears(layer: Layer) -> bool:
        return any(_bears_on(composer, layer, place) for place in places)

    def signature(run: Run) -> Hashable:
        return tuple(filter(bears, run.layers)), frozenset((group.key, group.is_open) for group in run.groups)

    # The options that bring the file in are among the starts already.
    keeping = start.groups_choosing(path)
    keeping |= _bystanders(composer, start, bears)
    seen = {signature(start)}
    pending = [start]
    while pending:
        run = pending.pop(0)
        for swap in composer.swaps(run, keeping):
            if path in swap.files and not swap.needs_host and (found := signature(swap)) not in seen:
                seen.add(found)
                pending.append(swap)
                yield swap
        if run is start:
            # A group that made no difference alone is not combined with others.
            mattering = {key for swap in pending for key, _ in set(swap.choices) - set(start.choices)}
            keeping |= {group.key for group in start.groups} - mattering
        if len(seen) > MOST_COMBINATIONS:
            raise TooManyRunsError


def _bystanders(composer: Composer, run: Run, bears: Callable[[Layer], bool]) -> set[str]:
    """The groups that need no trying: no option bears on the key, or selects anything that could."""
    entries = composer.sources.entries
    if any(entry.is_computed for path in run.files for entry in entries(path)):
        return set()
    selections = {}
    for group in run.swappable:
        layers = composer.option_layers(run, group) | {layer for layer in run.layers if group.key in layer.chosen_by}
        if not (group.is_open or any(map(bears, layers))):
            listed = ((layer, entry) for layer in layers for entry in entries(layer.path))
            selections[group] = [(layer, entry) for layer, entry in listed if entry.is_choice or entry.is_computed]
    plain = {group.key: group.options for group, selected in selections.items() if not selected}
    pinned = dict(run.choices)

    def is_idle(layer: Layer, entry: Entry) -> bool:
        """Whether this overrides a group that the command line has settled, or one that makes no difference."""
        if not (entry.override and entry.group.startswith("/")):
            return False
        key = Place(package=".".join(layer.package)).key_of(entry)
        return key in pinned or (
            key in plain and {name.removesuffix(".yaml") for name in entry.options} <= {*plain[key]}
        )

    return {group.key for group, selected in selections.items() if all(starmap(is_idle, selected))}


def _bears_on(composer: Composer, layer: Layer, place: Keys) -> bool:
    """Whether a layer sets the key, something inside it, or a whole section around it."""
    if any(mine != theirs for mine, theirs in zip(layer.package, place, strict=False)):
        return False
    node = composer.files[layer.path].body
    for key in place[len(layer.package) :]:
        if node.kind != "mapping":
            return True
        if key not in node.entries:
            return False
        node = node.entries[key]
    return True
