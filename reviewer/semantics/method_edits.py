"""An edit that stays inside a class's methods, and so cannot matter to a file that names none of them."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from reviewer.semantics.classes.setters import SETTERS
from reviewer.semantics.words import words_in
from reviewer.tree import Change, Tree


class _ClassText(NamedTuple):
    """The code of each method, the rest of the class's code, and what decides which members it has."""

    methods: dict[str, str]
    rest: str
    members: Hashable


def methods_reached(name: str, path: str, change: Change) -> set[str] | None:
    """The edited methods of a top-level class, and those that lead to them.

    None if anything else about the class has changed, or if one of them is run without being named.
    """
    before, after = (_text_of(name, path, side) for side in (change.base, change.head))
    if before is None or after is None or (before.rest, before.members) != (after.rest, after.members):
        return None
    reached = {method for method, code in after.methods.items() if code != before.methods.get(method)}
    words = {method: words_in(code) for method, code in after.methods.items()}
    while callers := {method for method in words.keys() - reached if not reached.isdisjoint(words[method])}:
        reached |= callers
    runs_unnamed = any(method == "forward" or method.endswith("__") for method in reached)
    return None if runs_unnamed or reached & words_in(after.rest) else reached


def _text_of(name: str, path: str, tree: Tree) -> _ClassText | None:
    outline, source = tree.outline(path) if path in tree.snapshot else None, tree.source(path)
    if outline is None or source is None or name in outline.imports:
        return None
    named = [one for one in outline.definitions if one.name == name]
    if len(named) != 1 or (own := named[0]).kind != "class":
        return None
    inner = [one for one in outline.definitions if one.name.rpartition(".")[0] == name]
    rest = dict(enumerate(source.lines[own.line - 1 : own.end_line], own.line))
    methods: dict[str, str] = defaultdict(str)
    for one in inner:
        if one.kind == "function":
            lines = (rest.pop(line, "") for line in range(one.line, one.end_line + 1))
            methods[one.name.rpartition(".")[2]] += "\n".join(lines)
    setters = tree.readable_facts(SETTERS, [path]).get(path)
    members = (
        own.decorators,
        frozenset((one.name, one.kind, one.decorators) for one in inner),
        tuple(one.pattern for one in setters.setters) if setters else (),
    )
    return _ClassText(methods, "\n".join(filter(str.strip, rest.values())), members)
