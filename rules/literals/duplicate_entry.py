from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import libcst as cst
from msgspec.structs import replace

from reviewer import (
    Finding,
    Fix,
    PythonFile,
    PythonRule,
    Severity,
    Tree,
    dotted_name,
    statements,
    string_value,
)
from reviewer.repo.roles import is_test
from reviewer.semantics.classes.redeclarations import Redeclaration, redeclarations_in
from reviewer.semantics.flow.branches import LOOPS
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.flow.names import last_name, spelling
from reviewer.semantics.ownership import are_choices_settled

_ADDS = ("append", "add", "extend", "update", "setdefault")


class _Entry(NamedTuple):
    """A key and a value that `statement` puts into a collection. `value` is None unless it is a constant."""

    key: str
    value: str | None
    node: cst.CSTNode
    statement: cst.CSTNode


class DuplicateEntry(PythonRule):
    """A collection is given a pair of constants that it already holds, or a class declares a name twice.

    The second entry does nothing, or makes the consumer see the setting twice, and whoever edits one of them will
    miss the other. Often another key or value was meant. Pairs are tuples, dict entries, two-argument records such
    as `EnvVar(name="A", value="1")`, and a command-line flag with its value. They may be added by a literal,
    `append`, `extend`, `update`, `+=` or `collection[key] = value`. The fix deletes a line that adds nothing else.
    In an audit such a pair is a note.

    A field or method that a class declares again is replaced without a word, so a test of that name never runs.
    For an enum's member it is an error, since the class raises `TypeError`. Any other exact repeat is a note.

    Left alone: entries in different branches, a collection or name that anything else uses in between, a sequence that
    repeats keys with other values, where order matters, overloads and property setters, and collections in tests.
    """

    id = "duplicate-entry"
    severity = Severity.WARNING
    raises_errors = True
    question = "Is the first entry or declaration still in force here, and is a repeat of no use to whatever reads it?"

    flags = [
        """
        def environment(debug):
            variables = [("NCCL_DEBUG", "INFO"), ("OMP_NUM_THREADS", "8")]
            if debug:
                variables.append(("NCCL_DEBUG", "INFO"))
            return variables
        """,
        """
        class Schedule:
            warmup_steps: int = 100
            decay: float = 0.1
            warmup_steps: int = 500
        """,
    ]
    allows = [
        """
        def environment(debug, verbose):
            variables = []
            if debug:
                variables.append(("NCCL_DEBUG", "INFO"))
            elif verbose:
                variables.append(("NCCL_DEBUG", "INFO"))
            return variables
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        for one in redeclarations_in(file):
            if not expects(one.owner, ["TypeError"], file):
                yield self._redeclared(one, file)
        yield from self._repeated_pairs(file)

    def in_context(self, finding: Finding, tree: Tree) -> Finding | None:
        # Only a class's findings have a group. A test may repeat a pair to see what happens.
        if finding.group:
            return finding
        if is_test(finding.location.path):
            return None
        return replace(finding, severity=Severity.NOTE) if are_choices_settled(self.id, tree) else finding

    def _redeclared(self, found: Redeclaration, file: PythonFile) -> Finding:
        name, owner = found.again.value, found.owner.name.value
        raises = found.kind == "member"
        if raises:
            message = f"`{owner}` raises `TypeError` when it is defined, because it has the member `{name}` twice."
        elif found.is_identical:
            message = f"`{owner}` declares `{name}` twice, so an edit to the first would have no effect."
        else:
            message = f"`{owner}` declares `{name}` twice, so this {found.kind} replaces the first."
        return self.finding(
            file.locate(found.again),
            f"{message} Delete or rename one of them.",
            severity=Severity.ERROR if raises else Severity.NOTE if found.is_identical else Severity.WARNING,
            evidence=[file.evidence(found.first, f"`{name}` is first declared here")],
            group=file.symbol(found.owner),
        )

    def _repeated_pairs(self, file: PythonFile) -> Iterator[Finding]:
        collections: defaultdict[tuple[int, str], list[_Entry]] = defaultdict(list)
        for target, statement, pairs in _additions(file):
            if pairs and (name := dotted_name(target)):
                entries = [_Entry(_key(key), _constant(value, file), key, statement) for key, value in pairs]
                collections[id(file.scopes.scope_of(statement)), name] += [one for one in entries if one.key]
        for (_, name), entries in collections.items():
            by_key = defaultdict(list)
            for entry in sorted(entries, key=lambda entry: file.order(entry.node)):
                by_key[entry.key].append(entry)
            repeated = [same for same in by_key.values() if len(same) > 1]
            for same in repeated:
                first, again = same[:2]
                is_pair = len(same) == 2 and first.value is not None and first.value == again.value
                if is_pair and _still_held(name, first, again, file) and not _is_sequence(first, repeated, file):
                    yield self.finding(
                        file.locate(again.node),
                        f"`{name}` already holds `{again.key}` with this value, so this entry adds nothing. "
                        "Delete it, unless another key or value was meant.",
                        evidence=[file.evidence(first.node, f"`{first.key}` is already `{first.value}` here")],
                        fix=self._deleted(again, file),
                    )

    def _deleted(self, entry: _Entry, file: PythonFile) -> Fix | None:
        line = file.parent(entry.statement)
        block = file.parent(line) if isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1 else None
        adds_one = isinstance(entry.statement, cst.Expr) and last_name(getattr(entry.statement.value, "func", None))
        if not isinstance(block, cst.IndentedBlock | cst.Module) or len(statements(block)) < 2:
            return None
        if not _is_item(entry, file) and adds_one not in ("append", "add", "setdefault"):
            return None
        start, end = file.span(entry.statement)
        end = file.text.find("\n", end) + 1 or len(file.text)
        return self.fix("Delete the repeated entry", file.edit(file.text.rfind("\n", 0, start) + 1, end, ""))


_Pairs = list[tuple[cst.BaseExpression, cst.BaseExpression]]


def _additions(file: PythonFile) -> Iterator[tuple[cst.CSTNode, cst.CSTNode, _Pairs]]:
    """Each collection that a statement fills, with the statement and the pairs."""
    for node in file.find((cst.Assign, cst.AnnAssign, cst.AugAssign, cst.Expr)):
        match node:
            case cst.Assign([cst.AssignTarget(cst.Subscript(owner, [cst.SubscriptElement(cst.Index(key))]))], value):
                yield owner, node, [(key, value)]
            case cst.Assign([cst.AssignTarget(target)], value) | cst.AugAssign(target=target, value=value):
                yield target, node, _pairs_in(value)
            case cst.AnnAssign(target=target, value=cst.BaseExpression() as value):
                yield target, node, _pairs_in(value)
            case cst.Expr(cst.Call(cst.Attribute(owner, cst.Name(method)), [first, *rest])) if method in _ADDS:
                if method == "setdefault":
                    yield owner, node, [(first.value, other.value) for other in rest]
                else:
                    yield owner, node, _pair(first.value) if method in ("append", "add") else _pairs_in(first.value)


def _pair(node: cst.BaseExpression) -> _Pairs:
    match node:
        case cst.Tuple([key, value]) | cst.List([key, value]):
            return [(key.value, value.value)]
        case cst.Call(args=[key_argument, value_argument]):
            return [(key_argument.value, value_argument.value)]
    return []


def _pairs_in(node: cst.BaseExpression) -> _Pairs:
    if isinstance(node, cst.Dict):
        return [(item.key, item.value) for item in node.elements if isinstance(item, cst.DictElement)]
    if not isinstance(node, cst.List | cst.Set | cst.Tuple):
        return []
    items = [element.value for element in node.elements]
    flags = [(flag, value) for flag, value in pairwise(items) if _key(flag).startswith("--")]
    return flags or [pair for item in items for pair in _pair(item)]


def _key(node: cst.BaseExpression) -> str:
    return string_value(node) or (name if (name := last_name(node)).isupper() else "")


def _constant(node: cst.BaseExpression, file: PythonFile) -> str | None:
    is_constant = isinstance(node, cst.SimpleString | cst.Integer | cst.Float) or dotted_name(node) in ("True", "False")
    return spelling(node, file) if is_constant else None


def _is_sequence(first: _Entry, repeated: list[list[_Entry]], file: PythonFile) -> bool:
    """A list in which several keys come again is a script of steps, not a table."""
    return len(repeated) > 1 and isinstance(file.parent(first.node), cst.Element | cst.Arg)


def _still_held(name: str, first: _Entry, again: _Entry, file: PythonFile) -> bool:
    """Whether the first entry is always made before the second, and nothing can have removed it."""
    if first.statement is again.statement:
        # Linters report a key that one dict literal has twice.
        return not isinstance(file.parent(first.node), cst.DictElement)
    block = file.enclosing(first.statement, (cst.IndentedBlock, cst.SimpleStatementSuite, cst.Module))
    if block is None or not file.contains(block, again.statement):
        return False
    loop = file.enclosing(again.statement, LOOPS)
    if loop and not file.contains(loop, first.statement):
        return False
    start = file.order(file.walk(first.statement)[-1])
    between = (node for node in file.walk(block) if start < file.order(node) < file.order(again.statement))
    starts_afresh = isinstance(again.statement, cst.Assign | cst.AnnAssign) and not _is_item(again, file)
    return not starts_afresh and all(_only_adds(node, file) for node in between if dotted_name(node) == name)


def _is_item(entry: _Entry, file: PythonFile) -> bool:
    return isinstance(file.parent(entry.node), cst.Index)


def _only_adds(collection: cst.CSTNode, file: PythonFile) -> bool:
    match parent := file.parent(collection):
        case cst.Attribute():
            return parent.attr.value in _ADDS and parent.attr.value != "update"
        case cst.Subscript():
            return isinstance(file.parent(parent), cst.AssignTarget) and bool(last_name(parent))
    return isinstance(parent, cst.AugAssign) and parent.target is collection
