from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer import Change, ChangeRule, Evidence, Finding, Severity, Tree, is_test
from reviewer.repo.roles import is_stand_alone, is_vendored
from reviewer.semantics.imports.failures import statements_of
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.imports.statements import Statement
from reviewer.semantics.imports.undeclared import Environment
from reviewer.semantics.libraries.distributions import TWINS
from reviewer.semantics.never_run import is_never_run


class UndeclaredDependency(ChangeRule):
    """A new import names a package that nothing installs.

    It works for its author, who has the package, and fails in a fresh environment. The import must be unconditional,
    at the top level, and of a package that no file used before. A package counts as declared if a manifest, lock file,
    Dockerfile or script names it, if a well-known requirement brings it along, or if a page or the file itself says
    to install it. A repository that lists no requirements is left alone.

    The rule also knows the repository's own package under a former name, by the modules and names that are asked of it.

    It is a note outside the project's own packages, as in an example or a test, and in a module that is only imported
    on demand, since the package may be meant to be optional.
    It is only suspected where the file edits `sys.path`.
    """

    id = "undeclared-dependency"
    question = "Does a requirement, an image or an edit to `sys.path` provide this module under another name?"

    flags = [
        {"requirements.txt": "torch", "train.py": "import einops"},
        {"lab/__init__.py": "", "lab/data.py": "def load(): ...", "train.py": "from old_lab.data import load"},
    ]
    allows = [
        {"requirements.txt": "torch\nscikit-learn", "train.py": "import sklearn\nimport sympy"},
        {"requirements.txt": "torch", "train.py": "try:\n    import einops\nexcept ImportError:\n    einops = None"},
    ]

    def check(self, change: Change) -> Iterator[Finding]:
        head, before = change.head, change.base.shared(Scans)
        environment = head.shared(Environment)
        for path in head.focused(".py"):
            names = {name for name in head.shared(Scans).of(path).top_levels if not before.asking_for(name)}
            if is_vendored(path) or not (names := {name for name in names if not environment.may_have(name, path)}):
                continue
            for name, imports in _unconditional(path, head).items():
                if name in names and not is_never_run(path, head):
                    yield from self._undeclared(name, imports, path, head)

    def _undeclared(self, name: str, imports: list[Statement], path: str, tree: Tree) -> Iterator[Finding]:
        environment, place = tree.shared(Environment), replace(imports[0].place, subject=name)
        of_modules = [one.request for one in imports if "." in one.request.module]
        if of_modules and (package := environment.successor(of_modules, path)):
            yield self.finding(
                place,
                f"This import fails, because nothing provides `{name}`. This repository's package is `{package}`.",
                evidence=[Evidence(f"`{package}` has the same modules, and the names that are asked for")],
                group=name,
            )
        elif manifest := environment.manifest_of(path):
            message = f"No requirement names `{name}`, so this import fails unless another package brings it. Add one."
            if (twin := TWINS.get(name)) and environment.may_have(twin.partition(".")[0], path):
                message = f"No requirement names `{name}`, and its classes are not those of `{twin}`. Import from that."
            yield self.finding(
                place,
                message,
                severity=Severity.NOTE if _may_be_optional(path, tree) else Severity.WARNING,
                suspected=tree.shared(Scans).of(path).may_edit_path,
                evidence=[Evidence("the requirements are listed here", manifest, 1)],
                group=name,
            )


def _unconditional(path: str, tree: Tree) -> dict[str, list[Statement]]:
    """The imports that start in the first column, by their top-level name."""
    found, source = defaultdict(list), tree.source(path)
    for one in statements_of(path, tree):
        if source and not one.is_guarded and source.lines[one.place.line - 1].startswith(("import ", "from ")):
            found[one.request.module.partition(".")[0]].append(one)
    return found


def _may_be_optional(path: str, tree: Tree) -> bool:
    if is_test(path) or is_stand_alone(path) or tree.shared(Environment).is_beside_the_package(path):
        return True
    users = [one for one in tree.shared(Importers).direct(path) if not is_test(one)]
    name = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    imports = (one for user in users for found in _unconditional(user, tree).values() for one in found)
    return bool(users) and not any(name in one.request.dotted.split(".") for one in imports)
