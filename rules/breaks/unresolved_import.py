from collections.abc import Iterator
from difflib import get_close_matches

from msgspec.structs import replace

from reviewer import Edit, Evidence, Finding, Fix, Location, RepositoryRule, Severity, Tree
from reviewer.semantics.imports.failures import Failure, Failures, statements_of
from reviewer.semantics.imports.layout import has_submodules
from reviewer.semantics.imports.moves import edit_that_broke, home_of, import_name
from reviewer.semantics.imports.reach import affected_importers
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.ownership import are_choices_settled
from reviewer.semantics.vocabulary import module_near


class UnresolvedImport(RepositoryRule):
    """An import names a module of this repository, or a name in one, that does not exist.

    Usually something was moved or renamed and an importer was missed. The comment goes on that change and lists
    every import that it broke. Where the imported names stand in exactly one other module, the fix imports from there.

    A name is looked up where the file's import path leads: a script's own folder, the folders that pytest adds, edits
    to `sys.path`, the top of the file's recipe or project and its `src`, and the packages that the repository's
    manifests install. A folder that is named like a dependency hides it only where Python would let it.

    | The import | Level |
    | -- | -- |
    | fails on any path that the file can have, or worked before the change | error |
    | fails in a folder that other imports use, but that nothing puts on the path | warning |
    | is under `TYPE_CHECKING` | warning |

    It is only a suspected warning where an edit to `sys.path` that cannot be read may lead to another module, another
    module sets the name, git ignores a folder of that name, or a caller of the function catches `ImportError`.

    Left alone: third-party packages; imports under `except ImportError`, a test that the module exists or a
    type-ignore comment; modules that a build generates or compiles, or that make their names at run time; and files
    that never run, which are a test's data and those that another file's header says it was generated from.
    """

    id = "unresolved-import"
    needs_a_run = True
    severity = Severity.ERROR
    question = "Can a build step, an installed package or an edit to `sys.path` supply this module or name?"

    flags = [
        {"data.py": "def load_shards(): ...", "train.py": "from data import load_dataset"},
        {"models/__init__.py": "", "train.py": "from models.llama import Llama"},
    ]
    allows = [
        "import transformer_engine",
        {"models/__init__.py": "try:\n    from .fused import norm\nexcept ImportError:\n    norm = None"},
    ]

    def check(self, tree: Tree) -> Iterator[Finding]:
        for path in affected_importers(tree):
            failures = list(tree.shared(Failures).of(path))
            if failures and not is_never_run(path, tree):
                for failure in failures:
                    judge = self._missing_module if failure.missing.is_module else self._missing_name
                    yield judge(failure, tree)

    def _missing_module(self, failure: Failure, tree: Tree) -> Finding:
        place, module, stem = failure.statement.place, failure.statement.request.module, failure.missing.stem
        owner = failure.missing.owner
        lack = f"There is no `{stem}.py` or `{stem}/`." if has_submodules(owner) else f"`{owner}` is not a package."
        evidence = [Evidence(lack)]
        beside = (one for one in statements_of(place.path, tree) if one.place == place)
        names = [one.request.name for one in beside]
        homes = [home_of(name, tree) for name in names]
        fix = None
        if homes[0] and all(home and home.path == homes[0].path for home in homes):
            evidence.append(Evidence(f"`{names[0]}` is defined here.", homes[0].path, homes[0].line))
            fix = self._import_from(homes[0].path, module, place, tree)
        elif close := module_near(stem, tree):
            evidence.append(Evidence(f"There is a module `{close}` beside it."))
        finding = self._finding(f"There is no module `{module}`", module, stem, evidence, failure, tree)
        return replace(finding, fix=fix)

    def _missing_name(self, failure: Failure, tree: Tree) -> Finding:
        module, (owner, name, _) = failure.statement.request.module, failure.missing
        evidence = [Evidence(f"`{owner}` neither defines nor imports `{name}`.")]
        outline = tree.outline(owner)
        defined = {one.name: one.line for one in outline.definitions} if outline else {}
        if home := home_of(name, tree):
            evidence.append(Evidence(f"`{name}` is defined here.", home.path, home.line))
        elif close := get_close_matches(name, defined, 1):
            evidence.append(Evidence(f"It defines `{close[0]}`.", owner, defined[close[0]]))
        problem = f"`{module}` has no `{name}`"
        return self._finding(problem, f"{module}:{name}", f"{owner}:{name}", evidence, failure, tree)

    def _finding(
        self, problem: str, subject: str, group: str, evidence: list[Evidence], failure: Failure, tree: Tree
    ) -> Finding:
        statement, caveat = failure.statement, failure.doubt or failure.guess
        consequence = "annotations that use it go unchecked" if statement.is_for_annotations else "importing it fails"
        mild = (
            Severity.NOTE if statement.is_for_annotations and are_choices_settled(self.id, tree) else Severity.WARNING
        )
        return self.finding(
            replace(statement.place, subject=subject),
            f"{problem}, so {consequence}.",
            severity=mild if caveat or statement.is_for_annotations else Severity.ERROR,
            suspected=bool(failure.doubt),
            evidence=[*evidence, *([Evidence(f"This is not certain: {caveat}.")] if caveat else [])],
            cause=edit_that_broke(failure, evidence, tree),
            group=group,
        )

    def _import_from(self, home: str, module: str, place: Location, tree: Tree) -> Fix | None:
        source, dotted = tree.source(place.path), import_name(home, place.path, tree)
        if not source or not dotted or module.startswith(".") or not place.path.endswith(".py"):
            return None
        old = source.lines[place.line - 1]
        new = old.replace(f"from {module} ", f"from {dotted} ", 1)
        edit = Edit(place.path, place.line, place.line, f"{new}\n")
        return self.fix(f"Import from {home}", edit) if new != old else None
