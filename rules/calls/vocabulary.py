"""The words in each module that is not a test."""

from reviewer import Tree, is_test
from reviewer.semantics.words import Words


def vocabulary(tree: Tree) -> dict[str, frozenset[str]]:
    """Get them with `tree.shared(vocabulary)`."""
    by_path = tree.shared(Words).by_path
    return {path: words for path, words in by_path.items() if path.endswith(".py") and not is_test(path)}
