import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import libcst as cst
from msgspec.structs import replace

from reviewer import (
    Change,
    Edit,
    Evidence,
    Finding,
    Fix,
    Location,
    PythonFile,
    RepositoryRule,
    Severity,
    Tree,
    dotted_name,
)
from reviewer.semantics.flow.expected import IMPORT_ERRORS, expects
from reviewer.semantics.history import line_replacing
from reviewer.semantics.modules import Modules, Symbol
from reviewer.syntax.python.scopes import imported_module
from reviewer.tools.ty import diagnostics
from reviewer.tools.ty_runs import Code, Diagnostic
from reviewer.tools.ty_sites import ReadsSites, Site, innermost

from .injected_names import is_injected
from .missing_modules import Place, deleted_module, may_be_an_ignored_package, may_hold, missing_module, search_folders
from .optional_imports import is_caught_by_a_caller
from .search_path import may_import_elsewhere

_LOOKS_FOR_A_MODULE = re.compile(r"\b(find_spec|isfile|is_file|exists)\(")
_TOP_LEVEL = re.compile(r"\n(?:(?:(?:async +)?def|class) +(\w+)|(\w+) *[:=])")


class UnresolvedImport(ReadsSites, RepositoryRule):
    """An import names a module of this repository, or a name in one, that does not exist.

    Usually something was moved or renamed and an importer was missed. The comment goes on that change and lists
    every import that it broke. Where the imported names stand in exactly one other module, the fix imports from there.

    Imports are resolved from the file's own folder, the folders around it, their `src`, and the packages that the
    repository builds, so each self-contained recipe has its own `utils`.

    Left alone: third-party packages; imports under `except ImportError`, a test that the module exists or a
    type-ignore comment; modules that a build generates or compiles, or that make their names at run time; and files
    that never run, which are a test's data and those that another file's header says it was generated from.
    An import under `TYPE_CHECKING` is a warning.

    The finding is only suspected where an edit to `sys.path` may lead to another module of the same name, another
    module sets the name, git ignores a folder of that name, or a caller of the function catches `ImportError`.
    """

    id = "unresolved-import"
    severity = Severity.ERROR
    question = "Can a build step, an installed package or an edit to `sys.path` supply this module or name?"
    codes = (Code.NO_MODULE, Code.NO_MEMBER)
    ignore_codes = "import|attr|member"

    flags = [
        {"data.py": "def load_shards(): ...", "train.py": "from data import load_dataset"},
        {"models/__init__.py": "", "train.py": "from models.llama import Llama"},
    ]
    allows = [
        "import transformer_engine",
        {"models/__init__.py": "try:\n    from .fused import norm\nexcept ImportError:\n    norm = None"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        ours = (one for one in diagnostics(tree, self.codes) if _may_be_ours(one, tree))
        for diagnostic, site in self.sites(tree, ours):
            module, _, names = site.name.partition(":")
            if diagnostic.code == Code.NO_MEMBER:
                yield from self._missing_name(module, diagnostic.names[-1], site, tree)
            elif place := missing_module(module, diagnostic.path, tree):
                yield self._missing_module(module, names.split(), place, site, tree)

    def site(self, diagnostic: Diagnostic, offset: int, file: PythonFile) -> Site | None:
        statements: list[cst.Import | cst.ImportFrom] = innermost((cst.Import, cst.ImportFrom), offset, file)
        if not statements or expects(statement := statements[0], IMPORT_ERRORS, file):
            return None
        if (handler := file.enclosing(statement, cst.ExceptHandler)) and "Import" in file.code(handler).split(":")[0]:
            return None
        tests = [file.code(outer.test) for outer in file.ancestors(statement) if isinstance(outer, cst.If)]
        name = diagnostic.names[0]
        if any(_LOOKS_FOR_A_MODULE.search(test) and name.rpartition(".")[2] in test for test in tests):
            return None
        if isinstance(statement, cst.ImportFrom):
            aliases = () if isinstance(statement.names, cst.ImportStar) else statement.names
            name = f"{imported_module(statement)}:{' '.join(dotted_name(alias.name) or '' for alias in aliases)}"
        return Site(file.locate(statement), name, any(test.endswith("TYPE_CHECKING") for test in tests))

    def _missing_module(self, module: str, names: Sequence[str], place: Place, site: Site, tree: Tree) -> Finding:
        evidence = [Evidence(f"There is no `{place.stem}.py` or `{place.stem}/`.")]
        homes = [tree.shared(_definitions)[name] for name in names]
        moved = {home[0][0] for home in homes} if all(len(home) == 1 for home in homes) else set()
        fix = None
        if len(moved) == 1:
            evidence.append(Evidence(f"`{names[0]}` is defined here.", *homes[0][0]))
            fix = self._import_from(moved.pop(), module, site.location, tree)
        finding = self._finding(f"There is no module `{module}`", module, place.stem, evidence, site, fix)
        return replace(finding, suspected=_may_work(module, "", place.stem, site.location, tree))

    def _missing_name(self, module: str, name: str, site: Site, tree: Tree) -> Iterator[Finding]:
        owners = _owners(module, site.location.path, tree)
        if not owners or any(may_hold(owner, name, tree) for owner in owners):
            return
        path = owners[0].path
        evidence = [Evidence(f"`{path}` neither defines nor imports `{name}`.")]
        outline = tree.outline(path)
        defined = {one.name: one.line for one in outline.definitions} if outline else {}
        if len(homes := tree.shared(_definitions)[name]) == 1:
            evidence.append(Evidence(f"`{name}` is defined here.", *homes[0]))
        elif close := get_close_matches(name, defined, 1):
            evidence.append(Evidence(f"It defines `{close[0]}`.", path, defined[close[0]]))
        finding = self._finding(f"`{module}` has no `{name}`", f"{module}:{name}", f"{path}:{name}", evidence, site)
        stem = posixpath.join(path.removesuffix("/__init__.py"), name)
        is_set = is_injected(name, path, site.location.path, tree)
        yield replace(finding, suspected=is_set or _may_work(module, name, stem, site.location, tree))

    def _finding(
        self,
        problem: str,
        subject: str,
        group: str,
        evidence: list[Evidence],
        site: Site,
        fix: Fix | None = None,
    ) -> Finding:
        consequence = "annotations that use it go unchecked" if site.doubtful else "importing it fails"
        return self.finding(
            replace(site.location, subject=subject),
            f"{problem}, so {consequence}.",
            severity=Severity.WARNING if site.doubtful else Severity.ERROR,
            evidence=evidence,
            fix=fix,
            group=group,
        )

    def _import_from(self, home: str, module: str, location: Location, tree: Tree) -> Fix | None:
        source, folders = tree.source(location.path), search_folders(module, location.path, tree)
        if not source or module.startswith(".") or not folders or location.path.endswith(".ipynb"):
            return None
        dotted = posixpath.relpath(f"/{home}", f"/{folders[0]}").removesuffix(".py").removesuffix("/__init__")
        old = source.lines[location.line - 1]
        new = old.replace(f"from {module} ", f"from {dotted.replace('/', '.')} ", 1)
        if new == old or home == location.path or not all(part.isidentifier() for part in dotted.split("/")):
            return None
        return self.fix(f"Import from {home}", Edit(location.path, location.line, location.line, f"{new}\n"))

    def in_change(self, finding: Finding, change: Change) -> Finding:
        return replace(finding, cause=_cause(finding, change))


def _cause(finding: Finding, change: Change) -> Location | None:
    if change.adds(finding.location):
        return None
    target, _, name = finding.group.rpartition(":") if ":" in finding.location.subject else (finding.group, "", "")
    if name and (source := change.base.source(target)) and (outline := change.base.outline(target)):
        mentions = (number for number, line in enumerate(source.lines, 1) if re.search(rf"\b{name}\b", line))
        lines = [definition.line] if (definition := outline.get(name)) else mentions
        if cause := next(filter(None, (line_replacing(change, target, line) for line in lines)), None):
            return cause
    stem = posixpath.join(target.removesuffix("/__init__.py"), name).rstrip("/")
    places = [
        *(Location(step.path, step.line, step.line) for step in finding.evidence if step.path and step.line),
        Location(change.renames.get(deleted_module(stem, change.head) or "", ""), 1, 1),
    ]
    changed = [place for place in places if place.path in change.by_path]
    if not changed or change.adds(changed[0]):
        return next(iter(changed), None)
    line = next((hunk.added.start for hunk in change.by_path[changed[0].path].hunks if hunk.added), changed[0].line)
    return Location(changed[0].path, line, line)


def _may_be_ours(diagnostic: Diagnostic, tree: Tree) -> bool:
    """Settle the many third-party imports without parsing their files."""
    return diagnostic.code == Code.NO_MEMBER or bool(missing_module(diagnostic.names[0], diagnostic.path, tree))


def _owners(module: str, importer: str, tree: Tree) -> list[Symbol]:
    parts = [part for part in module.split(".") if part]
    stems = (posixpath.join(folder, *parts) for folder in search_folders(module, importer, tree))
    return [Symbol(path) for stem in stems if (path := tree.shared(Modules).module_at(stem))]


def _may_work(module: str, name: str, stem: str, statement: Location, tree: Tree) -> bool:
    """Whether an import may succeed after all, or is allowed to fail. `stem` is where a package would supply it."""
    return (
        may_be_an_ignored_package(stem, tree)
        or may_import_elsewhere(module, name, statement.path, tree)
        or is_caught_by_a_caller(statement, tree)
    )


def _definitions(tree: Tree) -> defaultdict[str, list[tuple[str, int]]]:
    """By name, the first line in each file that defines it as a top-level function, class or constant."""
    found = defaultdict(list)
    for source in filter(None, map(tree.source, tree.paths(".py"))):
        # The leading newline lets the search skip from line to line, which `^` does not.
        starts = {match[1] or match[2]: match.start() for match in reversed([*_TOP_LEVEL.finditer(f"\n{source.text}")])}
        for name, start in starts.items():
            found[name].append((source.path, source.text.count("\n", 0, start) + 1))
    return found
