"""Which files import a module. No file is parsed for this, and each answer errs towards more files."""

from collections.abc import Iterable
from functools import cache

from reviewer.semantics.imports.layout import module_name
from reviewer.semantics.imports.scan import Naming, Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.tree import Tree


def importers_of_edits(head: Tree) -> set[str]:
    """The edited modules, and all that import one on either side. Use `change.head.shared(importers_of_edits)`."""
    assert head.change
    edited = [path for path in head.focus or () if path.endswith(".py")]
    found = head.shared(Importers).transitive(edited)
    # Only a file that is gone can have had importers that it has no longer, and that were not edited themselves.
    gone = [path for path in edited if path not in head.snapshot]
    return found | head.change.base.shared(Importers).transitive(gone) if gone else found


class Importers:
    """Get one with `tree.shared(Importers)`. The modules asked about need not exist, as after a deletion."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._scans = tree.shared(Scans)
        self._imports_of = cache(self._find_imports_of)

    def direct(self, path: str) -> list[str]:
        """The other files that name a module in an import."""
        return sorted({naming.importer for naming in self._imports_of(path)})

    def through_reexports(self, paths: Iterable[str]) -> set[str]:
        """The files that import these modules, or take a name that came from them out of another."""
        reached: set[str] = set()
        # A module, with the name in it that came from those asked about. With a star, any name may have.
        pending = [(path, "*") for path in paths]
        seen = set(pending)
        while pending:
            module, name = pending.pop()
            for importer, request, _ in self._imports_of(module):
                if name == "*" or not self._is_other_name(request.name, name, module):
                    reached.add(importer)
                    passed = (importer, name if request.name == "*" else request.name or "*")
                    if passed not in seen and request.name:
                        seen.add(passed)
                        pending.append(passed)
        return reached

    def transitive(self, paths: Iterable[str]) -> set[str]:
        """Some files, and all that import them however indirectly."""
        reached = set(paths)
        pending = list(reached)
        while pending:
            found = {naming.importer for naming in self._imports_of(pending.pop())} - reached
            reached |= found
            pending += found
        return reached

    def _is_other_name(self, asked: str, passed_on: str, module: str) -> bool:
        """Whether an import takes one name from a module, and surely not the one that the module passes on."""
        if asked in ("", "*", passed_on) or asked == module_name(module):
            return False
        scan = self._scans.of(module)
        # A name that is neither defined nor imported under its own spelling may be an alias.
        return asked in scan.defined or any(asked == request.name for request in scan.requests)

    def _find_imports_of(self, path: str) -> list[Naming]:
        search = self._tree.shared(ImportPath).search
        return [
            naming
            for naming in self._scans.naming(path)
            if naming.importer != path
            if naming.root is None
            or path not in self._scans.by_path
            or any(root.folder == naming.root for root in search(naming.request.module, naming.importer).roots)
        ]
