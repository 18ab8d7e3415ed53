"""Where something that an import misses has gone, and which edit took it away."""

from collections import defaultdict
from collections.abc import Iterable

from reviewer.core.findings import Evidence, Location
from reviewer.repo.snapshot import parents
from reviewer.semantics.history import line_replacing
from reviewer.semantics.imports.failures import Failure, statements_of
from reviewer.semantics.imports.layout import Layout, stem_of
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.tree import Change, Tree


def home_of(name: str, tree: Tree) -> Location | None:
    """The definition of a top-level function, class or constant, if only one module has it."""
    paths = tree.shared(_definers).get(name, [])
    outline = tree.outline(paths[0]) if len(paths) == 1 else None
    definition = outline.get(name) if outline else None
    return Location(paths[0], definition.line, definition.line) if definition else None


def _definers(tree: Tree) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in tree.paths(".py"):
        for name in tree.shared(Scans).of(path).defined:
            found[name].append(path)
    return found


def import_name(module: str, importer: str, tree: Tree) -> str | None:
    """The absolute name by which a file surely reaches another module."""
    stem = stem_of(module)
    for root in parents(stem) if module != importer else ():
        parts = stem.removeprefix(root).lstrip("/").split("/")
        if all(map(str.isidentifier, parts)) and root in tree.shared(ImportPath).trusted_roots(parts[0], importer):
            return ".".join(parts)
    return None


def edit_that_broke(failure: Failure, evidence: Iterable[Evidence], tree: Tree) -> Location | None:
    """For an import on a line that the change left alone: the edit that removed or moved what it asks for."""
    change = tree.change
    if change is None or tree is change.base or change.adds(failure.statement.place):
        return None
    if removal := _removal(failure, change):
        return removal
    old_module = change.base.shared(Layout).module_at(failure.missing.stem)
    renamed = change.renames.get(old_module or "")
    places = [Location(step.path, step.line, step.line) for step in evidence if step.path and step.line]
    places += [Location(renamed, 1, 1)] if renamed else []
    place = next((one for one in places if one.path in change.by_path), None)
    if place is None:
        return Location(old_module, 0, 0) if old_module and old_module not in tree.snapshot else None
    if change.adds(place):
        return place
    line = next((hunk.added.start for hunk in change.by_path[place.path].hunks if hunk.added), place.line)
    return Location(place.path, line, line)


def _removal(failure: Failure, change: Change) -> Location | None:
    """The line that took the place of a name's definition or import."""
    owner, name, is_module = failure.missing
    if is_module or owner not in change.by_path or not (outline := change.base.outline(owner)):
        return None
    if definition := outline.get(name):
        return line_replacing(change, owner, definition.line)
    passing_on = (outline.imports.get(name), *outline.star_imports)
    lines = (one.alias.line for one in statements_of(owner, change.base) if one.request.dotted in passing_on)
    return next(filter(None, (line_replacing(change, owner, line) for line in lines)), None)
