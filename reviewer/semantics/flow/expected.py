"""Errors that the code has allowed for: it catches them, tests for them, never gets there, or has them ignored."""

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from reviewer.semantics.flow.exits import frame_of, graph_of
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name

IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError", "Exception", "BaseException")

_EXPECTING = ("raises", "suppress", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "assertRaisesMessage")
_IGNORE = re.compile(r"#\s*(?:(?:type|ty|pyright|pyrefly):\s*ignore|pyre-(?:ignore|fixme))\s*(?:\[([^\]]*)\])?")
_IGNORE_FILE = re.compile(
    r"^# *(mypy: *ignore-errors|pyrefly: *ignore-errors|pyre-ignore-all-errors\s*$)", re.MULTILINE
)


def expects(node: cst.CSTNode, errors: Iterable[str], file: PythonFile) -> bool:
    """Whether the code around a node catches, suppresses or tests for one of these exceptions."""
    return not expected_at(node, file).isdisjoint(errors)


def expected_at(node: cst.CSTNode, file: PythonFile) -> frozenset[str]:
    """The last names of the exceptions that a node's own function allows for. A bare `except` is BaseException."""
    return file.shared(_expected_by_number)[file.order(node)]


def _expected_by_number(file: PythonFile) -> list[frozenset[str]]:
    expected = [frozenset[str]()] * len(file.nodes)
    expecting = (cst.With, cst.Call) if file.mentions(*_EXPECTING) else ()
    owners: list[cst.CSTNode] = file.find((cst.FunctionDef, cst.Try, cst.TryStar, *expecting))
    # Outer ones come first, so inner ones add to them.
    for owner in owners:
        if (named := frozenset(_allowed_by(owner, file))) or type(owner) is cst.FunctionDef:
            inside = file.numbers(owner.body) if isinstance(owner, cst.Try | cst.TryStar) else file.numbers(owner)[1:]
            expected[inside.start : inside.stop] = [named and named | expected[file.order(owner)]] * len(inside)
    return expected


def _allowed_by(owner: cst.CSTNode, file: PythonFile) -> Iterator[str]:
    if isinstance(owner, cst.Try | cst.TryStar):
        for handler in owner.handlers:
            yield from _exceptions(handler.type, file) if handler.type else ["BaseException"]
    for call in [item.item for item in owner.items] if isinstance(owner, cst.With) else [owner]:
        if type(call) is cst.Call and _last_name(call.func, file) in _EXPECTING:
            yield from (name for one in call.args for name in _exceptions(one.value, file))


def is_unreachable(node: cst.CSTNode, file: PythonFile) -> bool:
    """Whether no path comes to a node, as when a `raise` before it switches it off."""
    frame = frame_of(node, file)
    if isinstance(frame, cst.Lambda):
        return False
    graph = graph_of(frame, file)
    reached = graph.spread(1, lambda edge, before: before)
    return not any(reached[step] for step in graph.steps_at(node))


def is_type_ignored(line: int, end_line: int, codes: str, file: PythonFile) -> bool:
    """Whether a comment tells a type checker to pass over these lines, or the whole file.

    `codes` matches what checkers call the problem: a comment that names only other codes is about another one.
    """
    if file.shared(_is_wholly_ignored):
        return True
    lines = file.source.lines
    # Pyre and Pyrefly put theirs on the line above.
    above = [text for text in lines[line - 2 : line - 1] if text.lstrip().startswith("# pyre")]
    comments = _IGNORE.findall("\n".join([*above, *lines[line - 1 : end_line]]))
    return any(not named or named.isdigit() or re.search(codes, named, re.IGNORECASE) for named in comments)


def _is_wholly_ignored(file: PythonFile) -> bool:
    return _IGNORE_FILE.search(file.text) is not None


def _exceptions(node: cst.BaseExpression, file: PythonFile) -> Iterator[str]:
    if isinstance(node, cst.Tuple):
        yield from (name for one in node.elements for name in _exceptions(one.value, file))
    elif name := _last_name(node, file):
        yield name


def _last_name(node: cst.BaseExpression, file: PythonFile) -> str:
    return (file.name_of(node) or dotted_name(node) or "").rpartition(".")[2]
