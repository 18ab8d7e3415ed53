"""The folders that a file adds to `sys.path`, as far as its code spells them out."""

import posixpath
import re
from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.repo.snapshot import Snapshot
from reviewer.semantics.flow.names import last_name, values_of
from reviewer.semantics.imports.scan import SIGNS_OF_A_PATH_EDIT
from reviewer.syntax.python.excerpts import parse_excerpt
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value
from reviewer.syntax.source import Source

_THIS_FILE = "<file>"
_MAY_EDIT = re.compile(r"sys\.path|path *(?:\.(?:insert|append|extend)|\[|\+=)|addsitedir|syspath_prepend")
_LONGEST_CHAIN = 16
_MOST_PARENTS = 64
_JOINING = (
    *("str", "os.fspath", "os.path.abspath", "os.path.realpath", "os.path.normpath", "os.path.expanduser"),
    *("os.path.join", "pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath"),
)
_JOINING_METHODS = ("resolve", "absolute", "as_posix", "expanduser", "joinpath")
_CONSTANTS = {"os.pardir": "..", "os.path.pardir": "..", "os.curdir": ".", "os.sep": "/", "os.path.sep": "/"}


class PathEdit(Struct, frozen=True):
    """`written` is None where the folder is known only at run time. `is_first`: it is searched before the others."""

    written: str | None
    is_first: bool

    @property
    def is_anchored(self) -> bool:
        """Whether it starts from `__file__`, and so holds from any working directory."""
        return (self.written or "").startswith(_THIS_FILE)

    def folders(self, editor: str, snapshot: Snapshot) -> list[str]:
        """The folders of the tree that may be meant. People work from the root, or from beside the script."""
        if self.written is None:
            return []
        if self.is_anchored:
            paths = [self.written.replace(_THIS_FILE, editor, 1)]
        else:
            paths = [posixpath.join(start, self.written) for start in (posixpath.dirname(editor), "")]
        resolved = dict.fromkeys(map(snapshot.resolve, paths))
        return [folder for folder in resolved if folder is not None and folder in snapshot.folders]


def _excerpt(source: Source) -> PythonFile:
    return parse_excerpt(source, _MAY_EDIT)


def _edits_in(file: PythonFile) -> list[PathEdit]:
    additions = _additions(file) if any(map(file.source.text.__contains__, SIGNS_OF_A_PATH_EDIT)) else ()
    return [PathEdit(_path(node, file, 0), is_first) for node, is_first in additions]


def _additions(file: PythonFile) -> Iterator[tuple[cst.BaseExpression, bool]]:
    for call in file.find(cst.Call):
        callee = file.name_of(call.func) if call.args else None
        if callee == "sys.path.insert" or (call.args and last_name(call.func) == "syspath_prepend"):
            yield call.args[-1].value, True
        elif callee in ("sys.path.append", "site.addsitedir"):
            yield call.args[0].value, False
        elif callee == "sys.path.extend":
            yield from ((item, False) for item in _items(call.args[0].value))
    for extension in file.find(cst.AugAssign):
        if file.name_of(extension.target) == "sys.path":
            yield from ((item, False) for item in _items(extension.value))
    for assignment in file.find(cst.Assign):
        target = assignment.targets[0].target
        whole = target.value if isinstance(target, cst.Subscript) else target
        if not isinstance(target, cst.Name) and file.name_of(whole) == "sys.path":
            yield from ((item, True) for item in _items(assignment.value) if file.name_of(item) != "sys.path")


def _items(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    if isinstance(node, cst.BinaryOperation):
        return [*_items(node.left), *_items(node.right)]
    return [item.value for item in node.elements] if isinstance(node, cst.List | cst.Tuple) else [node]


def _path(node: cst.CSTNode, file: PythonFile, depth: int) -> str | None:
    """The path that an expression builds, with `..` for each step up."""
    if depth > _LONGEST_CHAIN:
        return None
    pieces: Sequence[cst.CSTNode | str]
    separator = "/"
    match node:
        case cst.Name(value="__file__"):
            return _THIS_FILE
        case cst.Name() if len(values := values_of(node, file)) == 1:
            pieces = values
        case cst.Attribute(attr=cst.Name(value="parent")):
            pieces = [node.value, ".."]
        case cst.Subscript(
            value=cst.Attribute(value=inner, attr=cst.Name(value="parents")),
            slice=[cst.SubscriptElement(slice=cst.Index(value=cst.Integer() as index))],
        ) if index.evaluated_value < _MOST_PARENTS:
            pieces = [inner, *[".."] * (index.evaluated_value + 1)]
        case cst.BinaryOperation(operator=cst.Divide() | cst.Add()):
            pieces, separator = [node.left, node.right], "" if isinstance(node.operator, cst.Add) else "/"
        case cst.FormattedString():
            pieces, separator = [_formatted(part) for part in node.parts], ""
        case cst.Call():
            pieces = _pieces_of_call(node, file)
        case _:
            return _CONSTANTS.get(file.name_of(node) or "", string_value(node))
    paths = []
    for piece in pieces:
        if (path := piece if isinstance(piece, str) else _path(piece, file, depth + 1)) is None:
            return None
        paths.append(path)
    return separator.join(paths) if paths else None


def _formatted(part: cst.BaseFormattedStringContent) -> cst.CSTNode | str:
    if isinstance(part, cst.FormattedStringExpression):
        return part.expression
    return part.value if isinstance(part, cst.FormattedStringText) else part


def _pieces_of_call(call: cst.Call, file: PythonFile) -> Sequence[cst.CSTNode | str]:
    callee, arguments = file.name_of(call.func), [argument.value for argument in call.args if not argument.keyword]
    if callee in ("os.getcwd", "pathlib.Path.cwd"):
        return ["."]
    if callee == "os.path.dirname":
        return [*arguments, ".."]
    if callee in _JOINING:
        return arguments
    if isinstance(call.func, cst.Attribute) and call.func.attr.value in _JOINING_METHODS:
        return [call.func.value, *arguments]
    return []


PATH_EDITS: Fact[list[PathEdit]] = Fact(_edits_in, list[PathEdit], excerpt=_excerpt)
