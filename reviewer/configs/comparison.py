"""Which composed values a change alters, and in which runs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.configs.composer import Composer
from reviewer.configs.rivals import TooManyRunsError, rival_runs
from reviewer.configs.runs import Run
from reviewer.core.wording import counted
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Keys, Node, all_same, same
from reviewer.tree import Change


class ValueChange(NamedTuple):
    """One key's change in some runs. `path` is the changed file behind it, and `line` sets the new value there.

    An added key has no `old`, and a removed one no `new`. `followers` are the keys that refer to it with `${...}`.
    """

    key: str
    old: str | None
    new: str | None
    path: str
    line: int | None
    runs: tuple[str, ...] = ()
    followers: tuple[str, ...] = ()


class _Sightings(NamedTuple):
    line: int | None
    runs: list[str]
    followers: dict[str, None]


class _Difference(NamedTuple):
    run: str
    keys: Keys
    old: Node | None
    new: Node | None


class Comparison:
    """Every run that includes an edited config, at base and at head.

    For each edited file, `compared` names the runs, and `unknown` says why some could not be compared.
    """

    def __init__(self, change: Change) -> None:
        self.changes: list[ValueChange] = []
        self.compared: defaultdict[str, set[str]] = defaultdict(set)
        self.unknown: dict[str, str] = {}
        self._change = change
        self._old_paths = {new: old for old, new in change.renames.items()}
        self._edited = [
            path
            for path, diff in change.by_path.items()
            if path.endswith(YAML_SUFFIXES) and diff.old_path and diff.hunks and not change.head.is_excluded(path)
        ]
        self._found: dict[tuple[str, str | None, str | None, str], _Sightings] = {}
        if self._edited:
            self._base, self._head = change.base.shared(Composer), change.head.shared(Composer)
            self._runs = {path: dict.fromkeys(self._runs_of(path)) for path in self._edited}
            runs = dict.fromkeys(run for of_file in self._runs.values() for run in of_file)
            for run in sorted(runs, key=lambda run: len(run.choices)):
                self._compare(run)
            for path in list(self.compared):
                self._compare_under_other_options(path)
            changes = (
                ValueChange(*key, seen.line, tuple(seen.runs), tuple(seen.followers))
                for key, seen in self._found.items()
            )
            self.changes = sorted(changes, key=lambda item: (item.path, -len(item.runs), item.line or 0))

    def _runs_of(self, path: str) -> list[Run]:
        """Nothing for a file that stands alone, whose diff says it all."""
        own, hosts = self._head.run(path), self._head.hosts(path)
        was_composed = self._old_paths[path] in self._base.files and self._base.files[self._old_paths[path]].parents
        if not (hosts or own.dialect != "plain" or was_composed or self._head.variants(self._head.compose(own))):
            return []
        return [run for run in (own, *hosts) if not (run.needs_host or self._head.is_option(run.path))]

    def _compare_under_other_options(self, path: str) -> None:
        """An edit that the default options hide can still change a run that chooses others."""
        shown = frozenset(key for key, *_ in self._found)
        try:
            hidden = (keys for keys in self._keys_touched(path) if not self._is_shown(path, keys, shown))
            for run in dict.fromkeys(run for keys in hidden for run in rival_runs(self._head, path, keys)):
                if run.choices and run.name not in self.compared[path] and self._was_there(run):
                    self._runs[path][run] = None
                    self._compare(run, shown)
        except TooManyRunsError:
            self.unknown[path] = "too many combinations of options bear on it"

    def _keys_touched(self, path: str) -> list[Keys]:
        """The keys that were edited; all of them if the parents were, since that can change which layer wins."""
        old, new = self._base.files.get(self._old_paths[path]), self._head.files[path]
        if old is None:
            return []
        before, after = dict(old.body.leaves()), dict(new.body.leaves())
        keeps_place = all_same(old.parents, new.parents)
        return [keys for keys in before | after if not (keeps_place and same(before.get(keys), after.get(keys)))]

    def _is_shown(self, path: str, keys: Keys, shown: frozenset[str]) -> bool:
        packages = {layer.package for run in self._head.runs_with(path) for layer in run.layers if layer.path == path}
        return any(".".join((*package, *keys[: end + 1])) in shown for package in packages for end in range(len(keys)))

    def _was_there(self, run: Run) -> bool:
        old_path = self._old_paths.get(run.path, run.path)
        return run.is_whole and old_path in self._base.files and self._base.run(old_path, run.choices).is_whole

    def _compare(self, run: Run, shown: frozenset[str] = frozenset()) -> None:
        """Record the run's differences, except in the keys that are `shown` for other runs."""
        old_path = self._old_paths.get(run.path, run.path)
        if old_path not in self._base.files:
            return
        old_run = self._base.run(old_path, run.choices)
        edited = [layer.path for layer in reversed(run.layers) if layer.path in self._edited]
        unusable = self._head.files[run.path].unusable or self._base.files[old_path].unusable
        if doubt := unusable or next((item for item in (*run.problems, *old_run.problems)), None):
            self.unknown.update(dict.fromkeys(edited, str(doubt)))
            return
        for name, old, new in self._pairs(run, self._base.compose(old_run), self._head.compose(run)):
            for path in edited:
                self.compared[path].add(name)
            for keys, before, after in _differences(old, new):
                if ".".join(keys) not in shown:
                    self._record(_Difference(name, keys, before, after), run, edited)

    def _pairs(self, run: Run, old: Node, new: Node) -> list[tuple[str, Node, Node]]:
        before, after = self._base.variants(old), self._head.variants(new)
        if not after or before.keys() != after.keys():
            return [(run.name, old, new)]
        return [(f"{run.name} {name}", before[name], after[name]) for name in after]

    def _record(self, difference: _Difference, run: Run, edited: list[str]) -> None:
        name, keys, old, new = difference
        origins = (new and new.path, old and self._change.renames.get(old.path))
        path = next((origin for origin in origins if origin and origin in edited), edited[0])
        key = (".".join(keys), _described(old) if old else None, _described(new) if new else None, path)
        if key in self._found and run not in self._runs[path]:
            # This option is compared for another file's sake, and would only swell the count.
            return
        line = new.line if new and new.path == path else None
        known = self._found.setdefault(key, _Sightings(line, [], {}))
        known.runs.append(name)
        known.followers.update(dict.fromkeys(self._followers(run, keys)))

    def _followers(self, run: Run, changed: Keys) -> Iterator[str]:
        config = self._head.compose(run)
        for layer in run.layers:
            for keys, node, reference in self._head.files[layer.path].references:
                if reference.keys[-1] == changed[-1]:
                    place = (*layer.package, *keys)
                    if reference.target(place) == changed and config.at(place) is node:
                        yield ".".join(place)


def _differences(
    old: Node | None, new: Node | None, keys: Keys = ()
) -> Iterator[tuple[Keys, Node | None, Node | None]]:
    if old and new and old.kind == new.kind == "mapping":
        for key in old.entries | new.entries:
            yield from _differences(old.entries.get(key), new.entries.get(key), (*keys, key))
    elif keys and not same(old, new):
        yield keys, old, new


def _described(node: Node) -> str:
    return f"[{counted(len(node.items), 'item')}]" if any(item.entries for item in node.items) else node.shown(120)
