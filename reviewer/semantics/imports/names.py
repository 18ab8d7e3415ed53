"""Whether a module has a name: by its own code, through a star import, or as a submodule."""

import posixpath
from functools import cache

from reviewer.semantics.imports.answers import Answer, Missing, Verdict, unknown
from reviewer.semantics.imports.layout import Layout, has_submodules, is_file, stem_of
from reviewer.semantics.imports.namespaces import NAMESPACE, Namespace
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.semantics.imports.supply import Supply
from reviewer.tree import Tree

_OF_EVERY_MODULE = (
    *("__annotations__", "__builtins__", "__cached__", "__class__", "__dict__", "__doc__", "__file__", "__loader__"),
    *("__name__", "__package__", "__path__", "__spec__"),
)


class Names:
    """Get one with `tree.shared(Names)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._layout = tree.shared(Layout)
        self._scans = tree.shared(Scans)
        self._answers = cache(self._answer)

    def has(self, module: str, name: str, importer: str = "") -> Answer:
        """For the file or bare folder `module`. A package that asks itself for a name does not have it by that."""
        return self._answers(module, name, importer == module)

    def may_have(self, module: str, name: str) -> bool:
        """Whether a module has a name, or anything that we cannot follow may give it one."""
        return self.has(module, name).verdict is not Verdict.NO or self._layout.is_namespace(module)

    def makes_names(self, path: str) -> bool:
        """Whether a file may give itself names that no statement spells out."""
        return bool((namespace := self._namespace(path)) and namespace.makes_names)

    def lacking(self, missing: Missing, last_part: str = "") -> Answer:
        """The answer for a submodule that has no Python file, on the way to a module called `last_part`."""
        stem, supply = missing.stem, self._tree.shared(Supply)
        if reason := supply.unread_source(stem):
            return unknown(reason)
        folder = posixpath.dirname(stem)
        if folder in self._tree.snapshot.folders and not self._layout.module_at(folder):
            return unknown("a build may fill this folder, which holds no Python", missing)
        if reason := supply.build(stem, last_part):
            return unknown(reason, missing)
        return Answer(Verdict.NO, True, missing=missing)

    def _answer(self, module: str, name: str, is_own: bool) -> Answer:
        stem = posixpath.join(stem_of(module), name)
        if has_submodules(module) and (self._layout.module_at(stem) or stem in self._tree.snapshot.folders):
            return Answer(Verdict.YES, True, module=self._layout.module_at(stem) or stem)
        if name in _OF_EVERY_MODULE:
            return Answer(Verdict.YES, True, module=module)
        missing = Missing(module, name, False)
        if is_file(module) and (bound := self._binding(module, name, is_own, set())):
            return bound
        if has_submodules(module):
            return self.lacking(missing)
        return Answer(Verdict.NO, True, missing=missing)

    def _binding(self, path: str, name: str, is_own: bool, seen: set[str]) -> Answer | None:
        """None where a file surely does not bind a name."""
        scan, found = self._scans.of(path), Answer(Verdict.YES, True, module=path)
        if name in scan.defined or (name in scan.imported and not is_own):
            return found
        # In this order, one parse gives both.
        namespace, outline = self._namespace(path), self._tree.outline(path)
        if not outline or not namespace:
            return unknown(f"`{path}` cannot be read")
        imported = outline.imports.get(name)
        if outline.get(name) or (imported and not (is_own and self._is_circular(imported, path))):
            return found
        seen.add(path)
        through = list(filter(None, (self._through_star(star, name, path, seen) for star in outline.star_imports)))
        if any(answer.verdict is Verdict.YES for answer in through):
            return found
        if "__getattr__" in outline.imports or outline.get("__getattr__") or namespace.makes_names:
            return unknown(f"`{path}` makes names as it runs")
        return next(iter(through), None)

    def _is_circular(self, imported: str, path: str) -> bool:
        module, dot, _ = imported.rpartition(".")
        return path in self._tree.shared(ImportPath).find(module if module.strip(".") else module + dot, path)

    def _through_star(self, star: str, name: str, importer: str, seen: set[str]) -> Answer | None:
        import_path = self._tree.shared(ImportPath)
        modules = import_path.find(star, importer)
        if not modules or not import_path.trusted_roots(star, importer):
            return unknown(f"`{importer}` imports everything from `{star}`")
        for module in (one for one in modules if is_file(one) and one not in seen):
            namespace = self._namespace(module)
            if namespace and namespace.exported is not None:
                if name in namespace.exported:
                    return Answer(Verdict.YES, True)
            elif not name.startswith("_") or not namespace or namespace.has_all:
                if self._layout.module_at(stem_of(module), name) and has_submodules(module):
                    return Answer(Verdict.YES, True)
                if bound := self._binding(module, name, False, seen):
                    return bound
        return None

    def _namespace(self, path: str) -> Namespace | None:
        return self._tree.readable_facts(NAMESPACE, [path]).get(path)
