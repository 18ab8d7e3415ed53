"""Copy maps: dicts from a source to its copies, read from a Python file without running it."""

import posixpath
import re

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value
from reviewer.tree import Tree

_DEEPEST_EXPRESSION = 12
_PATH_MAKERS = ("str", "pathlib.Path", "pathlib.PurePath", "pathlib.PurePosixPath", "os.path.join")
_COPIES_FILES = re.compile(r"shutil|filecmp|(?i:copied|copies|sync)")
_MAPS_A_PATH = re.compile(r"""["'][\w.-]*[/.][\w./-]+["']\)?\s*:\s*[\[({]?\s*(?:\w+\()?f?["'][\w.{}-]*[/.]""")


class MapEntry(Struct, frozen=True):
    """One source and one of its copies. Either is None where only running the file would tell."""

    source: str | None
    copy: str | None
    line: int


def _maps_in(file: PythonFile) -> dict[str, list[MapEntry]]:
    maps = {
        name: [entry for item in value.elements for entry in _entries(item, file)]
        for name, bindings in file.scopes.bound_in(file.module).items()
        if isinstance(value := bindings[-1].value, cst.Dict)
    }
    for name, entries in maps.items():
        grows = rf"(?<![\w.]){name}(\[[^\n]*\](\s*\+?=(?!=)|\.(append|extend|add)\()|\.(update|setdefault)\()"
        entries += [MapEntry(None, None, file.line_at(edit.start())) for edit in re.finditer(grows, file.text)]
    return maps


MAPS: Fact[dict[str, list[MapEntry]]] = Fact(_maps_in, dict[str, list[MapEntry]])
"""Each dict literal at the top of a module, by name. Each later addition to one is an entry that cannot be read."""


def likely_map(tree: Tree) -> str | None:
    """`FILE:NAME` of the largest dict in the tree that maps files to files of the same name or much the same text."""
    scripts = [
        path
        for path in tree.paths(".py")
        if (source := tree.source(path)) and _COPIES_FILES.search(source.text) and _MAPS_A_PATH.search(source.text)
    ]
    scores = {
        f"{path}:{name}": alike
        for path, maps in tree.facts(MAPS, scripts).items()
        for name, entries in maps.items()
        if 2 * (alike := sum(_looks_copied(entry, tree) for entry in entries)) > len(entries)
    }
    return max(scores, key=scores.__getitem__, default=None)


def _looks_copied(entry: MapEntry, tree: Tree) -> bool:
    source, copy = (path and tree.snapshot.resolve(path) for path in (entry.source, entry.copy))
    if not source or not copy or source == copy:
        return False
    if (original := tree.source(source)) and (copied := tree.source(copy)):
        # A copy that has drifted far is the one that most needs declaring.
        is_namesake = posixpath.basename(source) == posixpath.basename(copy)
        return is_namesake or 2 * len(set(original.lines) & set(copied.lines)) > len(set(original.lines))
    return {source, copy} <= tree.snapshot.folders


def _entries(item: cst.BaseDictElement, file: PythonFile) -> list[MapEntry]:
    if not isinstance(item, cst.DictElement):
        return [MapEntry(None, None, file.line(item))]
    value = _constant(item.value, file) or item.value
    copies = [one.value for one in value.elements] if isinstance(value, cst.List | cst.Tuple | cst.Set) else [value]
    return [MapEntry(_path(item.key, file), _path(copy, file), file.line(copy)) for copy in copies]


def _constant(node: cst.CSTNode, file: PythonFile) -> cst.BaseExpression | None:
    bindings = file.scopes.lookup(node.value, node) if isinstance(node, cst.Name) else []
    return bindings[0].value if len(bindings) == 1 else None


def _path(node: cst.CSTNode, file: PythonFile, depth: int = 0) -> str | None:
    """The value of a string, a constant, an f-string, or a path joined from those."""
    parts: list[cst.CSTNode]
    joins_folders = False
    match node:
        case cst.FormattedStringText():
            return None if "\\" in node.value else node.value.replace("{{", "{").replace("}}", "}")
        case cst.FormattedStringExpression(format_spec=None, conversion=None):
            parts = [node.expression]
        case cst.FormattedString():
            parts = [*node.parts]
        case cst.BinaryOperation(operator=cst.Add() | cst.Divide()):
            parts, joins_folders = [node.left, node.right], isinstance(node.operator, cst.Divide)
        case cst.Call() if node.args and file.name_of(node.func) in _PATH_MAKERS:
            parts, joins_folders = [arg.value for arg in node.args], True
        case cst.Name() if value := _constant(node, file):
            parts = [value]
        case _:
            return string_value(node)
    texts = []
    for part in parts:
        if depth > _DEEPEST_EXPRESSION or (text := _path(part, file, depth + 1)) is None:
            return None
        texts.append(text)
    return posixpath.join(*texts) if joins_folders else "".join(texts)
