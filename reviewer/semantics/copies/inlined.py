"""Blocks that repeat the body of a function which they could have called."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from reviewer.semantics.copies.functions import Function, Functions
from reviewer.semantics.modules import Modules
from reviewer.tree import Tree


class Inlined(NamedTuple):
    """A run of lines, and the helper whose statements they repeat."""

    path: str
    line: int
    end_line: int
    helper_path: str
    helper: Function


def inlined_helpers(files: Mapping[str, Functions], tree: Tree) -> Iterator[Inlined]:
    """The blocks in these files that repeat a function of their module or class, or one that they import."""
    by_first_step = defaultdict(list)
    for path, file in files.items():
        for function in file.functions:
            if function.steps:
                by_first_step[function.steps[0]].append((path, function, (function.name, _module(path))))
    for path, file in files.items():
        named = cache(partial(_names_imported, path, tree))
        for block in file.blocks:
            shapes = tuple(statement.shape for statement in block)
            for start, first in enumerate(block):
                for helper_path, helper, names in by_first_step.get(first.shape, ()):
                    end = start + len(helper.steps)
                    may_be_in_scope = helper_path == path or not named().isdisjoint(names)
                    if may_be_in_scope and shapes[start:end] == helper.steps:
                        found = Inlined(path, first.line, block[end - 1].end_line, helper_path, helper)
                        if not _is_whole_function(found, file) and _is_in_scope(found, tree):
                            yield found


def _names_imported(path: str, tree: Tree) -> set[str]:
    outline = tree.outline(path)
    return {imported.rpartition(".")[2] for imported in outline.imports.values()} if outline else set()


def _module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def _is_whole_function(found: Inlined, file: Functions) -> bool:
    """The helper itself, or a function that has nothing else in it."""
    return any(
        function.line <= found.line <= function.end_line and function.steps == found.helper.steps
        for function in file.functions
    )


def _is_in_scope(found: Inlined, tree: Tree) -> bool:
    if (outline := tree.outline(found.path)) is None:
        return False
    owner = found.helper.symbol.rpartition(".")[0]
    if found.path == found.helper_path:
        return not owner or any(around.name == owner for around in outline.around(found.line))
    names = [
        imported if imported.endswith(f".{found.helper.name}") else f"{imported}.{found.helper.name}"
        for imported in outline.imports.values()
        if imported.rpartition(".")[2] in (found.helper.name, _module(found.helper_path))
    ]
    resolved = (tree.shared(Modules).resolve(name, found.path) for name in names)
    return not owner and any(symbol and symbol.path == found.helper_path for symbol in resolved)
