"""The packages that a tree requires, in the spelling of pip, setuptools, Poetry, Pipenv, conda or pixi."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from reviewer.repo.roles import manifest_folder
from reviewer.semantics.installs import given_by_its_base, installed_by, is_lock, may_install, pin_of_wheel
from reviewer.semantics.libraries.distributions import IMPORT_NAMES
from reviewer.semantics.manifests import as_import, toml_of, value_at
from reviewer.syntax.source import Source
from reviewer.tree import Tree

_MANIFEST_SUFFIXES = (".toml", "setup.py", "setup.cfg", "Pipfile", ".yml", ".yaml", ".txt", ".in")
_INCLUDE = re.compile(r"\s*(?:-r|-c|--requirement|--constraint)[\s=]*(\S+)")
# `packaging` reads only pip's spelling, and this also takes conda's.
_ENTRY = re.compile(
    r"""(?:install_requires\s*=\s*|-\s+["']?)?              # an entry of setup.cfg or of a YAML list
    (?!install_requires)
    (?:[\w-]+::)?(?P<name>\w[\w.-]*)(?:\s*\[[^]]*])?        # channel, name and extras
    (?P<bounds>\s*[<>=!~(@].*|\s+[\d\\].*)?""",
    re.VERBOSE,
)
_PATH = re.compile(r"/([\w.-]+)")
_BOUNDED = re.compile(r"\(?([<>]|[=~!]=)")
_INSTALL_REQUIRES = re.compile(r"""install_requires[ \t]*=[ \t]*(?:\[(?:"[^"]*"|'[^']*'|[^]"'])*|.*(?:\n[ \t]+.*)*)""")
_MAIN_TABLES = ("project.dependencies", "tool.poetry.dependencies", "packages")
_OPTIONAL_TABLES = ("project.optional-dependencies", "dependency-groups", "tool.poetry.group")


class Requirement(NamedTuple):
    """`name` is spelled as an import. `bounds` is what follows it, and an optional one is in an extra or a group."""

    name: str
    bounds: str
    path: str
    line: int
    is_optional: bool = False


def is_root_manifest(path: str) -> bool:
    """Whether a file is one in which the root project names its requirements."""
    return manifest_folder(path) == ""


def may_declare_requirements(path: str) -> bool:
    """Whether a file is a list of requirements, could be included by one, or installs packages."""
    return path.endswith((".txt", ".in")) or manifest_folder(path) is not None or may_install(path)


class Requirements:
    """Get one with `tree.shared(Requirements)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._manifests: defaultdict[str, list[str]] = defaultdict(list)
        self._declared = cache(lambda path: list(self._read(path, set())))
        for path in sorted(path for path in tree.snapshot.entries if path.endswith(_MANIFEST_SUFFIXES)):
            if (folder := manifest_folder(path)) is not None:
                self._manifests[folder].append(path)

    def manifests(self, folder: str) -> list[str]:
        """The files in which a folder names its requirements."""
        return self._manifests.get(folder, [])

    def declared_in(self, manifest: str) -> list[Requirement]:
        """What a file requires, with the files that it includes."""
        return self._declared(manifest)

    @property
    def folders(self) -> list[str]:
        """Those that have a manifest."""
        return list(self._manifests)

    @cached_property
    def installers(self) -> list[str]:
        """The Dockerfiles, shell scripts and lock files."""
        return list(filter(may_install, self._tree.paths()))

    def installed_by(self, installer: str) -> list[Requirement]:
        """What one of those installs by name."""
        return self._listed_by(installed_by, installer)

    def inherited_by(self, image: str) -> list[Requirement]:
        """What a Dockerfile gets from its base."""
        return self._listed_by(given_by_its_base, image)

    def _listed_by(self, read: Callable[[Source], Iterator[tuple[str, int]]], path: str) -> list[Requirement]:
        entries = read(source) if (source := self._tree.source(path)) else ()
        return [Requirement(*parsed, path, line) for entry, line in entries for parsed in _parsed(entry)]

    def requires_folder(self, folder: str, other: str) -> bool:
        """Whether a folder's manifests name another folder of the tree, as a distribution or by its path."""
        name = as_import(posixpath.basename(other))
        for manifest in self.manifests(folder):
            paths = _PATH.findall(source.text) if (source := self._tree.source(manifest)) else []
            if name in (*(one.name for one in self.declared_in(manifest)), *map(as_import, paths)):
                return True
        return False

    @cached_property
    def distributions(self) -> set[str]:
        """Those that any folder requires, or any image or script installs."""
        declared = (one for paths in self._manifests.values() for path in paths for one in self.declared_in(path))
        scripts = self._tree.mentioning(["install"], (path for path in self.installers if not is_lock(path)))
        return {one.name for one in (*declared, *(one for path in scripts for one in self.installed_by(path)))}

    def provides(self, name: str) -> bool:
        """Whether a required distribution is imported under this top-level name."""
        return name.lower() in self._import_names

    def may_provide(self, name: str) -> bool:
        """Also where the name is only a word of the distribution's, as in `python-dotenv` or `pyyaml`."""
        return name.lower() in self._words

    @cached_property
    def _import_names(self) -> set[str]:
        return {name.lower() for one in self.distributions for name in (one, *IMPORT_NAMES.get(one, ()))}

    @cached_property
    def _words(self) -> set[str]:
        words = (word for one in self.distributions for word in one.split("_"))
        return {*self._import_names, *(form for word in words for form in (word, word.removeprefix("py")))}

    def _read(self, written: str, seen: set[str]) -> Iterator[Requirement]:
        path = self._tree.snapshot.resolve(written)
        if path is None or path in seen or (source := self._tree.source(path)) is None:
            return
        seen.add(path)
        if path.endswith((".toml", "Pipfile")):
            yield from _in_toml(toml_of(path, self._tree), source)
        elif path.endswith((".py", ".cfg")):
            yield from _in_setuptools(source)
        else:
            for number, code in _lines(source):
                if included := _INCLUDE.match(code):
                    yield from self._read(posixpath.join(posixpath.dirname(path), included[1]), seen)
                yield from (Requirement(name, bounds, path, number) for name, bounds in _parsed(code))


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """The lines without comments. pip also ends a line at a lone CR, which git does not."""
    for number, line in enumerate(source.lines, 1):
        yield from ((number, part.partition("#")[0]) for part in line.split("\r"))


def _in_setuptools(source: Source) -> Iterator[Requirement]:
    """Most words here are no requirements: only those under `install_requires`, or with a version."""
    lists = [tuple(map(source.line_at, match.span())) for match in _INSTALL_REQUIRES.finditer(source.text)]
    for number, code in _lines(source):
        for entry in re.findall(r"""["']([^"']+)["']""", code) if source.path.endswith(".py") else [code]:
            for name, bounds in _parsed(entry):
                if _BOUNDED.match(bounds) or any(first <= number <= last for first, last in lists):
                    yield Requirement(name, bounds, source.path, number)


def _in_toml(document: dict[str, Any], source: Source) -> Iterator[Requirement]:
    tables = [(value_at(document, name), name in _OPTIONAL_TABLES) for name in (*_MAIN_TABLES, *_OPTIONAL_TABLES)]
    pixi = document if source.path.endswith("pixi.toml") else value_at(document, "tool.pixi")
    for table, is_optional in (*tables, *_pixi_tables(pixi, False)):
        for entry, spellings in _entries(table):
            start = next((at for at in map(source.text.find, spellings) if at >= 0), 0)
            for name, bounds in _parsed(entry):
                yield Requirement(name, bounds, source.path, source.line_at(start + 1), is_optional)


def _pixi_tables(section: Any, is_optional: bool) -> Iterator[tuple[Any, bool]]:
    """Those of conda and of PyPI, for every platform or for one. A feature is like an extra."""
    yield from ((value_at(section, name), is_optional) for name in ("dependencies", "pypi-dependencies"))
    for kind in ("target", "feature"):
        inner = value_at(section, kind)
        for one in inner.values() if isinstance(inner, dict) else ():
            yield from _pixi_tables(one, is_optional or kind == "feature")


def _entries(value: Any) -> Iterator[tuple[str, list[str]]]:
    """The requirements below a table as pip spells them, each with the ways in which the file may write it."""
    if isinstance(value, list):
        yield from ((one, [f'"{one}"', f"'{one}'", one.partition(";")[0]]) for one in value if isinstance(one, str))
    elif isinstance(value, dict):
        for key, inner in value.items():
            if versions := _versions(inner):
                yield from ((f"{key} ({version})", [f"\n{key} ", f"\n{key}=", key]) for version in versions)
            else:
                yield from _entries(inner)


def _versions(value: Any) -> list[str]:
    """What Poetry, Pipenv or pixi allows of a package. None if the value is no such thing, but an extra or a group."""
    if isinstance(value, str):
        return [value]
    pins = value if isinstance(value, list) else [value]
    sources = (
        pin for pin in pins if isinstance(pin, dict) and not pin.keys().isdisjoint(("version", "git", "url", "path"))
    )
    return [str(pin.get("version", "")) for pin in sources]


def _parsed(entry: str) -> list[tuple[str, str]]:
    """The name and bounds, if this is a requirement."""
    written = entry.partition(";")[0].strip()
    found = _ENTRY.fullmatch(pin_of_wheel(written) or written)
    return [(as_import(found["name"]), (found["bounds"] or "").strip())] if found else []
