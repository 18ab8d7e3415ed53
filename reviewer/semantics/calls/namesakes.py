"""Where a receiver's type is not known: the first-party functions that go by the name that is called."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from reviewer.facts.fact import OUTLINE
from reviewer.repo.roles import is_test
from reviewer.semantics.calls.binding import Arguments
from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.functions import as_method, call_function
from reviewer.semantics.calls.reached import Reached, Target
from reviewer.semantics.calls.remote import without_remote
from reviewer.semantics.libraries.decorators import PROPERTIES
from reviewer.semantics.libraries.methods import WIDESPREAD
from reviewer.semantics.modules import Symbol
from reviewer.semantics.values.kinds import Foreign
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words
from reviewer.tree import Tree

BY_NAME = "only its name says that this is what is called"

_MOST_NAMESAKES = 8


class Guesses(Calls):
    """As `Calls`, but a callee that cannot be followed is taken to be one of its namesakes, with the doubt `BY_NAME`.

    That holds only for a name that `is_specific`.
    """

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.named = cache(self._find_named)

    def _of_term(self, callee: Term, path: str, arguments: Arguments, depth: int) -> Iterator[Target]:
        targets = list(super()._of_term(callee, path, arguments, depth))
        named = without_remote(callee)
        if named.kind not in ("attribute", "import") or not is_specific(named.name):
            return iter(targets)
        if any(isinstance(one, Reached) or self._is_a_library_s(one) for one in targets):
            return iter(targets)
        symbols = [one for one in self.named(named.name) if is_test(path) or not is_test(one.path)]
        if not 0 < len(symbols) <= _MOST_NAMESAKES:
            return iter(targets)
        functions = (as_method(one, self._evaluator) for one in symbols)
        found = (one for function in functions for one in call_function(function, arguments, self._evaluator))
        return (replace(one, doubt=BY_NAME) for one in found)

    def _is_a_library_s(self, target: Target) -> bool:
        """What a library's call gives may be an object of ours, and an import that leads nowhere a module of ours."""
        if not isinstance(target, Foreign) or "(" in target.name or "[" in target.name:
            return False
        top_level = target.name.partition(".")[0]
        return self._evaluator.modules.is_foreign(top_level) or top_level not in self._tree.shared(_module_names)

    def _find_named(self, name: str) -> list[Symbol]:
        return self.named_in(sorted(self._tree.shared(Words).files_defining(name)), name)

    def named_in(self, paths: list[str], name: str) -> list[Symbol]:
        """The functions of a name in some files, less overloads and properties."""
        return [
            Symbol(path, one)
            for path, outline in self._tree.readable_facts(OUTLINE, paths).items()
            for one in outline.definitions
            if one.kind == "function" and one.name.rpartition(".")[2] == name
            if not (one.is_overload or one.is_accessor or PROPERTIES.intersection(one.decorators))
        ]


def is_specific(name: str) -> bool:
    """Whether a name has several words, and no well-known library has it."""
    return "_" in name.strip("_") and name not in WIDESPREAD and not name.endswith("__")


def _module_names(tree: Tree) -> set[str]:
    return {part for path in tree.paths(".py") for part in path.removesuffix(".py").split("/")}
