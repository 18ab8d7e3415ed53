"""The config values that a change sets, alters or removes."""

from collections.abc import Iterator

from msgspec import Struct

from reviewer.facts.fact import YAML
from reviewer.repo.diff import FileDiff
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Node, YamlFile, same
from reviewer.tree import Change


class ChangedValue(Struct, frozen=True):
    """`key` is dotted. A side on which the key is absent is None."""

    path: str
    key: str
    before: str | None
    after: str | None


def changed_values(change: Change, diff: FileDiff) -> Iterator[ChangedValue]:
    """The values that differ in an edited YAML file. A new file is not listed key by key."""
    if not (diff.hunks and diff.old_path and diff.path and diff.path.endswith(YAML_SUFFIXES)):
        return
    before = change.base.facts(YAML, [diff.old_path]).get(diff.old_path)
    after = change.head.facts(YAML, [diff.path]).get(diff.path)
    if before is None or after is None:
        return
    old, new = _leaves(before), _leaves(after)
    for key in new | old:
        if not same(was := old.get(key), now := new.get(key)):
            yield ChangedValue(diff.path, key[1], was.shown() if was else None, now.shown() if now else None)


def _leaves(file: YamlFile) -> dict[tuple[int, str], Node]:
    return {
        (number, ".".join(keys)): node
        for number, document in enumerate(file.documents)
        for keys, node in document.leaves()
    }
