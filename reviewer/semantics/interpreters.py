"""The oldest Python that a file's project accepts, and the parts of a file that need a newer one than some."""

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import libcst as cst
from msgspec import Struct
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.expected import IMPORT_ERRORS, expects
from reviewer.semantics.libraries.hosts import VERSION_TESTS
from reviewer.semantics.libraries.releases import ADDED_IN, KEYWORDS_ADDED_IN, UNIONS_ADDED_IN
from reviewer.semantics.manifests import ini_of, strings_at, toml_of
from reviewer.semantics.undefined_names import unevaluated
from reviewer.semantics.units import Units
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, string_value
from reviewer.tree import Tree

_LAST_NAMES = {name.rpartition(".")[2] for name in ADDED_IN}
_KEYWORDS = {keyword for _, keyword in KEYWORDS_ADDED_IN}
_PATCH_LEVELS = (0, 99)


class Oldest(NamedTuple):
    """Python 3.`minor`, as the file at `path` says with `bounds`."""

    minor: int
    path: str
    bounds: str


class Novelty(Struct, frozen=True, array_like=True):
    """Something that raises `error` before Python 3.`minor`."""

    location: Location
    name: str
    minor: int
    error: str


class Interpreters:
    """Get one with `tree.shared(Interpreters)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.of_folder = cache(self._find)

    def oldest_for(self, path: str) -> Oldest | None:
        """None if the file's own project or recipe names no lower bound."""
        return self.of_folder(self._tree.shared(Units).likely_unit(path) or "")

    def _find(self, folder: str) -> Oldest | None:
        tree = self._tree
        toml, cfg, script = (posixpath.join(folder, name) for name in ("pyproject.toml", "setup.cfg", "setup.py"))
        scripts = tree.readable_facts(_REQUIRED, [script] if script in tree.snapshot else [])
        said = {
            toml: "".join(strings_at(toml_of(toml, tree), "project.requires-python")) if toml in tree.snapshot else "",
            cfg: ini_of(cfg, tree).get("options", "python_requires", fallback="") if cfg in tree.snapshot else "",
            script: scripts.get(script, ""),
        }
        return next((Oldest(minor, path, text) for path, text in said.items() if (minor := _lowest(text))), None)


def _lowest(bounds: str) -> int:
    try:
        accepted = SpecifierSet(bounds)
    except InvalidSpecifier:
        return 0
    minors = range(max(ADDED_IN.values()))
    return next((minor for minor in minors if any(f"3.{minor}.{level}" in accepted for level in _PATCH_LEVELS)), 0)


def _required_by(file: PythonFile) -> str:
    given = (one.value for one in file.find(cst.Arg) if dotted_name(one.keyword) == "python_requires")
    return next(filter(None, map(string_value, given)), "")


def _novelties(file: PythonFile) -> list[Novelty]:
    found = [*_imports(file), *_attributes(file), *_keywords(file), *_unions(file)]
    skipped = list(unevaluated(file)) if found else []
    return [
        Novelty(file.locate(node), name, minor, error)
        for node, name, minor, error in found
        if not any(file.contains(part, node) for part in skipped) and not _is_guarded(node, error, file)
    ]


Found = tuple[cst.CSTNode, str, int, str]


def _imports(file: PythonFile) -> Iterator[Found]:
    for binding in file.scopes.all_bindings():
        if isinstance(alias := binding.node, cst.ImportAlias) and binding.imported:
            is_plain = isinstance(file.parent(alias), cst.Import)
            full = (dotted_name(alias.name) or "") if is_plain else binding.imported
            if name := next((one for one in (full, full.rpartition(".")[0]) if one in ADDED_IN), None):
                yield alias, name, ADDED_IN[name], "ImportError"


def _attributes(file: PythonFile) -> Iterator[Found]:
    for node in file.find(cst.Attribute):
        name = file.name_of(node) if node.attr.value in _LAST_NAMES else None
        if name in ADDED_IN and not file.enclosing(node, (cst.Import, cst.ImportFrom)):
            # A backport may be imported under the module's name.
            root = (dotted_name(node) or "").partition(".")[0]
            if len({one.imported for one in file.scopes.lookup(root, node)}) == 1:
                yield node, name, ADDED_IN[name], "AttributeError"


def _keywords(file: PythonFile) -> Iterator[Found]:
    for argument in file.find(cst.Arg):
        if argument.keyword and argument.keyword.value in _KEYWORDS and type(call := file.parent(argument)) is cst.Call:
            callee, keyword = file.name_of(call.func) or "", argument.keyword.value
            if minor := KEYWORDS_ADDED_IN.get((callee, keyword)):
                yield argument, f"{callee}({keyword}=...)", minor, "TypeError"


def _unions(file: PythonFile) -> Iterator[Found]:
    for annotation in file.find(cst.Annotation):
        unions = (one for one in file.find(cst.BinaryOperation, annotation) if type(one.operator) is cst.BitOr)
        if union := next(unions, None):
            yield union, "X | Y", UNIONS_ADDED_IN, "TypeError"


def _is_guarded(node: cst.CSTNode, error: str, file: PythonFile) -> bool:
    """Where a file asks about its Python, any test may be the one that keeps an old version out."""
    may_ask = isinstance(node, cst.ImportAlias) or file.mentions("hasattr", *VERSION_TESTS)
    is_fallback = file.enclosing(node, cst.ExceptHandler) is not None
    return is_fallback or expects(node, [error, *IMPORT_ERRORS], file) or bool(may_ask and conditions(node, file))


_REQUIRED: Fact[str] = Fact(_required_by, str)
NOVELTIES: Fact[list[Novelty]] = Fact(_novelties, list[Novelty])
