"""What each Python file imports, from a quick scan of its text that needs no parse."""

import posixpath
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from reviewer.core.errors import UnreadableError
from reviewer.facts.fact import Fact
from reviewer.repo.snapshot import parents
from reviewer.syntax.notebook import code_cells
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.syntax.source import Source, with_lf_endings
from reviewer.tree import SCRIPT, Tree

# An import statement, with the lines that parentheses or backslashes add to it.
_IMPORT = re.compile(r"\n[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\((?:#.*|[^)#])*+|(?:\\\n|[^\n#;])*)")


class Imports(NamedTuple):
    """`folders` are where a file's relative imports start, and `words` all the names in its import statements."""

    top_level: frozenset[str]
    folders: frozenset[str]
    words: frozenset[str]
    has_star: bool


class _Scan(Struct, frozen=True, array_like=True):
    top_level: frozenset[str] = frozenset()
    leading_dots: frozenset[int] = frozenset()
    words: frozenset[str] = frozenset()
    has_star: bool = False


def imports_by_path(tree: Tree) -> Callable[[str], Imports]:
    """Get it with `tree.shared`. A file that cannot be read imports nothing."""
    scans = tree.readable_facts(_MODULE, tree.paths(".py", SCRIPT))
    scans |= tree.readable_facts(_NOTEBOOK, tree.paths(NOTEBOOK_SUFFIX))

    @cache
    def imports_of(path: str) -> Imports:
        scan = scans.get(path, _Scan())
        folders = frozenset(folder for dots in scan.leading_dots for folder in parents(path)[dots - 1 : dots])
        return Imports(scan.top_level, folders, scan.words.union(map(posixpath.basename, folders)), scan.has_star)

    return imports_of


def code_of(tree: Tree, path: str) -> str:
    """A module's text or a notebook's code; empty if it cannot be read."""
    if (source := tree.source(path)) is None or not path.endswith(NOTEBOOK_SUFFIX):
        return source.text if source else ""
    try:
        return _code_in_cells(source)
    except UnreadableError:
        return ""


def _code_in_cells(notebook: Source) -> str:
    return "".join(f"{code}\n" for cell in code_cells(notebook) for code, _ in cell)


def _scan(source: Source, is_notebook: bool) -> _Scan:
    found = _IMPORT.findall(f"\n{_code_in_cells(source) if is_notebook else with_lf_endings(source.text)}")
    return _Scan(
        frozenset(name for module, names in found for name in re.findall(r"(?:^|,)\s*(\w+)", module or names)),
        frozenset(len(module) - len(module.lstrip(".")) for module, _ in found) - {0},
        frozenset(re.findall(r"\w+", " ".join(map(" ".join, found)))),
        any(names.startswith("*") for _, names in found),
    )


_MODULE: Fact[_Scan] = Fact(_scan, _Scan, python=False, options=False)
_NOTEBOOK: Fact[_Scan] = Fact(_scan, _Scan, python=False, options=True)
