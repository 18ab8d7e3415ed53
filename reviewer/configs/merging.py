"""Merging layers as OmegaConf does, keeping the origin of each value."""

from collections.abc import Callable

from msgspec.structs import replace

from reviewer.configs.references import dereference
from reviewer.configs.runs import Layer, Plan, Run
from reviewer.syntax.yaml_nodes import Keys, Node

OVERRIDE = "_override_"
# MMEngine's marker, which goes with `_base_` and holds at any depth.
DELETE = "_delete_"
EMPTY = Node("mapping", 0, 0)


class Merger:
    """Composes one run from the body that `body_of` gives for each layer, already under its package.

    `met_reference` tells whether something was merged into a `${...}`. OmegaConf then starts from a copy of
    what that refers to, so the result depends on keys elsewhere.
    """

    def __init__(self, run: Run, body_of: Callable[[Layer], Node]) -> None:
        self.met_reference = False
        self._body_of = body_of
        self._has_markers = run.dialect == "paths"
        self.config = self._composed(run.plan) if run.dialect != "plain" else body_of(run.layers[0])

    def _composed(self, plan: Plan) -> Node:
        config = EMPTY
        for step in plan:
            layer = self._body_of(step) if isinstance(step, Layer) else self._composed(step)
            # Merged in place, since a reference sees the keys of its own layer that came before it.
            config = replace(layer, entries=dict(config.entries))
            self._merge_into(config, layer, config, ())
        return config

    def _merge_into(self, target: Node, layer: Node, root: Node, keys: Keys) -> None:
        entries = target.entries
        for key, new in layer.entries.items():
            old = entries.get(key)
            if new.entries and (marker := self._marker(new, keys)):
                entries[key] = without_key(new, marker)
                continue
            if old and old.is_interpolation and (new.kind == "mapping" or new.is_missing):
                self.met_reference = True
                referred = dereference(root, (*keys, key))
                old = _copied(referred) if referred and referred.kind in ("mapping", "list") else old
            if old and old.kind == new.kind == "mapping":
                entries[key] = merged = replace(new, entries=dict(old.entries))
                self._merge_into(merged, new, root, (*keys, key))
            else:
                entries[key] = old if old and new.is_missing else new

    def _marker(self, section: Node, keys: Keys) -> str | None:
        """The key with which a section asks to replace what it inherits."""
        if self._has_markers:
            for marker in (DELETE,) if keys else (OVERRIDE, DELETE):
                if marker in section.entries and section.entries[marker].is_true:
                    return marker
        return None


def _copied(node: Node) -> Node:
    return replace(node, entries={key: _copied(child) for key, child in node.entries.items()})


def without_key(mapping: Node, key: str) -> Node:
    """A mapping less one of its entries."""
    return replace(mapping, entries={name: value for name, value in mapping.entries.items() if name != key})


def under(package: Keys, body: Node) -> Node:
    """`body` nested in the keys of a package."""
    for key in reversed(package):
        body = Node("mapping", body.line, body.end_line, entries={key: body}, path=body.path)
    return body
