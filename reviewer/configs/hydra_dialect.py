"""Expanding Hydra's defaults lists into layers, in the order and with the packages that Hydra gives them."""

import posixpath
import re
from typing import NamedTuple

from reviewer.configs.hydra_entries import Entry, Place, config_entry
from reviewer.configs.hydra_sources import SearchPath, Sources
from reviewer.configs.runs import MOST_ANCESTORS, MOST_LAYERS, Choices, Group, Include, Layer, Problem, Run
from reviewer.repo.snapshot import parents
from reviewer.syntax.yaml import MOST_LEVELS

_CHOICE_REFERENCE = re.compile(r"\$\{([^${}]*)\}")


def hydra_run(path: str, search: SearchPath, choices: Choices, sources: Sources) -> Run:
    """The run of a file as Hydra's primary config."""
    return _Expansion(search, choices, sources).run(path)


def _after_an_override(entries: list[Entry], path: str) -> list[Problem]:
    """The first entry that follows an override and is none. Before 1.2, Hydra takes a `hydra/` choice for one."""
    override = None
    for entry in entries:
        if entry.override:
            override = entry
        elif override and not (entry.is_self or (entry.is_choice and entry.group.startswith("hydra/"))):
            name = entry.written(",".join(entry.options) or "null")
            reason = f"`{name}` follows `override {override.group}`, and overrides must come last"
            return [Problem("invalid", path, entry.line, name, reason)]
    return []


class _Parent(NamedTuple):
    """The file whose list is being expanded: the chain of files down to it, its place, and the groups that chose it."""

    chain: tuple[str, ...]
    place: Place
    chosen_by: frozenset[str] = frozenset()

    @property
    def path(self) -> str:
        return self.chain[-1]


class _Expansion:
    """Like Hydra, this walks each list backwards, so that the first override it meets is the one that wins."""

    def __init__(self, search: SearchPath, choices: Choices, sources: Sources) -> None:
        self._search = search
        self._choices = choices
        self._sources = sources
        self._overrides = {key: (Entry(key, (option,)), "") for key, option in choices if not key.startswith("+")}
        self._groups: dict[str, Group] = {}
        self._includes: list[Include] = []
        self._problems: list[Problem] = []
        self._chosen_at: dict[str, tuple[str, int]] = {}
        self._matched: set[str] = set()

    def run(self, path: str) -> Run:
        entry = config_entry(posixpath.relpath(path, self._search.folders[0] or "."))
        package = Place().package_of(entry, self._sources.files[path].yaml.package, entry.options[0])
        appended = [Entry(f"/{key[1:]}", (name,), is_choice=True) for key, name in self._choices if key[:1] == "+"]
        layers = self._expand(_Parent((path,), Place(entry.group, package)), appended)
        for key, (override, origin) in list(self._overrides.items()):
            if key in self._matched:
                continue
            if key.startswith("hydra/"):
                # Hydra's own config selects these groups, and comes before all else.
                built_in = Entry(key, (), is_choice=True)
                layers = self._choose(built_in, _Parent((origin or path,), Place())) + layers
            else:
                reason = f"it overrides `{key}`, which no defaults list selects"
                self._problems.append(Problem("unmatched", origin or path, override.line, key, reason))
        return Run(
            path,
            "hydra",
            tuple(layers),
            tuple(dict.fromkeys(self._includes)),
            tuple(dict.fromkeys(self._problems)),
            self._search.folders,
            tuple(self._groups.values()),
            self._choices,
        )

    def _expand(self, parent: _Parent, appended: list[Entry]) -> list[Layer]:
        entries = [*self._sources.entries(parent.path), *appended]
        self._problems += _after_an_override(self._sources.entries(parent.path), parent.path)
        for entry in entries:
            if entry.override:
                self._overrides.setdefault(parent.place.key_of(entry), (entry, parent.path))
        parts: dict[int, list[Layer]] = {}
        # A computed option waits until the other choices are known.
        for index in sorted(range(len(entries)), key=lambda at: (self._is_deferred(entries[at], parent), -at)):
            entry = entries[index]
            if entry.is_self and parent.place.package.count(".") > MOST_LEVELS:
                self._problems.append(Problem("unknown", parent.path, 1, "@package", "it is nested too deeply"))
            elif entry.is_self:
                package = tuple(filter(None, parent.place.package.split(".")))
                parts[index] = [Layer(parent.path, package, parent.chosen_by)]
            elif not entry.is_choice:
                parts[index] = self._include(entry, self._interpolated(entry.options[0]), parent, parent.path)
            elif not entry.override:
                parts[index] = self._choose(entry, parent)
        return [layer for index in sorted(parts) for layer in parts[index]]

    def _is_deferred(self, entry: Entry, parent: _Parent) -> bool:
        return entry.is_computed and parent.place.key_of(entry) not in self._overrides

    def _interpolated(self, option: str) -> str:
        def chosen(reference: re.Match[str]) -> str:
            group = self._groups.get(reference[1])
            return reference[0] if group is None else "???" if group.is_open else str(group.chosen)

        return _CHOICE_REFERENCE.sub(chosen, option) if "${" in option else option

    def _choose(self, entry: Entry, parent: _Parent) -> list[Layer]:
        key, origin = parent.place.key_of(entry), parent.path
        if key in self._overrides:
            override, overrider = self._overrides[key]
            entry = entry._replace(options=override.options, is_list=override.is_list)
            if overrider:
                entry, origin = entry._replace(line=override.line), overrider
            self._matched.add(key)
        options = [self._interpolated(option) for option in entry.options]
        chosen = ",".join(options) or None
        if key in self._groups and not entry.is_list and self._groups[key].chosen != chosen:
            reason = f"`{key}` is already selected with another option, so this entry needs `override`"
            self._problems.append(Problem("invalid", *self._chosen_at[key], key, reason))
        self._chosen_at[key] = (origin, entry.line)
        available = self._sources.alternatives(self._search, parent.place.group_of(entry), chosen or "")
        self._groups[key] = Group(key, chosen, available, "??" in (chosen or ""))
        parent = parent._replace(chosen_by=parent.chosen_by | {key})
        # The items of a list are configs, not choices, so a folder in their name adds to the package.
        entries = (
            [
                config_entry(f"{entry.group}/{option}", entry.package, entry.line)._replace(optional=entry.optional)
                for option in options
            ]
            if entry.is_list
            else [entry._replace(options=(option,)) for option in options]
        )
        parts = [self._include(item, item.options[0], parent, origin) for item in reversed(entries)]
        return [layer for part in reversed(parts) for layer in part]

    def _include(self, entry: Entry, option: str, parent: _Parent, origin: str) -> list[Layer]:
        # Hydra spells an open choice `???`. No file is named with two either, so a script fills that in.
        if "??" in option:
            return []
        group = parent.place.group_of(entry)
        name = f"{group}/{option}" if group else option
        path = self._sources.find(self._search, name)
        if path is None and (entry.optional or name.startswith("hydra/")) and not self._is_stored(group, option):
            return []
        problem = Problem("unknown", origin, entry.line, entry.written(option), "", path or "")
        if path is None:
            wanted = self._sources.wanted(self._search, name)
            doubt = self._doubt(entry, group, option)
            reason = doubt or f"`{wanted}` does not exist"
            problem = problem._replace(kind="unknown" if doubt else "missing", reason=reason, wanted=wanted)
        elif path in parent.chain:
            circle = [*parent.chain[parent.chain.index(path) :], path]
            problem = problem._replace(kind="cycle", reason=" -> ".join(circle))
        elif len(self._includes) >= MOST_LAYERS or len(parent.chain) >= MOST_ANCESTORS:
            problem = problem._replace(reason="it has too many ancestors")
        elif (file := self._sources.files[path]).unusable or (file.parents and not file.has_defaults_list):
            problem = problem._replace(reason=file.unusable or "it names its own parents by path")
        else:
            self._includes.append(Include(origin, entry.line, path))
            package = parent.place.package_of(entry, file.yaml.package, option)
            return self._expand(_Parent((*parent.chain, path), Place(group, package), parent.chosen_by), [])
        self._problems.append(problem)
        return []

    def _doubt(self, entry: Entry, group: str, option: str) -> str | None:
        """Why an entry for which no file was found may be right all the same."""
        if "${" in group + option:
            return "its name is computed"
        # A file that is chosen as `experiment=text/long` looks for its parents in `experiment`.
        for above in () if entry.group else filter(None, parents(group)):
            if self._sources.find(self._search, f"{above}/{option}"):
                return f"it is found only if this file is chosen as an option of `{above}`"
        return self._sources.elsewhere(self._search, group, option)

    def _is_stored(self, group: str, option: str) -> bool:
        return not f"{group}/".startswith("hydra/") and self._sources.code.may_store(group, option)
