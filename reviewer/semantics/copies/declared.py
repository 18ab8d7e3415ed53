"""The copies that the settings and the copy map declare."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.core.errors import ReviewerError
from reviewer.core.findings import Location
from reviewer.core.wording import nearest
from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import Snapshot, parents
from reviewer.semantics.copies.maps import MAPS, MapEntry
from reviewer.tree import Tree


class Pair(NamedTuple):
    """A source and a copy of it. Either may be absent. `declared_at` is None for a pair from the settings."""

    source: str
    copy: str
    declared_at: Location | None = None


class DeclaredCopies:
    """Get one with `tree.shared(DeclaredCopies)`. Raises ReviewerError if `[copies] map` names no map.

    `declarations` are as written: files or folders. `pairs` are files, with each folder listed.
    `unread` holds the path and the reason for each declaration that could not be followed.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.unread: list[tuple[str | None, str]] = []
        listed = [Pair(source, copy) for source, copies in tree.settings.copies.sources.items() for copy in copies]
        self.declarations = [pair for written in (*listed, *self._mapped()) for pair in self._resolved(written)]
        files = (pair for declared in self.declarations for pair in _files(declared, tree.snapshot))
        self.pairs = list({(pair.source, pair.copy): pair for pair in files}.values())
        self._sources = {pair.copy: pair.source for pair in self.pairs}

    def original(self, path: str) -> str:
        """The file from which this one is copied, through any chain of copies, or else the path itself."""
        chain = [path]
        while (source := self._sources.get(chain[-1])) and source not in chain:
            chain.append(source)
        # Files declared as copies of each other must agree on one original.
        return min(chain[chain.index(source) :]) if source else chain[-1]

    def _mapped(self) -> Iterator[Pair]:
        tree = self._tree
        if not (setting := tree.settings.copies.map):
            return
        written, _, name = setting.rpartition(":")
        path = tree.snapshot.resolve(written) or ""
        maps = _maps_at(path, tree.snapshot, tree)
        if name not in maps:
            # A change that moves the map is reviewed under settings that still name the old place.
            if tree.focus is None or not (path in tree.focus or name in _maps_at(path, tree.policy, tree)):
                raise ReviewerError(f"settings: `copies.map` is {setting!r}, but {_fault(path, name, maps, tree)}")
            self.unread.append((None, f"the copy map {setting} cannot be read after this change"))
        for entry in maps.get(name, []):
            if entry.source is None or entry.copy is None:
                self.unread.append((path, f"line {entry.line} of the copy map is not made of plain paths"))
            else:
                yield Pair(entry.source, entry.copy, Location(path, entry.line, entry.line))

    def _resolved(self, pair: Pair) -> Iterator[Pair]:
        snapshot = self._tree.snapshot
        source, copy = (_own_path(path, snapshot) for path in (pair.source, pair.copy))
        # As with `cp`, a file that is copied to a folder keeps its name.
        if source and source in snapshot and copy in snapshot.folders:
            copy = _own_path(f"{copy}/{posixpath.basename(pair.source)}", snapshot)
        if not source or not copy:
            where = pair.declared_at.path if pair.declared_at else None
            self.unread.append((where, f"{pair.copy if source else pair.source} is not a path inside the repository"))
        # A link to the source cannot drift.
        elif source != copy:
            yield pair._replace(source=source, copy=copy)


def _own_path(written: str, snapshot: Snapshot) -> str | None:
    """The resolved path, unless it leaves the tree or leads into a submodule."""
    path = snapshot.resolve(written)
    around = (snapshot.entries.get(place) for place in (path, *parents(path))) if path else ()
    return None if any(entry and entry.kind == "submodule" for entry in around) else path


def _maps_at(path: str, snapshot: Snapshot, tree: Tree) -> dict[str, list[MapEntry]]:
    maps = tree.analyser.facts(MAPS, snapshot, [path])[path] if path in snapshot else None
    return maps if isinstance(maps, dict) else {}


def _fault(path: str, name: str, maps: dict[str, list[MapEntry]], tree: Tree) -> str:
    if path not in tree.snapshot:
        return "that names no file; write FILE:NAME, with the path from the repository's root"
    remedy = nearest(name, maps) if maps else "name a dict literal at the top level of a file that parses"
    return f"{path} has no dict `{name}`; {remedy}"


def _files(declared: Pair, snapshot: Snapshot) -> list[Pair]:
    """A pair of files as it is, and a pair of folders as the files that stand in either."""
    source, copy, _ = declared
    if source not in snapshot.folders:
        return [declared]
    names = {
        path.removeprefix(f"{folder}/")
        for folder, other in ((source, copy), (copy, source))
        for path in snapshot.files
        if path.startswith(f"{folder}/") and not (is_within(other, folder) and is_within(path, other))
    }
    pairs = ([snapshot.resolve(posixpath.join(folder, name)) for folder in (source, copy)] for name in sorted(names))
    return [declared._replace(source=one, copy=other) for one, other in pairs if one and other and one != other]
