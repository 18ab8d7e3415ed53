"""A repository at one commit, indexed by name alone, so that no analysis of the product's decides what is a bug."""

import ast
import re
import subprocess
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

Node = TypeVar("Node")
Function = ast.FunctionDef | ast.AsyncFunctionDef

_NOT_LIVE_CODE = re.compile(r"(^|/)(\.|tests?[/_]|testing|third.?party|3rdparty|vendor|deprecated|legacy)|_test\.py$")


@dataclass(frozen=True)
class Place:
    path: str
    first: int
    last: int


class File:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self.starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
        self.is_live = not _NOT_LIVE_CODE.search(path)

    def span(self, node: Any) -> tuple[int, int]:
        return self.starts[node.lineno - 1] + node.col_offset, self.starts[node.end_lineno - 1] + node.end_col_offset

    def place(self, node: Any) -> Place:
        return Place(self.path, node.lineno, node.end_lineno)

    def place_of(self, offset: int) -> Place:
        line = self.data.count(b"\n", 0, offset) + 1
        return Place(self.path, line, line)


def git(repo: Path, *args: str, given: bytes = b"", env: dict[str, str] | None = None) -> bytes:
    return subprocess.run(["git", "-C", repo, *args], input=given, env=env, capture_output=True, check=True).stdout


def last_name(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def is_specific(name: str) -> bool:
    """Long enough that a namesake in a library is unlikely."""
    return len(name) >= 10 and "_" in name.strip("_")


class Corpus:
    def __init__(self, repo: Path, rev: str) -> None:
        self.files = list(_read(repo, rev))
        self.parents: dict[ast.AST, Any] = {}
        self.functions: dict[str, list[tuple[File, Function]]] = defaultdict(list)
        self.fields: dict[str, list[tuple[File, ast.AnnAssign]]] = defaultdict(list)
        self.attributes: dict[str, list[tuple[File, ast.Attribute]]] = defaultdict(list)
        self.calls: dict[str, list[tuple[File, ast.Call]]] = defaultdict(list)
        self._nodes: dict[type, list[tuple[File, Any]]] = defaultdict(list)
        for file in self.files:
            if file.path.endswith(".py"):
                self._index(file)

    def live(self, kind: type[Node]) -> list[tuple[File, Node]]:
        return [(file, node) for file, node in self._nodes[kind] if file.is_live]

    def texts(self, *suffixes: str) -> list[File]:
        return [file for file in self.files if file.is_live and file.path.endswith(suffixes)]

    def enclosing(self, node: ast.AST, kind: type[Node]) -> Node | None:
        while node is not None and not isinstance(node, kind):
            node = self.parents.get(node)
        return node

    def _index(self, file: File) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(file.data)
        except (SyntaxError, ValueError):
            return
        for node in ast.walk(module):
            self.parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
            self._nodes[type(node)].append((file, node))
            if isinstance(node, Function):
                self.functions[node.name].append((file, node))
            elif isinstance(node, ast.AnnAssign) and isinstance(self.parents[node], ast.ClassDef):
                self.fields[last_name(node.target)].append((file, node))
            elif isinstance(node, ast.Attribute):
                self.attributes[node.attr].append((file, node))
            elif isinstance(node, ast.Call):
                self.calls[last_name(node.func)].append((file, node))


def _read(repo: Path, rev: str) -> Iterator[File]:
    rows = [row.split(b"\t", 1) for row in git(repo, "ls-tree", "-rz", rev).split(b"\0") if row.startswith(b"100")]
    wanted = [
        (meta.split()[2], path.decode()) for meta, path in rows if path.endswith((b".py", b".yaml", b".yml", b".sh"))
    ]
    output, at = git(repo, "cat-file", "--batch", given=b"".join(blob + b"\n" for blob, _ in wanted)), 0
    for _, path in wanted:
        end = output.index(b"\n", at)
        header, at = output[at:end].split(), end + 1
        if header[-1] != b"missing":
            data, at = output[at : at + int(header[2])], at + int(header[2]) + 1
            if b"\r" not in data and not data.startswith(b"\xef\xbb\xbf"):
                yield File(path, data)
