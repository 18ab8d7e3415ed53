"""Merging layers as OmegaConf does, keeping the origin of each value."""

from collections.abc import Callable

from msgspec.structs import replace

from reviewer.configs.references import dereference
from reviewer.configs.runs import Layer, Plan, Run
from reviewer.syntax.yaml import MOST_LEVELS, MOST_VALUES
from reviewer.syntax.yaml_nodes import Keys, Node

OVERRIDE = "_override_"
# The keys, with their values, by which a section replaces what it inherits. MMEngine's `_delete_` and PaddleSeg's
# `_inherited_` hold at any depth, and `_override_` only directly under a top-level key.
MARKERS = {OVERRIDE: "true", "_delete_": "true", "_inherited_": "false"}
EMPTY = Node("mapping", 0, 0)


class Merger:
    """Composes one run from the body that `body_of` gives for each layer, already under its package.

    `is_entangled` tells whether a value may depend on keys elsewhere. That happens in two ways. What is merged
    into a `${...}` starts from a copy of what that refers to. And Hydra merges into the very sections and lists of
    a file that it loaded at the top level, so a file that is included again brings those edits along.
    """

    def __init__(self, run: Run, body_of: Callable[[Layer], Node]) -> None:
        self.is_entangled = False
        self._body_of = body_of
        self._has_markers = run.dialect == "paths"
        self._values_copied = 0
        self._included_again = run.included_again
        self._edited_files: dict[str, Node] = {}
        self._edited_sections: set[int] = set()
        self._list_homes: dict[Keys, dict[str, Node]] = {}
        self.config = self._composed(run.plan) if run.dialect != "plain" else body_of(run.layers[0])

    def _composed(self, plan: Plan) -> Node:
        config = EMPTY
        for step in plan:
            layer = self._loaded(step) if isinstance(step, Layer) else self._composed(step)
            # Merged in place, since a reference sees the keys of its own layer that came before it.
            config = replace(layer, entries=dict(config.entries))
            self._merge_into(config, layer, config, ())
        return config

    def _loaded(self, layer: Layer) -> Node:
        if layer.path in self._included_again and not layer.package and layer.path not in self._edited_files:
            self.is_entangled = True
            body = self._edited_files[layer.path] = _copied(self._body_of(layer))
            self._edited_sections |= {id(node.entries) for _, node in body.walk() if node.kind == "mapping"}
        if edited := self._edited_files.get(layer.path):
            return under(layer.package, _copied(edited)) if layer.package else edited
        return self._body_of(layer)

    def _merge_into(self, target: Node, layer: Node, root: Node, keys: Keys) -> None:
        entries = target.entries
        for key, new in layer.entries.items():
            old = entries.get(key)
            if new.entries and (marker := self._marker(new, keys)):
                entries[key] = without_key(new, marker)
                continue
            if old and old.is_interpolation and (new.kind == "mapping" or new.is_missing):
                self.is_entangled = True
                old = self._referred(root, (*keys, key)) or old
            if old and old.kind == new.kind == "mapping":
                section = old.entries if id(old.entries) in self._edited_sections else dict(old.entries)
                entries[key] = merged = replace(new, entries=section)
                self._merge_into(merged, new, root, (*keys, key))
            else:
                entries[key] = old if old and new.is_missing else new
                if new.kind == "list" and self._edited_files:
                    self._edit_list(old, layer, (*keys, key))

    def _edit_list(self, old: Node | None, layer: Node, keys: Keys) -> None:
        """A list that replaces another is written into it, and so into the file that it came from."""
        key = keys[-1]
        if old is None or old.kind != "list":
            self._list_homes[keys] = layer.entries if id(layer.entries) in self._edited_sections else {}
        elif (home := self._list_homes.get(keys, {})).get(key) is old:
            home[key] = layer.entries[key]

    def _referred(self, root: Node, keys: Keys) -> Node | None:
        """A copy of the section that a reference leads to. Copies of copies can double for ever, hence the limits."""
        referred = dereference(root, keys)
        if referred is None or referred.kind not in ("mapping", "list"):
            return None
        for inner, _ in referred.walk(keys):
            self._values_copied += 1
            if self._values_copied > MOST_VALUES or len(inner) > MOST_LEVELS:
                return None
        return _copied(referred)

    def _marker(self, section: Node, keys: Keys) -> str | None:
        """The key with which a section asks to replace what it inherits."""
        if self._has_markers:
            for marker, wanted in MARKERS.items():
                value = section.entries.get(marker)
                if value and (value.kind, value.text) == ("bool", wanted) and not (keys and marker == OVERRIDE):
                    return marker
        return None


def _copied(node: Node) -> Node:
    if node.kind != "mapping":
        return node
    return replace(node, entries={key: _copied(child) for key, child in node.entries.items()})


def without_key(mapping: Node, key: str) -> Node:
    """A mapping less one of its entries."""
    return replace(mapping, entries={name: value for name, value in mapping.entries.items() if name != key})


def under(package: Keys, body: Node) -> Node:
    """`body` nested in the keys of a package."""
    for key in reversed(package):
        body = Node("mapping", body.line, body.end_line, entries={key: body}, path=body.path)
    return body
