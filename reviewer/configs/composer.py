"""The one composer for every dialect. Get it with `tree.shared(Composer)`."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec.structs import replace

from reviewer.configs.files import ConfigFile, config_files
from reviewer.configs.hydra_dialect import hydra_run
from reviewer.configs.hydra_entries import Place
from reviewer.configs.hydra_sources import SearchPath, Sources
from reviewer.configs.merging import Merger, under, without_key
from reviewer.configs.path_dialect import path_run
from reviewer.configs.runs import Choices, Group, Layer, Run
from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import parents
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Tree


class Composer:
    """A tree's YAML files, the runs in which each takes part, and their values. All is worked out on demand."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.files = config_files(tree)
        self.sources = Sources(tree, self.files)
        self._runs: dict[tuple[str, Choices], Run] = {}
        self._search: dict[str, SearchPath] = {}
        self._swaps: dict[tuple[Run, str], list[Run]] = {}
        self._option_layers: dict[tuple[str, str, tuple[str, ...]], frozenset[Layer]] = {}
        self._merged: dict[Run, Merger] = {}

    def run(self, path: str, choices: Choices = ()) -> Run:
        """A file loaded by itself, or with choices on Hydra's command line. See its `problems` before trusting it."""
        if (key := (path, choices)) not in self._runs:
            file = self.files[path]
            if choices or self._is_hydra(file):
                run = hydra_run(path, self._search_path(path), choices, self.sources)
            elif file.path_key:
                run = path_run(path, self.files, self.tree.snapshot)
            else:
                run = Run(path, "plain", (Layer(path),))
            self._runs[key] = run
        return self._runs[key]

    def compose(self, run: Run) -> Node:
        """A run's values, unresolved. Each has the `path` and `line` that set it."""
        return self.merged(run).config

    def merged(self, run: Run) -> Merger:
        """The merge behind `compose`."""
        if run not in self._merged:
            self._merged[run] = self.merged_with(run, {})
        return self._merged[run]

    def merged_with(self, run: Run, bodies: Mapping[str, Node]) -> Merger:
        """The merge as it would be if some files, by path, had other bodies."""
        return Merger(run, lambda layer: under(layer.package, bodies.get(layer.path) or self.files[layer.path].body))

    def variants(self, config: Node) -> dict[str, Node]:
        """The configs that a variant list makes, by names such as `products[0]`. Empty if there is no such list."""
        found = {}
        for key in self.tree.settings.configs.variant_keys:
            if listed := config.entries.get(key):
                shared = without_key(config, key).entries
                for index, item in enumerate(listed.items):
                    if item.kind == "mapping":
                        found[f"{key}[{index}]"] = replace(item, entries=shared | item.entries)
        return found

    def swaps(self, run: Run, keeping: frozenset[str] = frozenset()) -> Iterator[Run]:
        """The runs that differ from this one by one option of one group, those in `keeping` aside."""
        for group in run.swappable:
            if group.key not in keeping:
                yield from self._swaps_of(run, group)

    def option_layers(self, run: Run, group: Group) -> frozenset[Layer]:
        """What the options of a group bring in, as found in the first run of this config that was asked about."""
        if (key := (run.path, group.key, group.options)) not in self._option_layers:
            layers = (layer for swap in (run, *self._swaps_of(run, group)) for layer in swap.layers)
            self._option_layers[key] = frozenset(layer for layer in layers if group.key in layer.chosen_by)
        return self._option_layers[key]

    def _swaps_of(self, run: Run, group: Group) -> list[Run]:
        if (run, group.key) not in self._swaps:
            others = (name for name in group.options if name != (group.chosen or "").removesuffix(".yaml"))
            choices = (tuple(sorted({**dict(run.choices), group.key: name}.items())) for name in others)
            self._swaps[run, group.key] = [self.run(run.path, chosen) for chosen in choices]
        return self._swaps[run, group.key]

    def runs_with(self, path: str) -> list[Run]:
        """A file's own run, then those that include it: by themselves, by a swap, or by appending it."""
        return [self.run(path), *self.hosts(path)]

    def hosts(self, path: str) -> list[Run]:
        """The runs of other files that include this one."""
        return self._hosts.get(path, [])

    def is_included(self, path: str) -> bool:
        """Whether another config can take this one in."""
        return path in self._hosts

    def is_option(self, path: str) -> bool:
        """Whether a Hydra group brings this file in, which makes it a piece of a config and not one to start."""
        return any(layer.chosen_by for run in self.hosts(path) for layer in run.layers if layer.path == path)

    @cached_property
    def inheriting(self) -> list[Run]:
        """The own run of every file that names parents."""
        return [self.run(path) for path, file in self.files.items() if file.parents and not file.unusable]

    @cached_property
    def roots(self) -> list[str]:
        """The folders in which Hydra looks for configs."""
        return sorted({folder for run in self.inheriting for folder in run.search_path})

    @cached_property
    def _hosts(self) -> dict[str, list[Run]]:
        hosts = defaultdict(list)
        loadable = [run for run in self.inheriting if not run.needs_host]
        for own in loadable:
            for run in self._reachable(own):
                # A swap is listed only for the files that it brings in.
                for path in _brought_by_choices(run, own) if run.choices else own.files - {own.path}:
                    hosts[path].append(run)
        for overlay in self.inheriting:
            if overlay.needs_host and overlay.path not in hosts:
                for run in self._appended(overlay, loadable):
                    for path in run.files - self.run(run.path).files:
                        hosts[path].append(run)
        return dict(hosts)

    def _reachable(self, own: Run) -> Iterator[Run]:
        """A run, and each option of each group, including the groups that only an option brings."""
        yield own
        seen: frozenset[str] = frozenset()
        pending = [own]
        while pending:
            run = pending.pop(0)
            swaps = [swap for swap in self.swaps(run, seen) if not swap.needs_host]
            seen |= {group.key for group in run.groups}
            yield from swaps
            pending += swaps

    def _appended(self, overlay: Run, loadable: list[Run]) -> Iterator[Run]:
        """The runs that take an overlay as `+experiment=name`."""
        for host in loadable:
            if host.search_path and posixpath.dirname(host.path) == (root := host.search_path[0]):
                group, name = posixpath.split(overlay.path.removeprefix(f"{root}/"))
                if group and is_within(overlay.path, root):
                    run = self.run(host.path, ((f"+{group}", name.removesuffix(".yaml")),))
                    if not run.needs_host:
                        yield run

    def _is_hydra(self, file: ConfigFile) -> bool:
        if not (file.has_defaults_list and file.path_key):
            return file.has_defaults_list
        # A list of `.yaml` names is valid in both dialects.
        return file.yaml.package is not None or bool(self._named_roots(file.path)) or self._has_hydra_around(file.path)

    def _has_hydra_around(self, path: str) -> bool:
        return not self._plainly_hydra_folders.isdisjoint(parents(path)[:2])

    @cached_property
    def _plainly_hydra_folders(self) -> set[str]:
        return {posixpath.dirname(path) for path, file in self.files.items() if file.parents and not file.path_key}

    def _named_roots(self, path: str) -> list[str]:
        named = {entry_point.root for entry_point in self.sources.code.entry_points}
        return [folder for folder in parents(path) if folder in named]

    def _search_path(self, path: str) -> SearchPath:
        """From a root that an entry point names, else from the nearest folder in which the defaults resolve."""
        if path not in self._search:
            candidates: list[tuple[int, int, SearchPath]] = []
            for root in dict.fromkeys([*self._named_roots(path), *parents(path)]):
                search = self.sources.search_path(root, path)
                candidates.append((self._doubts(path, search), len(candidates), search))
                if not candidates[-1][0]:
                    break
            self._search[path] = min(candidates)[2]
        return self._search[path]

    def _doubts(self, path: str, search: SearchPath) -> int:
        """How badly a root fits: the files and the groups that are not found from it."""
        run = hydra_run(path, search, (), self.sources)
        absent = [problem for problem in run.problems if problem.kind in ("missing", "unknown")]
        groups = [Place().group_of(entry) for entry in self.sources.entries(path) if entry.group.startswith("/")]
        groups += [problem.name.partition("@")[0] for problem in run.problems if problem.kind == "unmatched"]
        groups = [group for group in groups if group and not group.startswith("hydra/")]
        return len(absent) + sum(not self.sources.options(search, group) for group in groups)


def _brought_by_choices(run: Run, own: Run) -> set[str]:
    chosen = {key for key, _ in run.choices}
    return {layer.path for layer in run.layers if layer.path not in own.files or layer.chosen_by & chosen}
