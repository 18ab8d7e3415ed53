import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity, statements, string_value
from reviewer.semantics.flow.names import is_read, last_name, reads, spelling, words_of

_NEIGHBOURS = 3
_LARGEST_STATEMENT = 60
_PARTS = re.compile(r"([_/.-])")


class _Row(NamedTuple):
    """A keyword argument, dict entry, assignment or other short statement: a value with a label."""

    label: str
    node: cst.CSTNode
    value: cst.CSTNode


class CopyPaste(PythonRule):
    """One name breaks the pattern of parallel lines, as if a copied line was not fully edited.

    The rule compares neighbouring statements, keyword arguments and dict entries. It reports a value that
    repeats its neighbour's, as in `width=height, height=height`, and a line that swaps one word for another
    except in one place, as in `val_loss = val_total / train_count` below the same line for `train`.
    The name that fits the pattern must exist, and the fix puts it in.

    Always suspected, since sharing a value can be meant. Left alone: a line that uses its neighbour's result,
    a name that the same lines also use in the expected form, equal `in_` and `out_` sizes, and tests.
    """

    id = "copy-paste"
    severity = Severity.WARNING
    checks_tests = False
    question = "Is the value shared on purpose, or should this line use the name that fits the pattern?"

    flags = [
        """
        def loaders(train_set, val_set):
            train_loader = DataLoader(train_set)
            val_loader = DataLoader(train_set)
            return train_loader, val_loader
        """,
        """
        def crop(image, width, height):
            return resize(image, width=height, height=height)
        """,
    ]
    allows = [
        """
        def crop(image, height):
            return resize(image, width=height, height=height)
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        for rows in (rows for rows in _tables(file) if len(rows) > 1):
            reported = set()
            for row, model, stale, expected in (*_repeated_values(rows, file), *_half_edited(rows, file)):
                if (
                    row.node not in reported
                    and not _is_often_shared(row, model, stale, file)
                    and _exists(stale, expected, row, file)
                ):
                    reported.add(row.node)
                    yield self.finding(
                        file.locate(stale),
                        f"The line for `{row.label}` uses `{_text(stale)}` where its neighbour's pattern calls for "
                        f"`{expected}`. It looks copied and not fully edited.",
                        suspected=True,
                        evidence=[file.evidence(model.node, f"the line for `{model.label}` uses `{_text(stale)}` too")],
                        fix=self.fix(
                            f"Use `{expected}`", file.replace(stale, file.code(stale).replace(_text(stale), expected))
                        ),
                        group=str(file.order(rows[0].node)),
                    )


_Word = cst.Name | cst.SimpleString
_Slip = tuple[_Row, _Row, _Word, str]
"""The odd row, the row that it copies, the name that was left, and the name that fits."""


def _tables(file: PythonFile) -> Iterator[list[_Row]]:
    for call in file.find(cst.Call):
        if len(call.args) > 1:
            yield [_Row(arg.keyword.value, arg, arg.value) for arg in call.args if arg.keyword]
    for table in file.find(cst.Dict):
        items = (item for item in table.elements if isinstance(item, cst.DictElement))
        yield [_Row(label, item, item.value) for item in items if (label := string_value(item.key))]
    blocks: list[cst.Module | cst.IndentedBlock] = [file.module, *file.find(cst.IndentedBlock)]
    for block in blocks:
        steps = statements(block)
        assignments = (one for one in steps if type(one) is cst.Assign)
        yield [_Row(label, one, one.value) for one in assignments if (label := last_name(one.targets[0].target))]
        yield from (_parallel(one, other, file) for one, other in pairwise(steps))


def _parallel(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> list[_Row]:
    """Two short statements of one shape, each labelled by the first name in which they differ."""
    if type(one) is not type(other) or type(one) not in (cst.Expr, cst.If, cst.AugAssign, cst.Assert):
        return []
    if max(len(file.walk(one)), len(file.walk(other))) > _LARGEST_STATEMENT or not _same_length(one, other, file):
        return []
    names = zip(*(map(_text, _words(node, file)) for node in (one, other)), strict=False)
    labels = next((pair for pair in names if pair[0] != pair[1]), None)
    return [_Row(labels[0], one, one), _Row(labels[1], other, other)] if labels else []


def _same_length(one: cst.CSTNode, other: cst.CSTNode, file: PythonFile) -> bool:
    return len(file.tokens(one)) == len(file.tokens(other))


def _text(node: _Word) -> str:
    return node.value if isinstance(node, cst.Name) else node.raw_value


def _words(value: cst.CSTNode, file: PythonFile) -> Sequence[_Word]:
    """The names and string keys in a value, less the keywords of calls."""
    found: list[_Word] = file.find((cst.Name, cst.SimpleString), value)
    return [node for node in found if getattr(file.parent(node), "keyword", None) is not node]


def _repeated_values(rows: list[_Row], file: PythonFile) -> Iterator[_Slip]:
    """`a=b` near `b=b`."""
    codes = [file.code(row.value) for row in rows]
    for position, (model, code) in enumerate(zip(rows, codes, strict=True)):
        label = model.label.lstrip("_")
        if label not in code:
            continue
        near = slice(max(position - _NEIGHBOURS, 0), position + _NEIGHBOURS + 1)
        for row, its_code in zip(rows[near], codes[near], strict=True):
            if its_code == code and row.label.lstrip("_") != label and not _feeds(model, row, file):
                stale = [word for word in _words(row.value, file) if _text(word) == label]
                if len(stale) == 1 and row.label.lstrip("_") not in map(_text, _words(row.value, file)):
                    yield row, model, stale[0], row.label.lstrip("_")


def _half_edited(rows: list[_Row], file: PythonFile) -> Iterator[_Slip]:
    """Two rows whose labels differ in one word, and whose values differ by that word in all places but one."""
    for model, row in pairwise(rows):
        old, new = (_PARTS.split(one.label) for one in (model, row))
        if len(old) != len(new):
            continue
        changes = {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}
        if len(changes) != 1:
            continue
        before, after = changes.pop()
        if not before or not after or before not in file.code(row.value) or _feeds(model, row, file):
            continue
        theirs, ours = _words(model.value, file), _words(row.value, file)
        wanted = ["".join(after if part == before else part for part in _PARTS.split(_text(one))) for one in theirs]
        misfits = [(word, name) for word, name in zip(ours, wanted, strict=False) if _text(word) != name]
        if _same_length(model.value, row.value, file) and len(theirs) == len(ours) and len(misfits) == 1:
            stale, expected = misfits[0]
            edited = sum(_text(one) != _text(other) for one, other in zip(theirs, ours, strict=True))
            # One short name that stays, as in `a = f(a)` and `b = f(a)`, is no pattern.
            is_pattern = edited > 1 or len(old) > 1 or _text(stale) != before
            if is_pattern and _text(stale) == _text(theirs[ours.index(stale)]):
                yield row, model, stale, expected


def _is_often_shared(row: _Row, model: _Row, stale: _Word, file: PythonFile) -> bool:
    """A layer with as many outputs as inputs, or a device or dtype taken from whichever tensor is at hand."""
    sides = set(words_of(row.label)) ^ set(words_of(model.label))
    is_square = isinstance(row.node, cst.Arg) and sides in ({"in", "out"}, {"input", "output"})
    return is_square or last_name(file.parent(stale)) in {"device", "dtype"} - {_text(stale)}


def _feeds(model: _Row, row: _Row, file: PythonFile) -> bool:
    """Whether a row reads the variable that the other assigns."""
    if not isinstance(model.node, cst.Assign):
        return False
    target = model.node.targets[0].target
    written = spelling(target, file)
    return any(spelling(node, file) == written for node in file.find(type(target), row.value))


def _exists(stale: _Word, expected: str, row: _Row, file: PythonFile) -> bool:
    """Whether the expected name is there to be used, in the way that the stale one is."""
    parent = file.parent(stale)
    if isinstance(stale, cst.Name) and is_read(stale, file):
        bindings = file.scopes.lookup(expected, stale)
        earlier = [one for one in bindings if file.order(one.node) < file.order(row.node) and not one.imported]
        # A value that the same call or table passes under another label has not been forgotten.
        table = row.node if isinstance(row.node, cst.Assign) else file.parent(row.node)
        return bool(earlier) and (row.value is row.node or not reads(expected, table or row.node, file))
    whole = parent if isinstance(parent, cst.Attribute) else file.enclosing(stale, cst.Subscript)
    if whole is None or last_name(whole) != _text(stale):
        return False
    owner = spelling(whole.value, file)
    around = file.enclosing(stale, cst.ClassDef) if owner == "self" else None
    if around and expected in file.scopes.bound_in(around) and not isinstance(row.node, cst.Assign):
        return True
    own_target = spelling(row.node.targets[0].target, file) if isinstance(row.node, cst.Assign) else None
    alike: list[cst.Attribute | cst.Subscript] = file.find((cst.Attribute, cst.Subscript), around)
    namesakes = (node for node in alike if last_name(node) == expected)
    return any(spelling(node.value, file) == owner and spelling(node, file) != own_target for node in namesakes)
