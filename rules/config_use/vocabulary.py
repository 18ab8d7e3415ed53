"""The keys that a tree's configs set, wherever they are run."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Tree
from reviewer.configs.composer import Composer
from reviewer.repo.snapshot import parents
from reviewer.semantics.units import Units
from reviewer.syntax.yaml_nodes import Node

from .terms import KeyPath

_USUAL = 0.7


class Vocabulary:
    """Get one with `tree.shared(Vocabulary)`. `setters` holds each key's value in each composed config."""

    def __init__(self, tree: Tree) -> None:
        self.setters: dict[KeyPath, dict[str, Node]] = {}
        self.units: defaultdict[KeyPath, set[str | None]] = defaultdict(set)
        self.children: defaultdict[KeyPath, set[str]] = defaultdict(set)
        self.sections_with: defaultdict[str, set[KeyPath]] = defaultdict(set)
        for path, config in whole_configs(tree):
            unit = tree.shared(Units).likely_unit(path)
            for key, node in config.walk():
                self.setters.setdefault(key, {})[path] = node
                self.units[key].add(unit)
        for key in self.setters.keys() - {()}:
            self.children[key[:-1]].add(key[-1])
            self.sections_with[key[-1]].add(key[:-1])

    def is_usual(self, key: KeyPath) -> bool:
        """Whether most of the configs that have a key's section have the key."""
        return len(self.setters.get(key, ())) >= max(2, _USUAL * len(self.setters.get(key[:-1], ())))

    def nearest(self, key: KeyPath, path: str) -> Node:
        """A key's value in the config, of those that set it, that is nearest to a path."""
        around = set(parents(path))
        config = max(self.setters[key], key=lambda other: len(around.intersection(parents(other))))
        node = self.setters[key][config]
        return node if node.path and node.line else replace(node, path=config, line=1)


def whole_configs(tree: Tree) -> Iterator[tuple[str, Node]]:
    """The configs that compose without a problem, with their values."""
    composer = tree.shared(Composer)
    for path, file in composer.files.items():
        if not (file.unusable or (run := composer.run(path)).problems or run.is_open):
            yield path, composer.compose(run)
