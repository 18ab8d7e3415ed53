"""What may supply a module for which the tree has no Python file."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property

from reviewer.repo.snapshot import parents
from reviewer.semantics.ignored import is_untracked
from reviewer.semantics.imports.layout import Layout, is_file
from reviewer.semantics.imports.namespaces import NAMESPACE
from reviewer.semantics.imports.projects import PROJECT_FILES
from reviewer.semantics.libraries.builds import NATIVE_BUILD_FILES, WRITTEN_MODULES
from reviewer.tree import Tree

_NOT_CODE = (".py", ".md", ".rst", ".txt", ".yaml", ".yml", ".json", ".toml", ".sh", ".ipynb")
_PUT_ASIDE = (".bak", ".backup", ".old", ".orig", ".rej", ".disabled", ".tmp", "~")
_BINARIES = (".so", ".cpython-312-x86_64-linux-gnu.so", ".pyd", ".c", ".cpp")


class Supply:
    """Get one with `tree.shared(Supply)`. Each method takes a module's path without a suffix, and gives a reason."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def unread_source(self, stem: str) -> str | None:
        """Something is there that we do not read, or code makes modules as it runs."""
        if stem in self._other_stems:
            return "a link, a stub or a source in another language stands there"
        name, layout = posixpath.basename(stem), self._tree.shared(Layout)
        owners = [layout.module_at(folder) or "" for folder in parents(stem)]
        suspects = filter(is_file, [owners[0], *self._tree.mentioning([name], owners[1:])])
        makers = (path for path, one in self._tree.readable_facts(NAMESPACE, suspects).items() if one.makes_modules)
        return next((f"`{path}` makes modules as it runs" for path in makers), None)

    def build(self, stem: str, last_part: str) -> str | None:
        """A build may write it, or the module inside it that is asked for."""
        if ignored := self.ignored_file(stem):
            return ignored
        folder, name = posixpath.split(stem)
        if any(fnmatchcase(one, pattern) for one in (name, last_part) for pattern in WRITTEN_MODULES):
            return "it is named like what a build writes"
        package, name = re.escape(posixpath.basename(folder)), re.escape(name)
        mention = re.compile(rf"""({package}[./]|["']){name}(["']|\.py)|module\(\s*{name}\b""")
        around = [posixpath.join(outer, file) for outer in parents(stem) for file in PROJECT_FILES]
        files = filter(None, map(self._tree.source, [*around, *self._tree.paths(*NATIVE_BUILD_FILES)]))
        return next((f"`{file.path}` names it" for file in files if mention.search(file.text)), None)

    def ignored_file(self, stem: str) -> str | None:
        """Git would not list it."""
        is_ignored = is_untracked(f"{stem}.py", self._tree) or self._is_ignored_binary(stem)
        return f"git ignores a module at `{stem}`" if is_ignored else None

    def ignored_package(self, stem: str) -> str | None:
        """Either a build writes the folder, or a pattern such as `data/` kept it out of the commit by mistake."""
        is_ignored = is_untracked(f"{stem}/__init__.py", self._tree)
        return f"git ignores the folder `{stem}`" if is_ignored else None

    def _is_ignored_binary(self, stem: str) -> bool:
        """The pattern must name the module, since nearly everyone ignores `*.so`."""
        name = posixpath.basename(stem)
        return any(is_untracked(stem + suffix, self._tree, by_pattern_with=name) for suffix in _BINARIES)

    @cached_property
    def _other_stems(self) -> set[str]:
        snapshot = self._tree.snapshot
        others = (path for path in snapshot.entries if not (path in snapshot and path.endswith(_NOT_CODE + _PUT_ASIDE)))
        return {posixpath.join(folder, name.partition(".")[0]) for folder, name in map(posixpath.split, others)}
