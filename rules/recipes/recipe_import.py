from collections.abc import Iterator

from reviewer import Evidence, Finding, RepositoryRule, Severity, Tree, is_test
from reviewer.semantics.imports.failures import catching_caller, statements_of
from reviewer.semantics.imports.resolution import Imports
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.imports.statements import Statement
from reviewer.semantics.requirements import Requirements
from reviewer.semantics.units import Units


class RecipeImport(RepositoryRule):
    """One self-contained recipe imports from another.

    People copy a recipe's folder, or build an image from it alone, and then the import fails. Copy the
    code and declare the copy, or move it to a package that both recipes require.

    The rule runs only on the folders named in `[recipes] units`. It follows relative imports, imports from
    the repository's root, `importlib.import_module` and additions to `sys.path`. An import is allowed if
    the recipe's own requirements name the other unit as a dependency. In a test or under
    `except ImportError` it is a note, since the recipe still runs. It is a warning where nothing but
    its name ties the import to the other recipe.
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
        units = tree.shared(Units)
        for path in tree.paths(".py") if units.declared else ():
            if own := units.declared_unit(path):
                yield from self._check_file(path, own, tree)

    def _check_file(self, path: str, own: str, tree: Tree) -> Iterator[Finding]:
        crossing = {}
        for request in tree.shared(Scans).of(path).requests:
            modules = tree.shared(Imports).modules_reached(request, path)
            units = list(map(tree.shared(Units).declared_unit, modules))
            # A recipe that has the module itself still runs once it is copied out.
            other = units[0] if units and own not in units else None
            if other and not tree.shared(Requirements).requires_folder(own, other):
                crossing[request] = modules[0], other
        for statement in statements_of(path, tree) if crossing else ():
            if statement.request in crossing:
                yield self._crossing(statement, own, *crossing[statement.request], tree)

    def _crossing(self, statement: Statement, own: str, module: str, other: str, tree: Tree) -> Finding:
        path = statement.place.path
        still_runs = statement.is_guarded or is_test(path) or catching_caller(statement, tree)
        outcome = "cannot run this part on its own" if still_runs else "no longer runs on its own"
        is_certain = tree.shared(Imports).is_surely_ours(statement.request, path)
        return self.finding(
            statement.alias,
            f"`{own}` {outcome}: it imports from `{other}`.",
            severity=Severity.NOTE if still_runs else Severity.ERROR if is_certain else Severity.WARNING,
            evidence=[Evidence(f"`{statement.request.dotted}` is in `{module}`")],
            group=f"{own} {other}",
        )
