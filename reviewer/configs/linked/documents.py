"""A tree's configs, in YAML, TOML or JSON."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec.structs import replace

from reviewer.configs.composer import Composer
from reviewer.configs.merging import EMPTY
from reviewer.core.findings import Location
from reviewer.facts.extraction import Failure
from reviewer.facts.fact import Fact
from reviewer.repo.roles import is_written_by_a_tool, manifest_folder
from reviewer.repo.snapshot import parents
from reviewer.semantics.units import Units
from reviewer.semantics.words import WordIndex
from reviewer.syntax.documents import read_json, read_toml
from reviewer.syntax.source import YAML_SUFFIXES, Source
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.tree import Tree

CONFIG_SUFFIXES = (*YAML_SUFFIXES, ".toml", ".json")
NO_KEYS = "it has no keys"
FILE_NAME = re.compile(r"""["'/]([\w.-]+\.(?:ya?ml|toml|json))["']""")
"""Finds the last part of a config's path in quotes."""

_TOML: Fact[Node] = Fact(read_toml, Node, python=False)
_JSON: Fact[Node] = Fact(read_json, Node, python=False)
_CONFIG_SUFFIX = re.compile(r"""\.(?:ya?ml|toml|json)["']""")
_MOST_HOSTS = 3
_USUAL = 0.7


def _named_files(source: Source) -> set[str]:
    return set(FILE_NAME.findall(source.text)) if _CONFIG_SUFFIX.search(source.text) else set()


NAMED_FILES: Fact[set[str]] = Fact(_named_files, set[str], python=False)


class Documents:
    """Get one with `tree.shared(Documents)`. `paths` leaves out other tools' files: manifests, locks, hidden ones."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._composer = tree.shared(Composer)
        self.paths = [
            path
            for path in tree.paths(*CONFIG_SUFFIXES)
            if "/." not in f"/{path}" and manifest_folder(path) is None
            if not (is_written_by_a_tool(path) or path.endswith("reviewer.toml"))
        ]
        self._other = cache(self._read)

    @cached_property
    def words(self) -> WordIndex:
        """The words of the configs' text."""
        return WordIndex(self._tree, self.paths)

    def fault(self, path: str) -> str | None:
        """Why a file cannot be taken as a config."""
        if path in self._composer.files:
            fault = self._composer.files[path].unusable
        else:
            fault = read.reason if isinstance(read := self._other(path), Failure) else None
        return fault or (None if self.own(path).entries or self.parents(path) else NO_KEYS)

    def own(self, path: str) -> Node:
        """A file's own keys."""
        if path in self._composer.files:
            return self._composer.files[path].body
        return EMPTY if isinstance(read := self._other(path), Failure) else read

    def composed(self, path: str) -> Node:
        """A file's keys, with all that it inherits."""
        is_yaml = path in self._composer.files and not self.fault(path)
        return self._composer.compose(self._composer.run(path)) if is_yaml else self.own(path)

    def parents(self, path: str) -> frozenset[str]:
        """The other files that take part in a config."""
        file = self._composer.files.get(path)
        return self._composer.run(path).files - {path} if file and file.parents and not file.unusable else frozenset()

    def is_whole(self, path: str) -> bool:
        """Whether all of a config's values are known."""
        return not self.fault(path) and (path not in self._composer.files or self._composer.run(path).is_whole)

    def is_included(self, path: str) -> bool:
        """Whether another config can take this one in."""
        return path in self._composer.files and self._composer.is_included(path)

    def runs(self, path: str) -> Iterator[tuple[str, Node]]:
        """The configs in which a file's keys are seen, each with its values: itself, and some that may choose it."""
        if not self.fault(path):
            yield path, self.composed(path)
            hosts = self._composer.hosts(path) if path in self._composer.files else []
            for run in [run for run in hosts if run.choices][:_MOST_HOSTS]:
                yield run.path, self._composer.compose(run)

    def location(self, path: str, keys: Keys) -> Location:
        """A key's line in a file or, if it is not there, that of the nearest section around it."""
        body = self.own(path)
        line = next((node.line for length in range(len(keys), 0, -1) if (node := body.at(keys[:length]))), 1)
        return Location(path, line, line, ".".join(keys[:-1]), keys[-1])

    def _read(self, path: str) -> Node | Failure:
        read = self._tree.analyser.facts(_TOML if path.endswith(".toml") else _JSON, self._tree.snapshot, [path])[path]
        return read if isinstance(read, Failure) else read.placed(path)


def place_of(node: Node, keys: Keys) -> Location:
    """The line that sets a key."""
    return Location(node.path, node.line, node.line, ".".join(keys[:-1]), keys[-1])


class SetKeys:
    """The keys that whole configs set, wherever they are run. Get one with `tree.shared(SetKeys)`.

    `setters` holds each key's value in each composed config. JSON is left out, since it is mostly data.
    """

    def __init__(self, tree: Tree) -> None:
        documents = tree.shared(Documents)
        self.setters: dict[Keys, dict[str, Node]] = {}
        self.units: defaultdict[Keys, set[str | None]] = defaultdict(set)
        for path in documents.paths:
            if not path.endswith(".json") and documents.is_whole(path):
                unit = tree.shared(Units).likely_unit(path)
                for keys, node in documents.composed(path).walk():
                    self.setters.setdefault(keys, {})[path] = node
                    self.units[keys].add(unit)

    @cached_property
    def children(self) -> dict[Keys, set[str]]:
        """The names that are set in each section."""
        found = defaultdict(set)
        for keys in self.setters.keys() - {()}:
            found[keys[:-1]].add(keys[-1])
        return dict(found)

    @cached_property
    def sections_with(self) -> dict[str, set[Keys]]:
        """The sections in which each name is set."""
        found = defaultdict(set)
        for keys in self.setters.keys() - {()}:
            found[keys[-1]].add(keys[:-1])
        return dict(found)

    @cached_property
    def words(self) -> Counter[str]:
        """For each word, the number of names that have it between underscores."""
        return Counter(word for name in self.sections_with for word in set(name.split("_")))

    def is_usual(self, keys: Keys) -> bool:
        """Whether most of the configs that have a key's section have the key."""
        return len(self.setters.get(keys, ())) >= max(2, _USUAL * len(self.setters.get(keys[:-1], ())))

    def nearest(self, keys: Keys, path: str) -> Node:
        """A key's value in the config, of those that set it, that is nearest to a path."""
        around = set(parents(path))
        config = max(self.setters[keys], key=lambda other: len(around.intersection(parents(other))))
        node = self.setters[keys][config]
        return node if node.path and node.line else replace(node, path=config, line=1)
