"""An index of what each Python file asks for and offers, taken from its text so that most files need no parse.

It also takes in what only looks like code, as in a docstring. A finding always rests on a parsed file.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.imports.layout import split_import, stem_of
from reviewer.syntax.notebook import code_in_cells
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.syntax.source import Source, with_lf_endings
from reviewer.tree import SCRIPT, Tree

_IMPORT = re.compile(
    r"(?P<start>[\n:;][ \t]*+)(?:from\b[ \t]*+(?P<module>[\w.]+)[ \t]*+\b)?"
    r"import\b[ \t]*(?P<names>\((?:#.*|[^)#])*+|[^\n#;]*)"
)
_ALIAS = re.compile(r"#.*|([\w.]+|\*)(?:\s+as\s+(\w+))?")
_IMPORT_CALL = re.compile(r"""import_module\(\s*["']([\w.]+)["']""")
_DEFINITION = re.compile(r"\n(?:(?:(?:async +)?def|class) +(\w+)|(\w+) *(?::[^\n=]+)?=)")
SIGNS_OF_A_PATH_EDIT = ("sys.path", "addsitedir", "syspath_prepend", "from sys import path")


class Request(Struct, frozen=True, array_like=True):
    """`from module import name` or, with no name, `import module`. A relative module has its leading dots."""

    module: str
    name: str = ""

    @property
    def dotted(self) -> str:
        """The full name of what is asked for. That of a star import is its module's."""
        if self.name in ("", "*"):
            return self.module
        return f"{self.module}{'' if self.module.endswith('.') else '.'}{self.name}"


class Scan(Struct, frozen=True, array_like=True):
    """`defined` and `imported` are the names that a file binds in its first column."""

    requests: tuple[Request, ...] = ()
    defined: frozenset[str] = frozenset()
    imported: frozenset[str] = frozenset()
    is_script: bool = False
    may_edit_path: bool = False

    @property
    def words(self) -> set[str]:
        """Every name in its import statements."""
        return {*self.imported, *(word for one in self.requests for word in (*one.module.split("."), one.name))}

    @property
    def top_levels(self) -> set[str]:
        """The first parts of its absolute imports."""
        return {request.module.partition(".")[0] for request in self.requests} - {""}


class Naming(NamedTuple):
    """An import that means some module if it is looked up in `root`. A relative import needs no root."""

    importer: str
    request: Request
    root: str | None


class Scans:
    """Get one with `tree.shared(Scans)`."""

    def __init__(self, tree: Tree) -> None:
        self.by_path = tree.readable_facts(SCAN, [*tree.paths(".py", SCRIPT), *tree.paths(NOTEBOOK_SUFFIX)])

    def of(self, path: str) -> Scan:
        """A file that is absent or cannot be read asks for nothing and offers nothing."""
        return self.by_path.get(path, _EMPTY)

    def naming(self, path: str) -> Iterator[Naming]:
        """The imports that are spelled like the end of a module's path. The module need not exist."""
        parts = stem_of(path).split("/")
        yield from (Naming(*use, None) for use in self._by_spelling.get(f"/{stem_of(path)}", ()))
        for start in range(len(parts)):
            uses = self._by_spelling.get("/".join(parts[start:]), ())
            yield from (Naming(*use, "/".join(parts[:start])) for use in uses)

    def asking_for(self, top_level: str) -> list[tuple[str, Request]]:
        """The absolute imports that start with a name, each with its file."""
        return self._by_top_level.get(top_level, [])

    @cached_property
    def _by_top_level(self) -> dict[str, list[tuple[str, Request]]]:
        found = defaultdict(list)
        for path, scan in self.by_path.items():
            for request in scan.requests:
                found[request.module.partition(".")[0]].append((path, request))
        return found

    @cached_property
    def _by_spelling(self) -> dict[str, list[tuple[str, Request]]]:
        """Keyed by a dotted name written with slashes or, after a leading slash, by a relative import's full path."""
        found = defaultdict(list)
        for path, scan in self.by_path.items():
            for request in scan.requests:
                for spelling in _spellings(request, path):
                    found[spelling].append((path, request))
        return found


def _spellings(request: Request, importer: str) -> list[str]:
    if not request.module.startswith("."):
        module = request.module.replace(".", "/")
    elif (split := split_import(request.module, importer)).folder is not None:
        module = "/" + "/".join(filter(None, [split.folder, *split.parts]))
    else:
        return []
    if request.name:
        return [module, posixpath.join(module, request.name)]
    # `import a.b` also binds `a`.
    parts = module.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]


def code_of(tree: Tree, path: str) -> str:
    """A module's text or a notebook's code; empty if it cannot be read."""
    if path.endswith(NOTEBOOK_SUFFIX):
        return tree.readable_facts(CELLS, [path]).get(path, "") if path in tree.snapshot else ""
    return source.text if (source := tree.source(path)) else ""


def _imports_in(code: str) -> Iterator[tuple[str, ...]]:
    """The groups of each match. The pattern is tried only on the lines that have the word."""
    done = 0
    while (at := code.find("import", done)) >= 0:
        end = line_end if (line_end := code.find("\n", at)) >= 0 else len(code)
        if found := _IMPORT.search(code, max(done, code.rfind("\n", 0, at)), end):
            # Names in parentheses may go on below.
            found = _IMPORT.match(code, found.start())
        yield from [found.groups("")] if found else ()
        done = found.end() if found else end


def _scan(source: Source) -> Scan:
    is_notebook = source.suffix == NOTEBOOK_SUFFIX
    code = "\n" + (code_in_cells(source) if is_notebook else with_lf_endings(source.text)).replace("\\\n", " ")
    requests, imported = [], set()
    for start, module, names in _imports_in(code):
        for name, alias in _ALIAS.findall(names):
            if name:
                requests.append(Request(module, name) if module else Request(name))
                if start == "\n":
                    imported.add(alias or name.partition(".")[0])
    requests += map(Request, _IMPORT_CALL.findall(code))
    return Scan(
        tuple(dict.fromkeys(requests)),
        frozenset(block or variable for block, variable in _DEFINITION.findall(code)),
        frozenset(imported),
        is_notebook or "__main__" in code,
        any(map(code.__contains__, SIGNS_OF_A_PATH_EDIT)),
    )


_EMPTY = Scan()
CELLS: Fact[str] = Fact(code_in_cells, str, python=False)
SCAN: Fact[Scan] = Fact(_scan, Scan, python=False)
