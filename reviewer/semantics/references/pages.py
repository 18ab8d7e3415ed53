"""The files whose references a change can have broken."""

import posixpath
import re
from collections.abc import Iterator

from reviewer.repo.roles import is_record_of_the_past, is_test
from reviewer.repo.snapshot import parents
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.references.hints import hints_in_code
from reviewer.semantics.references.removed import edited_names
from reviewer.syntax.source import MARKDOWN_SUFFIXES
from reviewer.tree import Tree

_DOTTED_FLAG = re.compile(r"--[a-z][\w-]*\.(?:no[-_])?([\w-]+)")
_DOTTED_NAME = re.compile(r"\w\.\w+[.:][\w.]+")


def affected_pages(tree: Tree) -> Iterator[str]:
    """Pages, scripts, configs and Python files: all in an audit, and in a review the same on both sides."""
    words, edited = _words_for(tree.focus or frozenset()), tree.edited_words(".py")
    paths = [path for path in tree.shared(Commands).paths if tree.reports_on(path) and not is_record_of_the_past(path)]
    hints = hints_in_code(tree, [path for path in paths if path.endswith(".py")])
    for path in paths:
        source = None if path.endswith(".py") else tree.source(path)
        text = source.text if source else hints.get(path, "")
        fields = (key.replace("-", "_") for key in _DOTTED_FLAG.findall(text))
        # Asking for the mentions of a page that cannot be read lists it as skipped, with the reason.
        if (
            (tree.in_focus(path) and (text or path.endswith(MARKDOWN_SUFFIXES)))
            or any(map(text.__contains__, words))
            or not edited.isdisjoint(fields)
            or (is_test(path) and any(name.rpartition(".")[2] in edited for name in _DOTTED_NAME.findall(text)))
            or (path.endswith(MARKDOWN_SUFFIXES) and any(edited_names(tree, text)))
        ):
            yield path


def _words_for(changed: frozenset[str]) -> set[str]:
    """What a page must hold if it refers to any of these files, or to a folder or module around them."""
    words = set()
    for path in changed:
        words.add(posixpath.basename(path))
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        if path.endswith(".py"):
            words |= {".".join(parts[-2:]), f"import {parts[-1]}", f"from {parts[-1]}"}
            words.add(f"{''.join(parts[-2:-1])} import")
        words |= {f"{posixpath.basename(folder)}{end}" for folder in parents(path)[:-1] for end in (")", "/)")}
    return words
