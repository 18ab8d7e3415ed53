"""Which file a path means, when it was written for a reader who knows where to stand."""

import posixpath
import re
from collections import defaultdict

from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import parents
from reviewer.semantics.ignored import is_untracked
from reviewer.semantics.units import Units
from reviewer.syntax.shell.words import HOLE, TOP
from reviewer.tree import Tree


class Places:
    """Get one with `tree.shared(Places)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._by_name = defaultdict(list)
        for path in sorted(tree.snapshot.entries):
            self._by_name[posixpath.basename(path)].append(path)

    def named_like(self, path: str) -> list[str]:
        """The files with the same last part."""
        return self._by_name.get(posixpath.basename(path), [])

    def find(self, written: str, page: str, folder: str = "") -> list[str]:
        """The files that a path may mean: one that is reached from around the page, or else all that end so."""
        for start in _starts(page, folder):
            path = self._tree.snapshot.resolve(posixpath.join(start, written))
            if path and path in self._tree.snapshot.entries:
                return [path]
        ending = "/" + re.sub(r"^(\.\.?/)+", "", written)
        return [path for path in self.named_like(written) if f"/{path}".endswith(ending)]

    def only(self, written: str, page: str, folder: str = "") -> str | None:
        """The one file that a command's word can mean. If its start is not known, the rest decides."""
        if written.startswith(TOP):
            path = self._tree.snapshot.resolve(written[1:].lstrip("/"))
            return path if path in self._tree.snapshot.entries else None
        if HOLE in written:
            written = written.rpartition(HOLE)[2].partition("/")[2]
        found = self.find(written, page, folder) if written else []
        near = [path for path in found if self.is_near(path, page)] if len(found) > 1 else found
        return near[0] if len(near) == 1 else None

    def is_near(self, path: str, page: str) -> bool:
        """Whether a page may name this file by the end of its path: not if they belong to different recipes."""
        units = self._tree.shared(Units)
        mine, theirs = units.likely_unit(page), units.likely_unit(path)
        return not mine or not theirs or is_within(theirs, mine) or is_within(mine, theirs)

    def anchored(self, written: str, page: str, folder: str = "") -> str | None:
        """The full path, if the folder that a path starts with is one of ours. Otherwise it may be anyone's."""
        top = re.match(r"(?:\.\.?/)*[^/]+(?=/)", written.removeprefix("./"))
        snapshot = self._tree.snapshot
        likely = [*parents(page)[:2], self._tree.shared(Units).likely_unit(page) or "", ""]
        inside = [folder[1:].lstrip("/")] if folder.startswith(TOP) else [posixpath.join(one, folder) for one in likely]
        for start in [*inside, *likely]:
            if top and top[0] != ".." and snapshot.resolve(posixpath.join(start, top[0])) in snapshot.folders:
                return snapshot.resolve(posixpath.join(start, written))
        return None

    def is_untracked(self, path: str) -> bool:
        """Whether a file may exist without being in the tree: it is ignored, or lies in a submodule."""
        return is_untracked(path, self._tree)


def _starts(page: str, folder: str) -> list[str]:
    around = parents(page)
    if folder.startswith(TOP):
        return [folder[1:].lstrip("/"), *around]
    return [*(posixpath.join(start, folder) for start in around if folder), *around]
