"""Parallel lines, keyword arguments and dict entries, and a name in one that was left from its neighbour."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.flow.names import attribute_writes, is_read, is_target, last_name, own_reads, reads, spelling
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.libraries.layers import SAME_FOR_MOST_TENSORS, SIZES_OF_A_LAYER
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name, statements, string_value

_Word = cst.Name | cst.SimpleString

_NEIGHBOURS = 3
_LARGEST_STATEMENT = 60
_PARTS = re.compile(r"([_/.-])")


class Row(NamedTuple):
    """A keyword argument, dict entry, assignment or other short statement: a value with a label."""

    label: str
    node: cst.CSTNode
    value: cst.CSTNode


class Slip(NamedTuple):
    """`row` keeps the `stale` name of its `model`, where `expected` fits. `unread` gives that a value in vain.

    `table` is equal for slips among the same rows. `namesake` is one more row that, like the model, takes the value of
    its own name, where this row repeats the model's.
    """

    row: Row
    model: Row
    stale: _Word
    expected: str
    unread: cst.CSTNode | None
    table: int
    namesake: Row | None


_Candidate = tuple[Row, Row, _Word, str]


def slips_in(file: PythonFile) -> Iterator[Slip]:
    """At most one for each row, and only where the expected name exists."""
    for rows in (rows for rows in _tables(file) if len(rows) > 1):
        found: dict[cst.CSTNode, Slip] = {}
        for row, model, stale, expected in (*_repeated_values(rows, file), *_half_edited(rows, file)):
            if not _is_often_shared(row, model, stale, file) and _exists(stale, expected, row, file):
                unread = _unread(stale, expected, file)
                if unread or not _feeds(model, row, file):
                    table, namesake = file.order(rows[0].node), _namesake(row, model, rows, file)
                    found.setdefault(row.node, Slip(row, model, stale, expected, unread, table, namesake))
        yield from found.values()


def _tables(file: PythonFile) -> Iterator[list[Row]]:
    for call in file.find(cst.Call):
        if len(call.args) > 1:
            yield [Row(arg.keyword.value, arg, arg.value) for arg in call.args if arg.keyword]
    for table in file.find(cst.Dict):
        items = (item for item in table.elements if isinstance(item, cst.DictElement))
        yield [Row(label, item, item.value) for item in items if (label := string_value(item.key))]
    blocks: list[cst.Module | cst.IndentedBlock] = [file.module, *file.find(cst.IndentedBlock)]
    for block in blocks:
        steps = statements(block)
        assignments = (one for one in steps if type(one) is cst.Assign)
        yield [Row(label, one, one.value) for one in assignments if (label := last_name(one.targets[0].target))]
        yield from (_parallel(one, other, file) for one, other in pairwise(steps))


def _parallel(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> list[Row]:
    """Two short statements of one shape, each labelled by the first name in which they differ."""
    if type(one) is not type(other) or type(one) not in (cst.Expr, cst.If, cst.AugAssign, cst.Assert):
        return []
    if max(len(file.walk(one)), len(file.walk(other))) > _LARGEST_STATEMENT or not _same_length(one, other, file):
        return []
    names = zip(*(map(word_of, _words(node, file)) for node in (one, other)), strict=False)
    labels = next((pair for pair in names if pair[0] != pair[1]), None)
    return [Row(labels[0], one, one), Row(labels[1], other, other)] if labels else []


def _same_length(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> bool:
    return len(file.tokens(one)) == len(file.tokens(other))


def word_of(node: _Word) -> str:
    """A name, or the text of a string."""
    return node.value if isinstance(node, cst.Name) else node.raw_value


def _words(value: cst.CSTNode, file: PythonFile) -> Sequence[_Word]:
    """The names and string keys in a value, less the keywords of calls."""
    found: list[_Word] = file.find((cst.Name, cst.SimpleString), value)
    return [node for node in found if getattr(file.parent(node), "keyword", None) is not node]


def _repeated_values(rows: list[Row], file: PythonFile) -> Iterator[_Candidate]:
    """`a=b` near `b=b`."""
    codes = [file.code(row.value) for row in rows]
    for position, (model, code) in enumerate(zip(rows, codes, strict=True)):
        label = model.label.lstrip("_")
        if label not in code:
            continue
        near = slice(max(position - _NEIGHBOURS, 0), position + _NEIGHBOURS + 1)
        for row, its_code in zip(rows[near], codes[near], strict=True):
            if its_code == code and row.label.lstrip("_") != label:
                stale = [word for word in _words(row.value, file) if word_of(word) == label]
                if len(stale) == 1 and row.label.lstrip("_") not in map(word_of, _words(row.value, file)):
                    yield row, model, stale[0], row.label.lstrip("_")


def _half_edited(rows: list[Row], file: PythonFile) -> Iterator[_Candidate]:
    """Two rows whose labels differ in one word, and whose values differ by that word in all places but one."""
    for model, row in pairwise(rows):
        old, new = (_PARTS.split(one.label) for one in (model, row))
        if len(old) != len(new):
            continue
        changes = {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}
        if len(changes) != 1:
            continue
        before, after = changes.pop()
        if not before or not after or before not in file.code(row.value):
            continue
        theirs, ours = _words(model.value, file), _words(row.value, file)
        wanted = ["".join(after if part == before else part for part in _PARTS.split(word_of(one))) for one in theirs]
        misfits = [(word, name) for word, name in zip(ours, wanted, strict=False) if word_of(word) != name]
        if _same_length(model.value, row.value, file) and len(theirs) == len(ours) and len(misfits) == 1:
            stale, expected = misfits[0]
            edited = sum(word_of(one) != word_of(other) for one, other in zip(theirs, ours, strict=True))
            # One short name that stays, as in `a = f(a)` and `b = f(a)`, is no pattern.
            is_pattern = edited > 1 or len(old) > 1 or word_of(stale) != before or _unread(stale, expected, file)
            if is_pattern and word_of(stale) == word_of(theirs[ours.index(stale)]):
                yield row, model, stale, expected


def _namesake(row: Row, model: Row, rows: list[Row], file: PythonFile) -> Row | None:
    """Another keyword or entry that is written as the model is, but for its own name."""
    if type(row.node) not in (cst.Arg, cst.DictElement) or spelling(row.value, file) != spelling(model.value, file):
        return None

    def start(one: Row) -> list[str]:
        words = [word_of(word) for word in _words(one.value, file)]
        return [*words[: words.index(one.label)], ""] if one.label in words else []

    return next((one for one in rows if one not in (row, model) and start(one) == start(model) != []), None)


def _is_often_shared(row: Row, model: Row, stale: _Word, file: PythonFile) -> bool:
    """A layer with as many outputs as inputs, or a device or dtype taken from whichever tensor is at hand."""
    is_square = isinstance(row.node, cst.Arg) and {row.label, model.label} in SIZES_OF_A_LAYER
    return is_square or last_name(file.parent(stale)) in SAME_FOR_MOST_TENSORS - {word_of(stale)}


def _unread(stale: _Word, expected: str, file: PythonFile) -> cst.CSTNode | None:
    """The parameter or assignment that gives the expected name a value which nothing reads."""
    if dotted_name(file.parent(stale)) == f"self.{word_of(stale)}":
        return _unread_attribute(expected, stale, file)
    function = file.enclosing(stale, cst.FunctionDef)
    if not (function and isinstance(stale, cst.Name) and is_read(stale, file)) or reads("locals", function, file):
        return None
    bindings = file.scopes.bound_in(function).get(expected, [])
    earlier = [
        one for one in bindings if file.order(one.node) < file.order(stale) and not file.contains(one.node, stale)
    ]
    if not earlier or expected.startswith("_") or not (isinstance(earlier[-1].node, cst.Param) or earlier[-1].value):
        return None
    is_read_somewhere = any(earlier[-1] in reaching(use, file) for use in own_reads(expected, stale, file))
    return None if is_read_somewhere else earlier[-1].node


def _unread_attribute(name: str, at: cst.CSTNode, file: PythonFile) -> cst.CSTNode | None:
    writes = file.shared(attribute_writes).get((file.enclosing(at, cst.ClassDef), f"self.{name}"), [])
    earlier = [one for one in writes if file.numbers(one).stop <= file.order(at)]
    mentions = (node for node in file.find(cst.Attribute) if node.attr.value == name)
    return earlier[0] if earlier and all(is_target(node, file) for node in mentions) else None


def _feeds(model: Row, row: Row, file: PythonFile) -> bool:
    """Whether a row reads the variable that the other assigns."""
    if not isinstance(model.node, cst.Assign):
        return False
    target = model.node.targets[0].target
    written = spelling(target, file)
    return any(spelling(node, file) == written for node in file.find(type(target), row.value))


def _exists(stale: _Word, expected: str, row: Row, file: PythonFile) -> bool:
    """Whether the expected name is there to be used, in the way that the stale one is."""
    parent = file.parent(stale)
    if isinstance(stale, cst.Name) and is_read(stale, file):
        bindings = file.scopes.lookup(expected, stale)
        earlier = [one for one in bindings if file.order(one.node) < file.order(row.node) and not one.imported]
        # A value that the same call or table passes under another label has not been forgotten.
        table = row.node if isinstance(row.node, cst.Assign) else file.parent(row.node)
        return bool(earlier) and (row.value is row.node or not reads(expected, table or row.node, file))
    whole = parent if isinstance(parent, cst.Attribute) else file.enclosing(stale, cst.Subscript)
    if whole is None or last_name(whole) != word_of(stale):
        return False
    owner = spelling(whole.value, file)
    around = file.enclosing(stale, cst.ClassDef) if owner == "self" else None
    if around and expected in file.scopes.bound_in(around) and not isinstance(row.node, cst.Assign):
        return True
    own_target = spelling(row.node.targets[0].target, file) if isinstance(row.node, cst.Assign) else None
    alike: list[cst.Attribute | cst.Subscript] = file.find((cst.Attribute, cst.Subscript), around)
    namesakes = (node for node in alike if last_name(node) == expected)
    return any(spelling(node.value, file) == owner and spelling(node, file) != own_target for node in namesakes)
