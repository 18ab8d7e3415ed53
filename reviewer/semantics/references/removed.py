"""Inline code that names a function, class or key whose last use in the tree the change removes."""

import re
from collections.abc import Iterator

from reviewer.core.findings import Evidence
from reviewer.facts.fact import YAML
from reviewer.semantics.history import History
from reviewer.semantics.references.stale import Stale
from reviewer.semantics.words import WordIndex, Words
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES
from reviewer.tree import Change, Tree

_CODE = (".py", ".toml", *YAML_SUFFIXES)
_INLINE_NAME = re.compile(r"`(?:[\w.]+\.)?(\w+)(?:[(=:][^`\n]*)?`")
# A plain word may be English, whatever the code calls things.
_DISTINCTIVE = re.compile(r"[^_]_[^_]|[a-z][A-Z]")


def edited_names(tree: Tree, text: str) -> Iterator[re.Match[str]]:
    """The inline code in a page that names a word which the change adds to, or removes from, the code."""
    edited = tree.edited_words(*_CODE)
    return (found for found in _INLINE_NAME.finditer(text) if found[1] in edited and _DISTINCTIVE.search(found[1]))


def removed_names(tree: Tree, page: str) -> Iterator[Stale]:
    """Those names that no code or config has any more. They may be a library's, so none is sure."""
    source = tree.source(page)
    for found in edited_names(tree, source.text) if source and page.endswith(MARKDOWN_SUFFIXES) else ():
        name = found[1]
        if source and not _is_in_code(tree, name):
            message = f"Readers are sent to a name that is not there: `{name}` is gone."
            evidence = Evidence(f"no code or config mentions `{name}` after this change")
            yield Stale(name, source.line_at(found.start()), message, (evidence,), sure=False)


def lost_its_definition(name: str, change: Change) -> bool:
    """Whether a changed file used to define a function, class, field or key of this name, and no longer does."""
    if name in change.head.shared(History).lost:
        return True

    def is_in(tree: Tree, path: str | None) -> bool:
        read = tree.readable_facts(YAML, [path]) if path and path.endswith(YAML_SUFFIXES) else {}
        return any(name in node.entries for file in read.values() for top in file.documents for _, node in top.walk())

    return any(is_in(change.base, diff.old_path) and not is_in(change.head, diff.path) for diff in change.files)


def _is_in_code(tree: Tree, name: str) -> bool:
    return any(path.endswith(".py") for path in tree.shared(Words).files_with(name)) or name in tree.shared(_others)


def _others(tree: Tree) -> WordIndex:
    return WordIndex(tree, tree.paths(".toml", ".sh", *YAML_SUFFIXES))
