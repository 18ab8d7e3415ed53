"""Which variables a piece of code reads and writes, and the words in their names.

These run on most nodes of every file. They compare types, which is cheaper than `isinstance`.
"""

import re
from bisect import bisect_left
from collections import defaultdict

import libcst as cst

from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name

_UNPACKING = {cst.Element, cst.StarredElement, cst.Tuple, cst.List}
_NAMING = {cst.Param, cst.FunctionDef, cst.ClassDef, cst.ImportAlias, cst.MatchAs, cst.MatchStar, cst.NameItem}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def words_of(name: str) -> list[str]:
    """The lower-case words and numbers of a name in snake case or camel case."""
    return [word.lower() for word in _WORD.findall(name)]


def last_name(node: cst.CSTNode | None) -> str:
    """What a value is called: `x` for `x`, `a.x`, `a["x"]` and `a.get("x")`. Empty for anything else."""
    if type(node) is cst.Name:
        return node.value
    if type(node) is cst.Attribute:
        return node.attr.value
    match node if type(node) in (cst.Subscript, cst.Call) else None:
        case (
            cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=cst.SimpleString() as key))])
            | cst.Call(func=cst.Attribute(attr=cst.Name(value="get")), args=[cst.Arg(cst.SimpleString() as key), *_])
        ):
            return key.raw_value
    return ""


def is_target(node: cst.CSTNode, file: PythonFile) -> bool:
    """Whether an expression is assigned to or deleted, rather than read."""
    parent = file.parent(node)
    while parent and type(parent) in _UNPACKING:
        node, parent = parent, file.parent(parent)
    return type(parent) is cst.AsName or getattr(parent, "target", None) is node


def is_read(name: cst.Name, file: PythonFile) -> bool:
    """Whether a name reads a variable, rather than being an attribute, a keyword, a target or a definition."""
    parent = file.parent(name)
    if type(parent) is cst.Attribute or type(parent) is cst.Arg:
        return parent.value is name
    if type(parent) is cst.MatchKeywordElement:
        return False
    if type(parent) in _NAMING:
        return getattr(parent, "name", None) is not name
    return not is_target(name, file)


def is_read_or_updated(name: cst.Name, file: PythonFile) -> bool:
    """Whether a name is read, if only by a `+=` or the like."""
    return is_read(name, file) or type(file.parent(name)) is cst.AugAssign


def reads(name: str, within: cst.CSTNode, file: PythonFile) -> list[cst.Name]:
    """The places below a node that read a variable of this name."""
    return [node for node in spelt(name, within, file) if is_read(node, file)]


def own_reads(name: str, at: cst.CSTNode, file: PythonFile) -> list[cst.Name]:
    """The reads of the variable that a name means at a node, and the `+=` that read it too."""
    own, scope = file.scopes.lookup(name, at), file.scopes.scope_of(at)
    while scope is not file.module and name not in file.scopes.bound_in(scope):
        scope = file.scopes.scope_of(scope)
    if (name, scope) not in (known := file.shared(_by_variable)):
        named = spelt(name, scope, file)
        known[name, scope] = [node for node in named if is_read_or_updated(node, file)]
    return [node for node in known[name, scope] if file.scopes.lookup(name, node) is own]


def _by_variable(file: PythonFile) -> dict[tuple[str, cst.CSTNode], list[cst.Name]]:
    return {}


def spelt(name: str, within: cst.CSTNode, file: PythonFile) -> list[cst.Name]:
    """The names below a node that are spelt so, whatever they are there."""
    named, inside = file.shared(_by_spelling).get(name, []), file.numbers(within)
    return named[bisect_left(named, inside.start, key=file.order) : bisect_left(named, inside.stop, key=file.order)]


def _by_spelling(file: PythonFile) -> dict[str, list[cst.Name]]:
    found = defaultdict(list)
    for name in file.find(cst.Name):
        found[name.value].append(name)
    return found


def variables_in(node: cst.CSTNode, file: PythonFile) -> set[str]:
    """The variables that code reads. An attribute of `self` is a variable of its own, such as `self.step`."""
    return {
        (name.value == "self" and dotted_name(file.parent(name))) or name.value
        for name in file.find(cst.Name, node)
        if is_read(name, file) and name.value not in ("None", "True", "False")
    }


def spelling(node: cst.CSTNode, file: PythonFile) -> str:
    """Code in a form that is equal for two nodes that are written alike."""
    return "".join(file.tokens(node)).replace("'", '"')


def quoted(node: cst.CSTNode, file: PythonFile, longest: int = 70) -> str:
    """Code on one line and in backticks, for a message."""
    code = " ".join(file.code(node).split()).replace("`", "'")
    return f"`{code if len(code) <= longest else code[: longest - 3] + '...'}`"


def attribute_writes(file: PythonFile) -> dict[tuple[cst.ClassDef | None, str], list[cst.CSTNode]]:
    """The statements that set each `a.b`, by its text and, for `self.b`, its class. Get them with `file.shared`."""
    found: dict[tuple[cst.ClassDef | None, str], list[cst.CSTNode]] = {}
    for node in file.find(cst.Attribute):
        if type(node.value) is cst.Name and is_target(node, file):
            statement = file.enclosing(node, (cst.Assign, cst.AnnAssign, cst.AugAssign))
            found.setdefault(_attribute_key(node, file), []).append(statement or node)
    return found


def _attribute_key(node: cst.Attribute, file: PythonFile) -> tuple[cst.ClassDef | None, str]:
    return file.enclosing(node, cst.ClassDef) if dotted_name(node.value) == "self" else None, dotted_name(node) or ""


def values_of(node: cst.CSTNode, file: PythonFile) -> list[cst.BaseExpression]:
    """The values that the file gives a variable, or an attribute of one."""
    if isinstance(node, cst.Name):
        return [binding.value for binding in file.scopes.lookup(node.value, node) if binding.value]
    writes = (
        file.shared(attribute_writes).get(_attribute_key(node, file), []) if isinstance(node, cst.Attribute) else []
    )
    return [one.value for one in writes if isinstance(one, cst.Assign | cst.AnnAssign) and one.value]
