"""The functions, classes and constants that a change adds, edits or removes."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from reviewer.facts.fact import OUTLINE
from reviewer.repo.diff import FileDiff
from reviewer.syntax.python.outline import Definition, Outline
from reviewer.tree import Change


class ChangedDefinition(Struct, frozen=True):
    """`name` is dotted within its file. An added or removed class stands for its members."""

    path: str
    name: str
    how: Literal["added", "changed", "removed"]


def changed_definitions(change: Change, diffs: Iterable[FileDiff]) -> list[ChangedDefinition]:
    """The changed definitions in those Python files that parse on both sides."""
    python = [diff for diff in diffs if diff.hunks and (diff.path or diff.old_path or "").endswith(".py")]
    before = change.base.facts(OUTLINE, (diff.old_path for diff in python if diff.old_path))
    after = change.head.facts(OUTLINE, (diff.path for diff in python if diff.path))
    return [
        found
        for diff in python
        if (not diff.old_path or diff.old_path in before) and (not diff.path or diff.path in after)
        for found in _in_file(diff, reachable(before.get(diff.old_path or "")), reachable(after.get(diff.path or "")))
    ]


def reachable(outline: Outline | None) -> list[Definition]:
    """Functions, classes, their fields and constants: not the insides of functions, nor a script's variables."""
    definitions = outline.definitions if outline else ()
    functions = {definition.name for definition in definitions if definition.kind == "function"}
    return [
        definition
        for definition in definitions
        if definition.kind != "attribute" and functions.isdisjoint(owners(definition.name))
        if definition.kind != "variable" or "." in definition.name or definition.name.isupper()
    ]


def owners(name: str) -> list[str]:
    """The definitions around a dotted name: `A` and `A.B` for `A.B.c`."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts))]


def _in_file(diff: FileDiff, old: list[Definition], new: list[Definition]) -> Iterator[ChangedDefinition]:
    path = diff.path or diff.old_path or ""
    old_names, new_names = dict.fromkeys(item.name for item in old), dict.fromkeys(item.name for item in new)
    edited = _holding(old, (hunk.removed for hunk in diff.hunks)) | _holding(new, (hunk.added for hunk in diff.hunks))
    # A class is not "changed" by the blank lines and decorators around a member that is listed itself.
    listed = edited | (old_names.keys() ^ new_names.keys())
    edited -= {owner for name in listed for owner in owners(name)}
    for name in new_names:
        if name not in old_names and all(owner in old_names for owner in owners(name)):
            yield ChangedDefinition(path, name, "added")
        elif name in old_names and name in edited:
            yield ChangedDefinition(path, name, "changed")
    for name in old_names:
        if name not in new_names and all(owner in new_names for owner in owners(name)):
            yield ChangedDefinition(path, name, "removed")


def _holding(definitions: list[Definition], runs: Iterable[range]) -> set[str]:
    return {
        item.name for run in runs if run for item in definitions if run.start <= item.end_line and item.line < run.stop
    }
