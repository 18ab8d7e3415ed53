"""A change by the parts of the tree that it touches."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from reviewer.checks.walkthrough.definitions import ChangedDefinition, changed_definitions
from reviewer.checks.walkthrough.files import ChangedFile
from reviewer.checks.walkthrough.values import ChangedValue, changed_values
from reviewer.semantics.units import Units
from reviewer.tree import Change, Tree


class Area(Struct, frozen=True):
    """A recipe or a folder, with the lines added and removed in it. The root is named `.`."""

    name: str
    paths: tuple[str, ...]
    added: int
    removed: int
    definitions: tuple[ChangedDefinition, ...]
    values: tuple[ChangedValue, ...]


def changed_areas(change: Change, files: Sequence[ChangedFile]) -> tuple[Area, ...]:
    """The areas, those with most to read first. Tests are counted, but their definitions are not listed."""
    by_area = defaultdict(list)
    for file in files:
        by_area[_area(file.path, change.head if file.diff.path else change.base)].append(file)
    definitions = defaultdict(list)
    for found in changed_definitions(change, (file.diff for file in files if file.kind == "source")):
        definitions[found.path].append(found)
    return tuple(
        Area(
            name,
            tuple(file.path for file in members),
            sum(file.added for file in members),
            sum(file.removed for file in members),
            tuple(found for file in members for found in definitions[file.path]),
            tuple(value for file in members if file.kind == "config" for value in changed_values(change, file.diff)),
        )
        for name, members in sorted(by_area.items(), key=lambda area: -sum(file.lines_to_read for file in area[1]))
    )


def _area(path: str, tree: Tree) -> str:
    """A recipe, or else two folders down. `src` holds everything, so it is not counted."""
    if unit := tree.shared(Units).likely_unit(path):
        return unit
    return "/".join(path.split("/")[:-1][: 2 + path.startswith("src/")]) or "."
