"""Whose code a file is."""

from collections.abc import Callable
from functools import cache

from reviewer.repo import roles
from reviewer.tree import Tree


def is_borrowed(path: str, tree: Tree) -> bool:
    """Whether a file is vendored, generated or taken from elsewhere, so that tidying parts it from its source."""
    return tree.shared(_answers)(path)


def _answers(tree: Tree) -> Callable[[str], bool]:
    @cache
    def answer(path: str) -> bool:
        source = tree.source(path)
        return source is not None and roles.is_borrowed(source)

    return answer
