import posixpath
from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec.structs import replace

from reviewer import Evidence, Fact, Finding, Location, PythonFile, string_value
from reviewer.repo.snapshot import parents
from reviewer.rule import ProgramRule
from reviewer.semantics.imports.names import Names
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program

_PACKAGE = "__init__.py"


def _exports(file: PythonFile) -> list[tuple[str, Location, bool]]:
    """Each name in `__all__`, and whether it is written as several strings."""
    lists = (one.value for one in file.scopes.bound_in(file.module).get("__all__", []))
    items = (item.value for one in lists if isinstance(one, cst.List | cst.Tuple) for item in one.elements)
    return [
        (name, file.locate(item), isinstance(item, cst.ConcatenatedString))
        for item in items
        if (name := string_value(item)) and name.isidentifier() and "F822" not in file.source.lines[file.line(item) - 1]
    ]


_EXPORTS: Fact[list[tuple[str, Location, bool]]] = Fact(_exports, list[tuple[str, Location, bool]])


class UndefinedExport(ProgramRule):
    """A package's `__all__` lists a name that the package does not have.

    Importing that name fails, and so does `from package import *`. Usually the name was renamed or moved, or a comma
    is missing. Ruff reports this for other modules (`ruff:F822`), and passes over `__init__.py`.

    Left alone: submodules, names that a star import, a module's `__getattr__` or a build may supply, and a line with
    `noqa: F822`.
    """

    id = "undefined-export"
    question = "Does anything give the package this name at run time?"

    flags = [{"lab/__init__.py": "from .data import load\n\n__all__ = ['load', 'save']", "lab/data.py": "load = open"}]
    allows = [{"lab/__init__.py": "from .data import *\n\n__all__ = ['load', 'data']", "lab/data.py": "load = open"}]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree, change = program.tree, program.tree.change
        # A package that lists a submodule need not import it.
        gone = [one.old_path for one in (change.files if change else ()) if one.old_path and one.old_path != one.path]
        around = (posixpath.join(folder, _PACKAGE) for path in gone for folder in parents(path)[:2])
        packages = sorted({path for path in (*paths, *around) if posixpath.basename(path) == _PACKAGE})
        for path, exports in tree.facts(_EXPORTS, packages).items():
            for name, place, is_joined in exports:
                if not (tree.shared(Names).may_have(path, name) or is_never_run(path, tree)):
                    cause = "A missing comma joins two names." if is_joined else "Nothing here defines or imports it."
                    yield self.finding(
                        replace(place, path=path),
                        f"`__all__` lists `{name}`, which this package does not have, so `import *` from it raises "
                        "`AttributeError`.",
                        evidence=[Evidence(cause, path, place.line)],
                        group=path,
                    )
