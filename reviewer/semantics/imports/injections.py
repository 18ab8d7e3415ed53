"""Names that one module puts into another, or into the builtins."""

from functools import cache, cached_property

from reviewer.repo.roles import is_test
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.namespaces import ANY_NAME, NAMESPACE
from reviewer.semantics.imports.search import ImportPath
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_BUILTINS = ("builtins", "__builtins__", "six.moves.builtins")


class Injections:
    """Get one with `tree.shared(Injections)`. What a test sets holds only for tests."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._givers = cache(self._find_givers)

    def giver(self, name: str, module: str, reader: str) -> str | None:
        """Another file that may give a module this name by the time that `reader` asks for it."""
        return next((path for path in self._givers(name, module) if is_test(reader) or not is_test(path)), None)

    def makes_builtin(self, name: str, reader: str) -> bool:
        """Whether any code may add this name to the builtins."""
        givers = (path for path, given in self._builtins if given in (name, ANY_NAME))
        return any(is_test(reader) or not is_test(path) for path in givers)

    def _find_givers(self, name: str, module: str) -> list[str]:
        tree, find = self._tree, self._tree.shared(ImportPath).find
        suspects = tree.mentioning([f".{name}", "setattr", "vars(", "__dict__"], tree.shared(Importers).direct(module))
        return [
            path
            for path, namespace in tree.readable_facts(NAMESPACE, suspects).items()
            if any(given in (name, ANY_NAME) and module in find(owner, path) for owner, given in namespace.writes)
        ]

    @cached_property
    def _builtins(self) -> list[tuple[str, str]]:
        files_with = self._tree.shared(Words).files_with
        holding = sorted(path for path in files_with("builtins") | files_with("__builtins__") if path.endswith(".py"))
        suspects = self._tree.mentioning(["import builtins", "__builtins__"], holding)
        found = self._tree.readable_facts(NAMESPACE, suspects).items()
        return [(path, name) for path, namespace in found for owner, name in namespace.writes if owner in _BUILTINS]
