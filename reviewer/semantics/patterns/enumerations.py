"""The places in a file that list names or allowed values."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import libcst as cst
from msgspec import Struct

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.flow.names import last_name, spelling, values_of
from reviewer.semantics.flow.uses import target_given
from reviewer.semantics.words import words_in
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements, string_value
from reviewer.syntax.source import Source

Role = Literal["declares", "checks", "handles", "lists", "attributes", "replaces"]

_MOST_MEMBERS = 60
# Each quote is tried as a string's start, since the text alone does not tell it from an end.
_SHORT_STRINGS = [re.compile(rf"{quote}(?=([^{quote}\n]{{1,79}}){quote})") for quote in "'\""]
_ROW_OF_ATTRIBUTES = re.compile(r"\.\w++(?:\s*+,(?:\s|#.*+)*+[\w.]++){2,}")
_ANNOTATED = re.compile(r"[\n;:][ \t]*+(\w++)[ \t]*+(?=:)")


class Enumeration(Struct, frozen=True, array_like=True):
    """Strings, or attributes of one object, that stand together. `about` is the name that they are values of.

    A `Literal` or `choices` `declares` the values. Code `checks` them when it raises for any other, and `handles`
    them when it only picks a branch. It `replaces` one, such as "auto", when it tests for it and assigns another.
    """

    location: Location
    members: tuple[str, ...]
    about: str
    role: Role


def enumerations_in(file: PythonFile) -> list[Enumeration]:
    """Extract them."""
    found = []
    for node, items, label, role in (*_literals(file), *_chains(file), *_replaced(file)):
        members = tuple(dict.fromkeys(items))
        if 2 <= len(members) <= _MOST_MEMBERS or role == "replaces":
            about = label.strip("_-").replace("-", "_").lower()
            place = Location("", file.line(node), file.end_line(node), file.symbol(node), about)
            found.append(Enumeration(place, members, about, role))
    return found


_Found = tuple[cst.CSTNode, list[str], str, Role]


def _members(items: Sequence[cst.CSTNode]) -> list[str]:
    items = [item for item in items if dotted_name(item) != "None"]
    strings = [text for item in items if (text := string_value(item)) and len(text) < 80]
    return strings if len(strings) == len(items) else []


def _literals(file: PythonFile) -> Iterator[_Found]:
    collections: list[cst.List | cst.Tuple | cst.Set] = file.find((cst.List, cst.Tuple, cst.Set))
    for node in collections:
        items = [element.value for element in node.elements]
        if len(items) > 1 and (members := _members(items)):
            yield node, members, *_purpose(node, file)
        elif len(items) > 2 and len({dotted_name(getattr(item, "value", None)) for item in items} - {None}) == 1:
            yield node, [item.attr.value for item in items if isinstance(item, cst.Attribute)], "", "attributes"
    for table in file.find(cst.Dict):
        target = target_given(table, file)
        if target and (isinstance(target, cst.Attribute) or file.scopes.scope_of(table) is file.module):
            yield table, _members([getattr(item, "key", item) for item in table.elements]), _label(table, file), "lists"
    for subscript in file.find(cst.Subscript) if "Literal" in file.text else ():
        if last_name(subscript.value) == "Literal":
            values = [getattr(element.slice, "value", element) for element in subscript.slice]
            yield subscript, _members(values), _label(subscript, file), "declares"


def _label(node: cst.CSTNode, file: PythonFile) -> str:
    """The name of the parameter, field, variable or keyword that a node is part of."""
    match file.enclosing(node, (cst.Param, cst.AnnAssign, cst.Assign, cst.Arg, cst.IndentedBlock)):
        case (
            cst.Param(name=name)
            | cst.AnnAssign(target=name)
            | cst.Assign([cst.AssignTarget(name), *_])
            | cst.Arg(keyword=name)
        ):
            return last_name(name)
    return ""


def _purpose(node: cst.CSTNode, file: PythonFile) -> tuple[str, Role]:
    parent = file.parent(node)
    outer = file.parent(parent) if parent else None
    if isinstance(parent, cst.Arg) and last_name(parent.keyword) == "choices" and isinstance(outer, cst.Call):
        return max((_string(arg.value, file) for arg in outer.args if not arg.keyword), key=len, default=""), "declares"
    if isinstance(parent, cst.ComparisonTarget) and isinstance(outer, cst.Comparison):
        user = file.parent(outer)
        rejects = isinstance(parent.operator, cst.NotIn) and isinstance(user, cst.If) and _only_raises(user.body)
        insists = isinstance(parent.operator, cst.In) and isinstance(user, cst.Assert)
        return last_name(outer.left), "checks" if rejects or insists else "handles"
    return _label(node, file), "lists"


def _string(node: cst.BaseExpression, file: PythonFile) -> str:
    return string_value(next(iter(values_of(node, file)), node)) or ""


def _replaced(file: PythonFile) -> Iterator[_Found]:
    for branch in file.find(cst.If):
        match branch.test:
            case cst.Comparison(left, [cst.ComparisonTarget(cst.Equal(), cst.SimpleString() as value)]):
                targets = (one.target for one in file.find(cst.AssignTarget, branch.body))
                if any(spelling(target, file) == spelling(left, file) for target in targets):
                    yield branch.test, [value.raw_value], last_name(left), "replaces"


def _only_raises(block: cst.BaseSuite) -> bool:
    return isinstance(statements(block)[0], cst.Raise)


def _chains(file: PythonFile) -> Iterator[_Found]:
    """`if` and `elif`, or `match`, on one value."""
    for first in file.find(cst.If):
        if isinstance(first.orelse, cst.If) and not isinstance(file.parent(first), cst.If):
            yield from _chain(first, file)
    for match in file.find(cst.Match):
        values = [value.value for case in match.cases for value in file.find(cst.MatchValue, case.pattern)]
        closed = isinstance(match.cases[-1].pattern, cst.MatchAs) and _only_raises(match.cases[-1].body)
        yield match.subject, _members(values), last_name(match.subject), "checks" if closed else "handles"


def _chain(first: cst.If, file: PythonFile) -> Iterator[_Found]:
    subjects, values = [], []
    branch: cst.If | cst.Else | None = first
    while isinstance(branch, cst.If):
        match branch.test:
            case cst.Comparison(left, [cst.ComparisonTarget(cst.Equal(), value)]):
                values.append(value)
            case cst.Comparison(
                left, [cst.ComparisonTarget(cst.In(), cst.List(items) | cst.Tuple(items) | cst.Set(items))]
            ):
                values += [item.value for item in items]
            case _:
                return
        subjects.append(left)
        branch = branch.orelse
    if len({spelling(subject, file) for subject in subjects}) == 1:
        closed = branch is not None and _only_raises(branch.body)
        yield first.test, _members(values), last_name(subjects[0]), "checks" if closed else "handles"


def _possible_members(source: Source) -> list[set[str]]:
    """By the text alone: its short strings, the attributes that stand in a row, and the annotated names."""
    rows = " ".join(_ROW_OF_ATTRIBUTES.findall(source.text))
    strings = {text for pattern in _SHORT_STRINGS for text in pattern.findall(source.text)}
    return [strings, set(words_in(rows)), set(_ANNOTATED.findall(source.text))]


POSSIBLE_MEMBERS: Fact[list[set[str]]] = Fact(_possible_members, list[set[str]], python=False)
ENUMERATIONS: Fact[list[Enumeration]] = Fact(enumerations_in, list[Enumeration])
