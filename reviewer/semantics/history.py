"""What a change did to definitions."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reviewer.core.findings import Finding, Location
from reviewer.facts.fact import OUTLINE
from reviewer.semantics.modules import Symbol
from reviewer.semantics.words import Words
from reviewer.syntax.python.outline import Definition
from reviewer.tree import Change, Tree


class Removal(NamedTuple):
    """A definition at base that its file has lost.

    `replacement` is the line that stands in its place at head, unless the file is gone. `successor` is the name
    of a definition that is new on that line, as after a rename.
    """

    name: str
    symbol: Symbol
    replacement: Location | None
    successor: str | None


class History:
    """Get one with `change.head.shared(History)`.

    `lost` has the functions, classes, variables, fields and attributes that the changed files have lost, by the
    last part of their names.
    """

    def __init__(self, head: Tree) -> None:
        assert head.change
        self._change: Change = head.change
        self.is_defined = cache(self._is_defined)
        self.lost: dict[str, list[Removal]] = defaultdict(list)
        for diff in self._change.files:
            if diff.old_path and diff.old_path.endswith(".py"):
                for removal in self._lost_by(diff.old_path, diff.path):
                    self.lost[removal.name].append(removal)
        self.lost = dict(self.lost)

    def removals(self, name: str) -> list[Removal]:
        """Where a name stood, if the change removed its last definition in the repository."""
        return self.lost[name] if name in self.lost and not self.is_defined(name) else []

    def removed_names(self) -> list[str]:
        """The names whose last definition the change removed."""
        return sorted(filter(self.removals, self.lost))

    def holder(self, removal: Removal) -> Symbol | None:
        """The class or module at head that lost a definition, unless it is gone too."""
        old_path, definition = removal.symbol
        path = self._change.renames.get(old_path, "")
        if not definition or not (outline := self._change.head.outline(path) if path else None):
            return None
        if not (prefix := definition.name.rpartition(".")[0]):
            return Symbol(path)
        owner = outline.get(prefix)
        return Symbol(path, owner) if owner and owner.kind == "class" else None

    def _lost_by(self, old_path: str, path: str | None) -> Iterator[Removal]:
        before, after = self._change.base.outline(old_path), self._change.head.outline(path) if path else None
        # A file that cannot be parsed has lost nothing that we know of.
        if before is None or (path and after is None):
            return
        had = {one.name: one for one in reversed(before.definitions)}
        has = {one.name: one for one in reversed(after.definitions)} if after else {}
        new_on = {one.line: _last_part(one) for name, one in has.items() if name not in had}
        for definition in sorted((had[name] for name in had.keys() - has.keys()), key=lambda one: (one.line, one.name)):
            place = line_replacing(self._change, old_path, definition.line)
            successor = new_on.get(place.line) if place else None
            yield Removal(_last_part(definition), Symbol(old_path, definition), place, successor)

    def _is_defined(self, name: str) -> bool:
        head = self._change.head
        outlines = head.readable_facts(OUTLINE, sorted(head.shared(Words).files_with(name)))
        return any(_last_part(one) == name for outline in outlines.values() for one in outline.definitions)


def _last_part(definition: Definition) -> str:
    return definition.name.rpartition(".")[2]


def edit_behind(finding: Finding, change: Change) -> Location | None:
    """For a finding on a line that the change left alone: the first edit to a definition in its evidence."""
    if change.adds(finding.location):
        return None
    for step in finding.evidence:
        if step.path and step.line and (diff := change.by_path.get(step.path)):
            outline = change.head.outline(step.path)
            around = outline.around(step.line) if outline else []
            end = around[-1].end_line if around else step.line
            if line := diff.first_edit(step.line, end):
                return Location(step.path, line, line)
    return None


def line_replacing(change: Change, old_path: str, old_line: int) -> Location | None:
    """Where a line that the change removed or rewrote now stands; None if its file is gone."""
    diff = next((diff for diff in change.files if diff.old_path == old_path), None)
    if diff is None or diff.path is None or (source := change.head.source(diff.path)) is None or not source.lines:
        return None
    for hunk in diff.hunks:
        if old_line in hunk.removed:
            line = min(hunk.added.start + old_line - hunk.removed.start, max(hunk.added.start, hunk.added.stop - 1))
            line = min(line, len(source.lines))
            return Location(diff.path, line, line)
    return None


def change_behind(tree: Tree) -> Change | None:
    """The change whose head this is."""
    return tree.change if tree.change and tree.change.head is tree else None


def path_at_base(path: str, change: Change) -> str | None:
    """Where a file stood before a change, unless it is new."""
    diff = change.by_path.get(path)
    return diff.old_path if diff else path


def at_base(symbol: Symbol, change: Change) -> Symbol | None:
    """The same function or class before a change."""
    path = path_at_base(symbol.path, change)
    outline = change.base.outline(path) if path and path in change.base.snapshot else None
    before = outline.get(symbol.definition.name) if outline and symbol.definition else None
    is_alike = before and symbol.definition and before.kind == symbol.definition.kind
    return Symbol(path, before) if path and is_alike else None


def is_untouched(path: str, line: int, end_line: int, change: Change) -> bool:
    """Whether a change wrote none of these lines."""
    diff = change.by_path.get(path)
    return diff is None or not diff.adds(line, end_line)
