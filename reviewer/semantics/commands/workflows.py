"""The folders in which a workflow runs its steps."""

import posixpath
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer.facts.fact import YAML
from reviewer.semantics.commands.command import Command
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Tree

_KEY = "working-directory"
_DEFAULT = ("defaults", "run", _KEY)


def in_their_folders(commands: Sequence[Command], path: str, tree: Tree) -> list[Command]:
    """A file's commands, each starting from the `working-directory` of its step, job or workflow."""
    files = tree.readable_facts(YAML, tree.mentioning([_KEY], [path])) if commands else {}
    steps = [step for file in files.values() for top in file.documents for step in _steps(top, "")]
    folders = {line: folder for run, folder in steps for line in range(run.line, run.end_line + 1)}
    return [
        replace(one, folder=posixpath.normpath(posixpath.join(folders[one.line], one.folder)))
        if one.line in folders
        else one
        for one in commands
    ]


def _steps(node: Node, around: str) -> Iterator[tuple[Node, str]]:
    own = node.entries.get(_KEY) or node.at(_DEFAULT)
    folder = own.text if own else around
    if (run := node.entries.get("run")) and folder:
        yield run, folder
    for _, child in node.children():
        yield from _steps(child, folder) if not child.alias else ()
