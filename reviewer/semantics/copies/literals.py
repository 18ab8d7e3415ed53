"""A literal argument that a change makes a setting at most calls of a function, and the calls that keep it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer.core.findings import Location
from reviewer.facts.fact import Fact
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.names import last_name, reads, spelling
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import dotted_name
from reviewer.tree import Change

_FEWEST_EDITS = 2
_LITERALS = (cst.Integer, cst.Float, cst.SimpleString)


class Keyword(Struct, frozen=True, array_like=True):
    """`value` is a literal, or else a setting such as `args.betas`. `node` finds the argument again."""

    callee: str
    name: str
    value: str
    is_literal: bool
    symbol: str
    node: int


class KeptLiteral(NamedTuple):
    """A `literal` at `place`, for which the `edits` pass `setting`."""

    place: Location
    literal: Keyword
    setting: str
    edits: list[Location]


def kept_literals(change: Change, counts: Callable[[str], bool]) -> Iterator[KeptLiteral]:
    """In the files that count, where fewer calls keep it than were edited, and the setting's holder is at hand."""
    head = change.head
    for (callee, name, value, setting), edited in _replaced(change, counts).items():
        if len(edited) < _FEWEST_EDITS:
            continue
        paths = head.mentioning([callee], head.mentioning([name], filter(counts, head.paths(".py"))))
        everywhere = ((path, one) for path, found in head.readable_facts(KEYWORDS, paths).items() for one in found)
        kept = [(path, one) for path, one in everywhere if (one.callee, one.name, one.value) == (callee, name, value)]
        for path, one in kept if len(kept) < len(edited) else ():
            if (file := head.python(path)) is None:
                continue
            argument = file.nodes[one.node]
            is_at_hand = reads(setting.partition(".")[0], frame_of(argument, file), file)
            if is_at_hand and not change.adds(place := replace(file.locate(argument), path=path)):
                files = ((head.python(path), one) for path, one in edited)
                yield KeptLiteral(place, one, setting, [at.locate(at.nodes[one.node]) for at, one in files if at])


def _replaced(change: Change, counts: Callable[[str], bool]) -> dict[tuple[str, ...], list[tuple[str, Keyword]]]:
    """By callee, keyword, literal and setting: the arguments that have the one in place of the other."""
    found: dict[tuple[str, ...], list[tuple[str, Keyword]]] = defaultdict(list)
    for diff in change.files:
        if not (diff.old_path and diff.path and diff.path.endswith(".py") and counts(diff.path)):
            continue
        after = change.head.readable_facts(KEYWORDS, [diff.path]).get(diff.path, [])
        before = change.base.readable_facts(KEYWORDS, [diff.old_path]).get(diff.old_path, []) if after else []
        surplus = Counter(map(_key, before))
        surplus.subtract(map(_key, after))
        lost = {_key(one)[:3]: one.value for one in before if one.is_literal and surplus[_key(one)] > 0}
        for one in after:
            if not one.is_literal and surplus[key := _key(one)] < 0 and key[:3] in lost:
                found[one.callee, one.name, lost[key[:3]], one.value].append((diff.path, one))
    return found


def _key(one: Keyword) -> tuple[str, ...]:
    return one.symbol, one.callee, one.name, one.value


def _keywords(file: PythonFile) -> list[Keyword]:
    return [
        Keyword(callee, one.keyword.value, spelling(one.value, file), is_literal, file.symbol(one), file.order(one))
        for call in file.find(cst.Call)
        if (callee := last_name(call.func))
        for one in call.args
        if one.keyword and ((is_literal := _is_literal(one.value)) or _is_a_setting(one.value))
    ]


def _is_literal(value: cst.BaseExpression) -> bool:
    if isinstance(value, cst.Tuple | cst.List):
        return bool(value.elements) and all(isinstance(one.value, _LITERALS) for one in value.elements)
    return isinstance(value, _LITERALS)


def _is_a_setting(value: cst.BaseExpression) -> bool:
    """A constant that only names the literal leaves the calls alike."""
    return isinstance(value, cst.Attribute) and dotted_name(value) is not None and not value.attr.value.isupper()


KEYWORDS: Fact[list[Keyword]] = Fact(_keywords, list[Keyword])
