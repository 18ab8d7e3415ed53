"""The settings that would link configs to a program or a schema."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.links import Link, Links
from reviewer.configs.linked.sources import source_for
from reviewer.core.wording import toml_string
from reviewer.repo.paths import literal_pattern
from reviewer.repo.snapshot import parents
from reviewer.tree import Tree

_ANY_SCHEMA = "package.module.Schema"
_SIBLINGS_ASKED = 8
_LEAST_SHARE = 0.8
_FEWEST_CONFIGS = 2

Shelf = tuple[str, str]
"""A folder and a suffix."""


class Linking:
    """Get one with `tree.shared(Linking)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        tree.shared(link_by_commands)
        self._links = tree.shared(Links)
        self._beside: defaultdict[Shelf, list[str]] = defaultdict(list)
        for path in tree.shared(Documents).paths:
            self._beside[_shelf(path)].append(path)
        self._siblings_links = cache(self._find_siblings_links)

    def setting_for(self, config: str) -> str:
        """The setting that links a config as its siblings are or, if they are not, to a schema that is to be named."""
        folder, suffix = shelf = _shelf(config)
        pattern = toml_string(f"{literal_pattern(folder)}/*{suffix}" if folder else f"/{literal_pattern(config)}")
        for link in self._siblings_links(shelf):
            if link.source and source_for(config, link.program, self._tree):
                return f"[recipes.entry-points] {toml_string(link.program)} = [{pattern}]"
        name = next(filter(None, map(_schema_name, self._siblings_links(shelf))), _ANY_SCHEMA)
        return f"[configs.schemas] {toml_string(name)} = [{pattern}]"

    def proposals(self) -> dict[str, list[str]]:
        """By schema, patterns for the configs that only their keys link to it, where they fill most of a folder."""
        below = defaultdict(list)
        matched: defaultdict[str, set[str]] = defaultdict(set)
        for path in self._tree.shared(Documents).paths:
            for folder in parents(path)[:-1]:
                below[folder, _shelf(path)[1]].append(path)
            links = self._links.of(path)
            if len(links) == 1 and links[0].kind == "matched" and (name := _schema_name(links[0])):
                matched[name].add(path)
        found = {name: list(_patterns(configs, below)) for name, configs in sorted(matched.items())}
        return {name: patterns for name, patterns in found.items() if patterns}

    def _find_siblings_links(self, shelf: Shelf) -> list[Link]:
        return [link for path in self._beside[shelf][:_SIBLINGS_ASKED] for link in self._links.of(path)]


def _patterns(configs: set[str], below: dict[Shelf, list[str]]) -> Iterator[str]:
    counts = Counter((folder, _shelf(path)[1]) for path in configs for folder in parents(path)[:-1])
    taken: set[Shelf] = set()
    for folder, suffix in sorted(counts):
        paths = below[folder, suffix]
        is_mostly = counts[folder, suffix] >= max(_FEWEST_CONFIGS, _LEAST_SHARE * len(paths))
        if is_mostly and not any((around, suffix) in taken for around in parents(folder)):
            taken.add((folder, suffix))
            yield f"{literal_pattern(posixpath.commonpath([_shelf(path)[0] for path in paths]))}/**/*{suffix}"
            yield from (f"!{literal_pattern(path)}" for path in paths if path not in configs)


def _shelf(path: str) -> Shelf:
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def _schema_name(link: Link) -> str | None:
    """How a setting names the schema of a whole config."""
    symbols = (load.schema.symbol for load in link.loads if not load.keys)
    return next((f"{one.path}:{one.definition.name}" for one in symbols if one and one.definition), None)
