"""Whether anything in a tree says how a third-party module gets installed."""

import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property

from reviewer.repo.paths import is_within
from reviewer.repo.snapshot import parents
from reviewer.semantics.imports.layout import Layout
from reviewer.semantics.imports.projects import projects
from reviewer.semantics.imports.scan import Request, Scans
from reviewer.semantics.imports.search import ImportPath
from reviewer.semantics.imports.supply import Supply
from reviewer.semantics.installs import is_lock
from reviewer.semantics.libraries.distributions import ALWAYS_THERE, BRINGS, IMPORT_NAMES
from reviewer.semantics.requirements import Requirements, may_declare_requirements
from reviewer.tree import Tree

_INSTRUCTIONS = (".md", ".rst", ".yml", ".yaml")
# What a script installs straight from a repository may be imported under any name.
_FROM_A_REPOSITORY = re.compile(r"(?:install|@) git\+")


class Environment:
    """Get one with `tree.shared(Environment)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._requirements = tree.shared(Requirements)
        self._layout = tree.shared(Layout)

    def manifest_of(self, path: str) -> str | None:
        """The nearest file around this one that requires anything."""
        manifests = (one for folder in parents(path) for one in self._requirements.manifests(folder))
        return next(filter(self._requirements.declared_in, manifests), None)

    def is_beside_the_package(self, path: str) -> bool:
        """Whether a file stands in a folder of a project other than the packages whose requirements that lists."""
        project = next(filter(None, map(self._tree.shared(projects).get, parents(path))), None)
        if project is None or posixpath.dirname(path) == project.folder:
            return False
        stems = (posixpath.join(root, name) for root in project.roots for name in project.names)
        packages = [stem for stem in stems if self._layout.module_at(stem)]
        return bool(packages) and not any(is_within(path, package) for package in packages)

    def may_have(self, name: str, importer: str) -> bool:
        """Whether Python, the tree, a requirement or what it brings along may provide a top-level name."""
        if name in sys.stdlib_module_names or name in ALWAYS_THERE or name.startswith("_"):
            return True
        if self._is_ours(name, importer) or self._is_installed(name):
            return True
        # Where the project's own name is written down, it promises no package of another spelling.
        is_our_name = self._tree.shared(ImportPath).is_made_here(name.replace("_", ""))
        return not is_our_name and self._is_written_down(name, importer)

    def successor(self, requests: Sequence[Request], importer: str) -> str | None:
        """The one package of ours whose modules of the same names have all that is asked of another package."""
        packages = {
            name
            for folder in self._layout.holders(requests[0].module.split(".")[1])
            if (name := posixpath.basename(folder)) and not self._layout.is_in_package(posixpath.dirname(folder))
            if all(self._offers(folder, one) for one in requests) and self._tree.shared(ImportPath).find(name, importer)
        }
        return packages.pop() if len(packages) == 1 else None

    def _offers(self, package: str, request: Request) -> bool:
        module = self._layout.module_at(package, *request.module.split(".")[1:])
        return module is not None and request.name in self._tree.shared(Scans).of(module).defined

    def _is_ours(self, name: str, importer: str) -> bool:
        supply, snapshot = self._tree.shared(Supply), self._tree.snapshot
        stems = [posixpath.join(folder, name) for folder in parents(importer)]
        return bool(
            self._layout.holders(name)
            or self._tree.shared(ImportPath).is_made_here(name)
            or any(supply.unread_source(stem) or supply.build(stem, name) for stem in stems)
            or any(posixpath.basename(folder) == name for folder in snapshot.folders)
        )

    def _is_installed(self, name: str) -> bool:
        spellings = _spellings(name)
        return self._requirements.may_provide(name) or any(
            one in spellings or name.lower() in one.split("_") for one in self._brought_along
        )

    @cached_property
    def _brought_along(self) -> set[str]:
        locks = filter(is_lock, self._requirements.installers)
        found = [*self._requirements.distributions]
        found += (one.name for path in locks for one in self._requirements.installed_by(path))
        for name in found:
            found += [one for one in BRINGS.get(name, "").split() if one not in found]
        return set(found)

    def _is_written_down(self, name: str, importer: str) -> bool:
        """In a manifest, an installer or `.gitmodules`, in any way; in a page or the file itself, after `install`."""
        spelt = "|".join("[-_.]?".join(one.replace("_", "")) for one in _spellings(name))
        anywhere = re.compile(rf"(?i)(?<![a-z0-9])(?:py)?(?:{spelt})(?![a-z0-9])")
        in_a_command = re.compile(
            rf"(?:install|\badd|--with|dependencies|importorskip)\b(?:[^\n]|\\\n|\n#){{0,400}}?(?i:{spelt})"
        )
        if (own := self._tree.source(importer)) and _FROM_A_REPOSITORY.search(own.text):
            return True
        for path in self._declaring(importer):
            pattern = anywhere if may_declare_requirements(path) or path == ".gitmodules" else in_a_command
            if (source := self._tree.source(path)) and pattern.search(source.text):
                return True
        return False

    def _declaring(self, importer: str) -> Iterator[str]:
        yield from (importer, ".gitmodules")
        yield from (path for folder in self._requirements.folders for path in self._requirements.manifests(folder))
        yield from self._tree.mentioning(
            ["install"], (one for one in self._requirements.installers if not is_lock(one))
        )
        yield from self._tree.paths(*_INSTRUCTIONS)


def _spellings(name: str) -> set[str]:
    """The distributions that are imported under a name."""
    return {name.lower(), *(one for one, names in IMPORT_NAMES.items() if name in names)}
