"""Quick looks at a file, which say whether it is worth reading.

The interpreter's own parser takes a tenth of the time of libcst. Each answer errs towards more files, and a file that
this parser cannot read may hold anything. A finding always rests on a parsed file.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.libraries.members import SET_BY_NAME, SET_ON_THEIR_FIRST
from reviewer.semantics.words import words_in
from reviewer.syntax.notebook import code_in_cells
from reviewer.syntax.python.excerpts import quickly_parsed
from reviewer.syntax.python.parsing import NOTEBOOK_SUFFIX
from reviewer.syntax.source import Source
from reviewer.tree import Tree

Seen = TypeVar("Seen")

SETTING_CALLS = ("setattr", "setdefault", "update")
_MAY_SET = {*SETTING_CALLS, *SET_BY_NAME, *SET_ON_THEIR_FIRST}
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class Descent(NamedTuple):
    """The name `given` goes to a subclass of `owner.name`, or to that very thing. A plain name has no `owner`."""

    given: str
    owner: str
    name: str


class Lineage(Struct, frozen=True, array_like=True):
    """What a file's classes and aliases are made from. A variable that is used as a base may hold any class."""

    descents: list[Descent]
    has_a_variable_base: bool


def lineages(paths: Iterable[str], tree: Tree) -> dict[str, Lineage | None]:
    """For each Python file its lineage, or None if it must be read to know."""
    return _glances(_LINEAGE, paths, tree)


def may_assign(name: str, paths: Sequence[str], tree: Tree) -> list[str]:
    """Those Python files that may set an attribute or key of this name, other than on a method's own `self`."""
    # The files under review are read anyway.
    unread = [path for path in paths if not tree.analyser.companions.is_checked(tree.snapshot, path)]
    seen = _glances(_ASSIGNED, unread, tree)
    return [path for path in paths if (names := seen.get(path)) is None or name in names]


def _glances(fact: Fact[Seen | None], paths: Iterable[str], tree: Tree) -> dict[str, Seen | None]:
    unknown: dict[str, Seen | None] = dict.fromkeys(paths)
    return unknown | tree.readable_facts(fact, filter(tree.snapshot.__contains__, unknown))


def _parsed(source: Source) -> ast.Module | None:
    return quickly_parsed(code_in_cells(source) if source.suffix == NOTEBOOK_SUFFIX else source.text)


def _lineage(source: Source) -> Lineage | None:
    if (module := _parsed(source)) is None:
        return None
    descents, bases, variables = [], set[str](), set[str]()
    for statement, around in _statements(module, ""):
        match statement:
            case ast.ClassDef():
                named = [one for base in statement.bases for one in _named_by(base)]
                bases.update(name for owner, name in named if not owner)
                descents += [Descent(statement.name, *one) for one in named]
            case ast.Import() | ast.ImportFrom():
                renamed = ((one.asname, *one.name.rpartition(".")[::2]) for one in statement.names if one.asname)
                descents += map(Descent._make, renamed)
            case ast.Assign() | ast.AnnAssign() | ast.For() | ast.With():
                given = _names_bound_by(statement)
                variables |= given
                for owner, name in _named_by(getattr(statement, "value", None)):
                    descents += [Descent(one, owner, name) for one in given]
                    # `Config = Base.Config` in a class's body lends it as deriving from `Base` would.
                    descents += [Descent(around, "", owner)] if around and name in given else []
    return Lineage(list(dict.fromkeys(descents)), not bases.isdisjoint(variables))


def _statements(node: ast.AST, around: str) -> Iterator[tuple[ast.AST, str]]:
    """Every statement below a node, with the name of the nearest class around it."""
    for block in _BLOCKS:
        for statement in getattr(node, block, ()):
            yield statement, around
            yield from _statements(statement, statement.name if isinstance(statement, ast.ClassDef) else around)


def _names_bound_by(statement: ast.Assign | ast.AnnAssign | ast.For | ast.With) -> set[str]:
    if isinstance(statement, ast.With):
        targets = [item.optional_vars for item in statement.items if item.optional_vars]
    else:
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    named = (target for target in targets if not isinstance(target, ast.Attribute | ast.Subscript))
    return {node.id for target in named for node in ast.walk(target) if isinstance(node, ast.Name)}


def _named_by(node: ast.expr | None) -> list[tuple[str, str]]:
    """The last two parts of each name that an expression may stand for."""
    match node:
        case ast.Name():
            return [("", node.id)]
        case ast.Attribute():
            return [(owner, node.attr) for _, owner in _named_by(node.value) or [("", "")]]
        case ast.Subscript() | ast.NamedExpr():
            return _named_by(node.value)
        case ast.IfExp():
            return [*_named_by(node.body), *_named_by(node.orelse)]
    return []


def _assigned(source: Source) -> set[str] | None:
    if (module := _parsed(source)) is None:
        return None
    names, keys, nodes = set(), list[ast.AST](), list(ast.walk(module))
    own = "self" if _is_only_a_receiver("self", nodes) else None
    for node in nodes:
        if type(node) is ast.Attribute and type(node.ctx) is not ast.Load:
            names.add("" if type(node.value) is ast.Name and node.value.id == own else node.attr)
        elif type(node) is ast.Subscript and type(node.ctx) is not ast.Load:
            keys += ast.walk(node.slice)
        elif type(node) is ast.Call and any(name in _MAY_SET for _, name in _named_by(node.func)):
            keys += [*node.args, *(keyword.value for keyword in node.keywords)]
    return names.union(*(words_in(str(key.value)) for key in keys if type(key) is ast.Constant))


def _is_only_a_receiver(name: str, nodes: list[ast.AST]) -> bool:
    """Whether a file binds a name only as the first parameter of methods."""
    methods = (one for node in nodes if type(node) is ast.ClassDef for one in node.body if type(one) is ast.FunctionDef)
    bound = (one for one in methods if all(_named_by(each) != [("", "staticmethod")] for each in one.decorator_list))
    receivers = {first for one in bound for first in [*one.args.posonlyargs, *one.args.args][:1]}
    return not any(
        (type(node) is ast.arg and node.arg == name and node not in receivers)
        or (type(node) is ast.Name and node.id == name and type(node.ctx) is ast.Store)
        for node in nodes
    )


_LINEAGE: Fact[Lineage | None] = Fact(_lineage, Lineage | None, python=False)
_ASSIGNED: Fact[set[str] | None] = Fact(_assigned, set[str] | None, python=False)
