"""Where a file looks for a top-level name, and whether an installed package may be meant instead."""

import posixpath
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import parents
from reviewer.semantics.imports.layout import Layout, has_submodules, is_file, split_import
from reviewer.semantics.imports.projects import projects
from reviewer.semantics.imports.roots import Root, Roots, Standing
from reviewer.semantics.imports.scan import Request, Scans, code_of
from reviewer.semantics.libraries.distributions import OFTEN_INSTALLED
from reviewer.semantics.requirements import Requirements
from reviewer.semantics.units import Units
from reviewer.tree import PYTHON, Tree


class Search(NamedTuple):
    """The roots that may supply a name, in order. `is_contested`: so may a dependency, and none surely hides it."""

    roots: tuple[Root, ...] = ()
    is_contested: bool = False

    @property
    def standing(self) -> Standing:
        """How well we know that the name is ours."""
        return Standing.GUESSED if self.is_contested or not self.roots else max(one.standing for one in self.roots)


class ImportPath:
    """Get one with `tree.shared(ImportPath)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._layout = tree.shared(Layout)
        self._scans = tree.shared(Scans)
        self._roots = tree.shared(Roots)
        self._projects = tree.shared(projects)
        self._searches = cache(self._search)
        self._is_used = cache(self._find_use)
        self._installers = cache(self._find_installers)

    def search(self, module: str, importer: str) -> Search:
        """Where a file looks for the first part of a dotted name. A relative name has one sure root."""
        if module.startswith("."):
            folder = split_import(module, importer).folder
            return Search() if folder is None else Search((Root(folder, Standing.LEADING),))
        name = module.partition(".")[0]
        if name in sys.stdlib_module_names or not self._layout.holders(name):
            return Search()
        return self._searches(name, importer)

    def find(self, module: str, importer: str) -> list[str]:
        """The files and bare folders that an imported module may be, likeliest first."""
        parts = split_import(module, importer).parts
        found = (self._layout.module_at(root.folder, *parts) for root in self.search(module, importer).roots)
        return [path for path in found if path]

    def trusted_roots(self, module: str, importer: str) -> tuple[str, ...]:
        """The root that supplies a name, or all those of a namespace package. None where that is a bare guess."""
        search = self.search(module, importer)
        if search.standing is Standing.GUESSED:
            return ()
        folders = [root.folder for root in search.roots if root.standing > Standing.GUESSED]
        regular = [one for one in folders if self._is_regular(one, module.partition(".")[0])]
        if len(regular) > 1 and not any(root.folder == regular[0] for root in self._near(importer)):
            return ()
        return tuple(regular[:1] or folders)

    def is_used(self, module: str, importer: str) -> bool:
        """Whether other imports of a top-level name find what they ask for where this file looks."""
        name = module.partition(".")[0]
        return any(self._is_used(root.folder, name, False) for root in self.search(name, importer).roots)

    def is_made_here(self, name: str) -> bool:
        """Whether one of the tree's projects says that a top-level name is its own."""
        return any(name.lower() in project.names for project in self._projects.values())

    def is_dependency(self, name: str) -> bool:
        """Whether a distribution that the tree does not make may provide a top-level name."""
        is_installed = name in OFTEN_INSTALLED or self._tree.shared(Requirements).provides(name)
        return is_installed and not self.is_made_here(name)

    def _search(self, name: str, importer: str) -> Search:
        roots = [self._weighed(root, name) for root in self._candidates(name, importer)]
        if name == "conftest":
            # Each is loaded under this name, or its folder is on the path, depending on how pytest is started.
            around = (Root(folder, Standing.USED) for folder in parents(importer))
            roots = self._holding(name, importer, [*around, *roots])
            return Search(tuple(Root(folder, min(standing, Standing.KNOWN)) for folder, standing in roots))
        # A regular module wins over bare folders, wherever they stand in the order.
        if any(root.standing >= Standing.KNOWN and self._is_regular(root.folder, name) for root in roots):
            roots = [root for root in roots if self._is_regular(root.folder, name)]
            leading = (place for place, root in enumerate(roots) if root.standing is Standing.LEADING)
            roots = roots[: next(leading, len(roots)) + 1]
        if self._is_contested(name, importer, roots):
            return Search(tuple(root for root in roots if self._is_used(root.folder, name, True)), True)
        return Search(tuple(roots))

    def _candidates(self, name: str, importer: str) -> list[Root]:
        roots = self._holding(name, importer, [*self._roots.standard(importer), *self._installed(name, importer)])
        # Edits to the path cost a parse, and cannot matter for a name that stands in one known place.
        if len(roots) == len(self._layout.holders(name)) == 1 and roots[0].standing >= Standing.KNOWN:
            return roots
        roots = self._holding(name, importer, [*self._near(importer), *roots])
        # A config or a page has the path of whichever script reads it.
        if roots and self._tree.is_of_kind(importer, PYTHON):
            return roots
        return self._holding(name, importer, [*roots, *self._elsewhere(name)])

    def _near(self, importer: str) -> list[Root]:
        first, last = (self._roots.added(importer, is_first) for is_first in (True, False))
        return [*first, *self._roots.standard(importer), *last]

    def _holding(self, name: str, importer: str, roots: Iterable[Root]) -> list[Root]:
        """Each root that holds a name, at its first place and its best standing. No file means itself."""
        best: dict[str, Standing] = {}
        for folder, standing in roots:
            module = self._layout.module_at(folder, name)
            if module and (module != importer or has_submodules(module)):
                best[folder] = max(standing, best.get(folder, standing))
        return [Root(*item) for item in best.items()]

    def _installed(self, name: str, importer: str) -> Iterator[Root]:
        """What the tree's projects install. A declared recipe cannot count on another's packages."""
        unit_of = self._tree.shared(Units).declared_unit
        for folder in self._installers(name):
            yield Root(folder, Standing.KNOWN if unit_of(folder) in (None, unit_of(importer)) else Standing.GUESSED)

    def _find_installers(self, name: str) -> list[str]:
        return [
            root
            for project in self._projects.values()
            for root in project.roots
            if project.installs(root, name) and self._layout.module_at(root, name)
        ]

    def _elsewhere(self, name: str) -> list[Root]:
        """Packages in other parts of the tree, which only `PYTHONPATH` could bring within reach."""
        layout = self._layout
        return [
            Root(folder, Standing.GUESSED)
            for folder in layout.holders(name)
            if not layout.is_in_package(folder)
            if layout.is_package(posixpath.join(folder, name)) or posixpath.basename(folder) == "src"
        ]

    def _weighed(self, root: Root, name: str) -> Root:
        if root.standing is not Standing.GUESSED:
            return root
        is_only = len(self._layout.holders(name)) == 1
        return Root(root.folder, Standing.USED) if self._is_used(root.folder, name, is_only) else root

    def _find_use(self, folder: str, name: str, from_anywhere: bool) -> bool:
        """Whether an import asks for something that the module in a folder itself defines or contains."""
        return any(
            self._finds(request, folder, path)
            for path, request in self._scans.asking_for(name)
            if from_anywhere or is_within(path, folder.removesuffix("src").rstrip("/"))
        )

    def _finds(self, request: Request, folder: str, importer: str) -> bool:
        parts = request.module.split(".")
        module = self._layout.module_at(folder, *parts)
        if module is None or module == importer:
            return False
        defined = self._scans.of(module).defined
        if request.name:
            return request.name in defined or self._layout.module_at(folder, *parts, request.name) is not None
        return len(parts) > 1 or any(f"{parts[0]}.{one}" in code_of(self._tree, importer) for one in defined)

    def _is_contested(self, name: str, importer: str, roots: list[Root]) -> bool:
        regular = [root for root in roots if self._is_regular(root.folder, name)]
        at_top = [root for root in regular if self._roots.is_top(root.folder)]
        if any(self._hides_the_installed(root, name, importer) for root in at_top):
            return False
        if self.is_dependency(name):
            return not self._was_ours(name, roots)
        # Lower down, a folder is often named for the library that it adapts, whatever pip calls that.
        is_low = not any(root.standing >= Standing.KNOWN and self._is_shipped(root.folder) for root in roots)
        return is_low and self._tree.shared(Requirements).may_provide(name)

    def _hides_the_installed(self, root: Root, name: str, importer: str) -> bool:
        if root.standing is Standing.LEADING:
            return True
        is_member = is_within(importer, posixpath.join(root.folder, name)) and not self._scans.of(importer).is_script
        return is_member and self._is_used(root.folder, name, False)

    def _is_shipped(self, folder: str) -> bool:
        return self._roots.is_top(folder) or any(folder in project.roots for project in self._projects.values())

    def _was_ours(self, name: str, roots: list[Root]) -> bool:
        """A change cannot disown a package, and so hide its broken imports, by listing it as a requirement."""
        if (change := self._tree.change) is None or self._tree is change.base:
            return False
        before = change.base.shared(Layout)
        stood = any(root.standing > Standing.GUESSED and before.module_at(root.folder, name) for root in roots)
        return stood and not change.base.shared(ImportPath).is_dependency(name)

    def _is_regular(self, folder: str, name: str) -> bool:
        return is_file(self._layout.module_at(folder, name) or "")
