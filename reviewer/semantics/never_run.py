"""Python files that are only read: a generator's input, a project template, or a test's data."""

import posixpath

from reviewer.facts.fact import Fact
from reviewer.repo.roles import generated_from, is_test, is_test_data
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_GENERATED_FROM: Fact[str | None] = Fact(generated_from, str | None, python=False)


def is_never_run(path: str, tree: Tree) -> bool:
    """Whether a file is kept for its text. What is made from it runs, and is checked in its place."""
    if "{{" in path:
        return True
    if not _looks_unrun(path, tree):
        return False
    return all(_looks_unrun(other, tree) for other in tree.shared(Importers).direct(path))


def _looks_unrun(path: str, tree: Tree) -> bool:
    is_data = is_test_data(path) and posixpath.dirname(path) not in tree.shared(_test_folders)
    return (is_data or path in tree.shared(_templates)) and not tree.mentioning(["__main__", "pytest"], [path])


def _test_folders(tree: Tree) -> set[str]:
    """A folder called `data` that holds tests is about a package of that name."""
    return {folder for folder, name in map(posixpath.split, tree.paths(".py")) if is_test(name)}


def _templates(tree: Tree) -> set[str]:
    """The files from which another's header says that it was generated."""
    found = set()
    saying = tree.shared(Words).files_with_any(("generated", "Generated"))
    for own, named in tree.readable_facts(_GENERATED_FROM, saying).items():
        if named and own.endswith(".py"):
            # The header's path may start above the tree, as it does in a wheel.
            parts = named.split("/")
            paths = [
                posixpath.join(posixpath.dirname(own), named),
                *("/".join(parts[start:]) for start in range(len(parts))),
            ]
            found.update([path for path in map(posixpath.normpath, paths) if path in tree.snapshot][:1])
    return found
