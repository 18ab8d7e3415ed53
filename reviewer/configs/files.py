"""A tree's YAML files, and what each says about its parents."""

import re
from functools import cached_property

from reviewer.configs.merging import EMPTY, without_key
from reviewer.configs.references import Reference, references_in
from reviewer.facts.extraction import Failure
from reviewer.facts.fact import YAML
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Keys, Node, YamlFile
from reviewer.tree import Tree

DEFAULTS = "defaults"

_RELATIVE_STEM = re.compile(r"\.\.?/(.*/)?[\w-]+")


class ConfigFile:
    """One YAML file. `unusable` says why it cannot be merged with others, if it cannot."""

    def __init__(self, path: str, read: YamlFile | Failure, parent_keys: tuple[str, ...]) -> None:
        self.path = path
        self.yaml = YamlFile() if isinstance(read, Failure) else read
        self.unreadable = read.reason if isinstance(read, Failure) else None
        self._top = self.yaml.documents[0] if self.yaml.documents else EMPTY
        entries = self._top.entries
        named = (key for key in parent_keys if key in entries and _names_paths(key, entries[key]))
        self.path_key = next(named, None)
        self.has_defaults_list = DEFAULTS in entries and _is_defaults_list(entries[DEFAULTS])
        self.parent_key = self.path_key or (DEFAULTS if self.has_defaults_list else None)
        self.unusable = self.unreadable or ("it holds several documents" if len(self.yaml.documents) > 1 else None)
        # Which of two such keys its loader follows, and in which order, cannot be told.
        if other := next(named, DEFAULTS if self.has_defaults_list and self.parent_key != DEFAULTS else None):
            self.unusable = f"it names parents under both `{self.parent_key}` and `{other}`"

    @property
    def parents(self) -> tuple[Node, ...]:
        """The entries that name parents."""
        if self.parent_key is None:
            return ()
        node = self._top.entries[self.parent_key]
        return node.items if node.kind == "list" else (node,)

    @cached_property
    def body(self) -> Node:
        """The file's own keys, without the one that names its parents."""
        return (without_key(self._top, self.parent_key) if self.parent_key else self._top).placed(self.path)

    @cached_property
    def with_dollar(self) -> list[tuple[Keys, Node]]:
        """The strings in the body that hold a `$`."""
        return [(keys, node) for keys, node in self.body.walk() if "$" in node.text and node.kind == "string"]

    @cached_property
    def references(self) -> list[tuple[Keys, Node, Reference]]:
        """Each `${a.b}` in the body, with the value that holds it and that value's keys."""
        return [(keys, node, reference) for keys, node in self.with_dollar for reference in references_in(node.text)]


def config_files(tree: Tree) -> dict[str, ConfigFile]:
    """Every YAML file by path. Nothing is listed as skipped, since that depends on the rule that asks."""
    read = tree.analyser.facts(YAML, tree.snapshot, tree.paths(*YAML_SUFFIXES))
    return {path: ConfigFile(path, read[path], tree.settings.configs.parent_keys) for path in sorted(read)}


def _names_paths(key: str, node: Node) -> bool:
    """Under `defaults`, a list that holds anything but YAML files is Hydra's."""
    texts = [item.text if item.kind == "string" else "" for item in node.items or (node,)]
    if key == DEFAULTS and node.items:
        return all(text.endswith(YAML_SUFFIXES) for text in texts)
    return any(text.endswith(YAML_SUFFIXES) or _RELATIVE_STEM.fullmatch(text) for text in texts)


def _is_defaults_list(node: Node) -> bool:
    """Workflows, site generators and many others have a `defaults` too, of another shape."""
    return node.kind == "list" and all(item.kind == "string" or _is_group_entry(item) for item in node.items)


def _is_group_entry(item: Node) -> bool:
    options = [value for key, value in item.entries.items() if key != "optional"]
    return len(options) == 1 and options[0].kind != "mapping"
