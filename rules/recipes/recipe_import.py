import posixpath
import re
import sys
from collections.abc import Iterator

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer import (
    Evidence,
    Fact,
    Finding,
    Location,
    PythonFile,
    RepositoryRule,
    Severity,
    Tree,
    is_test,
    string_value,
)
from reviewer.repo.snapshot import parents
from reviewer.semantics.flow.expected import IMPORT_ERRORS, expects
from reviewer.semantics.modules import Modules
from reviewer.semantics.requirements import Requirements
from reviewer.semantics.units import Units
from reviewer.syntax.python.scopes import imported_module

from ..breaks.optional_imports import is_caught_by_a_caller


class Reach(Struct, frozen=True):
    """What a file imports, where and whether optionally, and the folder names in each of its edits to `sys.path`."""

    imports: list[tuple[str, Location, bool]]
    search_paths: list[list[str]]


def _reach_of(file: PythonFile) -> Reach:
    imports: list[tuple[str, cst.CSTNode]] = [(_imported(alias, file), alias) for alias in file.find(cst.ImportAlias)]
    imports += [
        (imported_module(node), node) for node in file.find(cst.ImportFrom) if isinstance(node.names, cst.ImportStar)
    ]
    search_paths = []
    for call in file.find(cst.Call):
        callee = file.name_of(call.func) if call.args else None
        if callee == "importlib.import_module" and (module := string_value(call.args[0].value)):
            imports.append((module, call))
        elif callee in ("sys.path.append", "sys.path.insert", "site.addsitedir"):
            search_paths.append(_folder_names(call.args[-1].value, file))
    located = [(name, file.locate(node), expects(node, IMPORT_ERRORS, file)) for name, node in imports]
    return Reach(located, search_paths)


def _imported(alias: cst.ImportAlias, file: PythonFile) -> str:
    statement = file.parent(alias)
    if isinstance(statement, cst.ImportFrom):
        return f"{imported_module(statement)}{'.' if statement.module else ''}{alias.evaluated_name}"
    return alias.evaluated_name


def _folder_names(path: cst.BaseExpression, file: PythonFile) -> list[str]:
    bindings = [binding for name in file.find(cst.Name, path) for binding in file.scopes.lookup(name.value, name)]
    expressions = [*(binding.value for binding in bindings if binding.value), path]
    strings = [string_value(node) or "" for part in expressions for node in file.find(cst.SimpleString, part)]
    return [name for text in strings for name in re.split(r"[/\\]", text) if name.strip(".")]


_REACH: Fact[Reach] = Fact(_reach_of, Reach)


class RecipeImport(RepositoryRule):
    """One self-contained recipe imports from another.

    People copy a recipe's folder, or build an image from it alone, and then the import fails. Copy the
    code and declare the copy, or move it to a package that both recipes require.

    The rule runs only on the folders named in `[recipes] units`. It follows relative imports, imports from
    the repository's root, `importlib.import_module` and additions to `sys.path`. An import is allowed if
    the recipe's own requirements name the other unit as a dependency. In a test or under
    `except ImportError` it is a note, since the recipe still runs.
    """

    id = "recipe-import"
    severity = Severity.ERROR
    question = "Does this import reach the other recipe's folder, rather than an installed package of the same name?"

    flags = [
        {
            "reviewer.toml": '[recipes]\nunits = ["recipes/*"]',
            "recipes/bert/train.py": "from recipes.llama.data import load",
            "recipes/llama/data.py": "def load(): ...",
        }
    ]
    allows = [
        {
            "reviewer.toml": '[recipes]\nunits = ["recipes/*"]',
            "recipes/bert/train.py": "from data import load",
            "recipes/bert/data.py": "def load(): ...",
            "recipes/llama/data.py": "def load(): ...",
        }
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        if not tree.settings.recipes.units:
            return
        units = tree.shared(Units)
        for path, reach in tree.facts(_REACH, _suspects(tree, units)).items():
            own = units.declared_unit(path) or ""
            for name, place, is_optional in reach.imports:
                module = _module(tree, name, path, reach, units)
                other = units.declared_unit(module) if module else None
                if module and other and other != own and not _requires(tree, own, other):
                    location = replace(place, path=path)
                    still_runs = is_optional or is_test(path) or is_caught_by_a_caller(location, tree)
                    outcome = "cannot run this part on its own" if still_runs else "no longer runs on its own"
                    yield self.finding(
                        location,
                        f"`{own}` {outcome}: it imports from `{other}`.",
                        severity=Severity.NOTE if still_runs else Severity.ERROR,
                        evidence=[Evidence(f"`{name}` is in `{module}`")],
                        group=f"{own} {other}",
                    )


def _suspects(tree: Tree, units: Units) -> list[str]:
    """The files that could reach another unit. The rest need no parsing."""
    packages = set(map(posixpath.dirname, tree.paths("/__init__.py")))
    tops = {folder for folder in packages if posixpath.dirname(folder) not in packages}
    suspects = []
    for unit in sorted(units.declared):
        others = [folder for folder in (*units.declared, *tops) if units.declared_unit(folder) not in (unit, None)]
        words = {"sys.path", "addsitedir", "from ..", *map(posixpath.basename, others)}
        suspects += tree.mentioning(words, [path for path in tree.paths(".py") if path.startswith(f"{unit}/")])
    return suspects


def _module(tree: Tree, name: str, importer: str, reach: Reach, units: Units) -> str | None:
    """The first-party module that an import loads, preferring the importer's own unit."""
    modules, parts = tree.shared(Modules), name.lstrip(".").split(".")
    if dots := len(name) - len(name.lstrip(".")):
        roots = parents(importer)[dots - 1 : dots]
    elif parts[0] in sys.stdlib_module_names:
        return None
    else:
        added = [
            folder
            for names in reach.search_paths
            for folder in sorted(tree.snapshot.folders)
            if names and f"/{folder}".endswith("/" + "/".join(names))
        ]
        roots = [*modules.import_roots(parts[0], importer), *added]
    own = units.declared_unit(importer)
    for length in range(len(parts), 0, -1):
        found = [module for root in roots if (module := modules.module_at(posixpath.join(root, *parts[:length])))]
        if found:
            return min(found, key=lambda module: units.declared_unit(module) != own)
    return None


def _requires(tree: Tree, unit: str, other: str) -> bool:
    name = re.sub(r"\\?[-_.]", "[-_.]", re.escape(posixpath.basename(other)))
    listed = re.compile(rf"(^|[\"'/]){name}(?![\w.-])", re.IGNORECASE | re.MULTILINE)
    # The text, since a folder may be required by its path.
    files = map(tree.source, tree.shared(Requirements).manifests(unit))
    return any(source and listed.search(source.text) for source in files)
