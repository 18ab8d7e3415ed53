"""Strings that are held against a closed set of values: a `Literal`, an enum or a table."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.expected import expects
from reviewer.semantics.flow.names import is_target, last_name
from reviewer.semantics.libraries.typing import ENUMS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.texts.roles import SPELLINGS
from reviewer.semantics.values.kinds import Class, Foreign, Instance, Written, present
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.semantics.words import Words, words_in
from reviewer.syntax.python.file import PythonFile

_CAUGHT = ("KeyError", "ValueError", "LookupError", "Exception", "BaseException")
_NAMED = ("definition", "import", "attribute")


class Choice(Struct, frozen=True, array_like=True, gc=False):
    """A string that is compared with `owner`, is its only argument, or indexes it. `order` finds the node again."""

    text: str
    use: Literal["compared", "argument", "index"]
    owner: Term
    order: int


class Closed(NamedTuple):
    """All the `values` of the thing called `name`, and where that is declared, if the line is known."""

    kind: Literal["Literal", "enum", "table"]
    name: str
    values: list[str]
    path: str
    line: int | None


def choices_in(file: PythonFile) -> list[Choice]:
    """Extract them."""
    return [one for node in file.find(cst.SimpleString) if not node.prefix for one in _choice(node, file)]


def _choice(string: cst.SimpleString, file: PythonFile) -> Iterator[Choice]:
    text, order, parent = string.raw_value, file.order(string), file.parent(string)
    is_listed = type(parent) is cst.Element
    parent = file.parent(file.parent(parent) or string) if parent and is_listed else parent
    match parent, parent and file.parent(parent):
        case cst.ComparisonTarget(operator), cst.Comparison(left, [_]):
            if isinstance(operator, (cst.In, cst.NotIn) if is_listed else (cst.Equal, cst.NotEqual)):
                yield from _named(Choice(text, "compared", term_of(left, file), order), ("parameter", "attribute"))
        case cst.MatchValue(), cst.MatchCase() as case if isinstance(match := file.parent(case), cst.Match):
            yield from _named(Choice(text, "compared", term_of(match.subject, file), order), ("parameter", "attribute"))
        case cst.Arg(keyword=None, star=""), cst.Call(callee, [_]) as call if not is_listed:
            if last_name(callee).lstrip("_")[:1].isupper() and _must_succeed(call, file):
                yield from _named(Choice(text, "argument", term_of(callee, file), order), _NAMED)
        case cst.Index(), cst.SubscriptElement() as key if not is_listed:
            whole = file.parent(key)
            if isinstance(whole, cst.Subscript) and _reads_a_constant(whole, file) and _must_succeed(whole, file):
                yield from _named(Choice(text, "index", term_of(whole.value, file), order), (*_NAMED, "variable"))


def _reads_a_constant(entry: cst.Subscript, file: PythonFile) -> bool:
    """Python names its classes and constants with a capital, which spares following every local mapping."""
    is_read = len(entry.slice) == 1 and not is_target(entry, file) and not file.enclosing(entry, cst.Annotation)
    return is_read and last_name(entry.value).lstrip("_")[:1].isupper()


def _must_succeed(use: cst.Call | cst.Subscript, file: PythonFile) -> bool:
    """Whether nothing catches its failure, and no test about the same class or table stands before it."""
    name = last_name(use.func if isinstance(use, cst.Call) else use.value)
    return not expects(use, _CAUGHT, file) and not any(name in file.tokens(one.test) for one in conditions(use, file))


def _named(choice: Choice, kinds: tuple[str, ...]) -> list[Choice]:
    return [choice] if choice.owner.kind in kinds and "\\" not in choice.text else []


CHOICES: Fact[list[Choice]] = Fact(choices_in, list[Choice])


def closed_set(choice: Choice, path: str, program: Program) -> Closed | None:
    """The values among which a string must be, if they are known."""
    if choice.use == "compared":
        return _declared(choice.owner, path, program)
    match program.values(choice.owner, path):
        case (Class(symbol, exact=True),):
            return _enum(symbol, choice.use == "index", program)
        case (Written(Term("display", "dict", pairs), where),) if choice.use == "index":
            keys = _strings([one.parts[0] if one.kind == "pair" else one for one in pairs])
            if keys and choice.text not in keys and not _may_be_added(choice.text, program):
                outline = program.tree.outline(where)
                definition = outline.get(choice.owner.name) if outline else None
                return Closed("table", choice.owner.name, keys, where, definition.line) if definition else None
    return None


def _may_be_added(key: str, program: Program) -> bool:
    """Whether any code does more with a string than look it up, and so may register it from afar."""
    holding = program.tree.shared(Words).files_with_all(words_in(key) or [key])
    spellings = program.tree.readable_facts(SPELLINGS, sorted(holding))
    return not holding or any(
        {one.role for one in found if one.text == key} != {"looked up"} for found in spellings.values()
    )


def _strings(terms: list[Term]) -> list[str]:
    return [one.text for one in terms] if all(one.kind == "string" for one in terms) else []


def _declared(holder: Term, path: str, program: Program) -> Closed | None:
    """The `Literal` of a parameter, or of a field to which nothing else is given."""
    annotation, line = _annotation(holder, path, program), None
    if holder.kind == "attribute":
        owners = present(program.values(holder.parts[0], path))
        if len(owners) != 1 or not isinstance(owners[0], Instance):
            return None
        member = next(program.classes.members(owners[0].symbol, holder.text), None)
        if member is None or len(member.writes) > 1:
            return None
        path, (value, line) = member.owner.path, (member.writes[0].value, member.writes[0].line)
        annotation = _annotation(value, path, program)
    allowed = present(program.allowed(annotation, path))
    values = _strings([one.term if isinstance(one, Written) else annotation for one in allowed])
    return Closed("Literal", holder.name, values, path, line) if values and annotation.kind != "string" else None


def _annotation(term: Term, path: str, program: Program) -> Term:
    if term.kind == "parameter":
        return program.bodies.declaration(term, path)[0]
    return term.parts[0] if term.kind == "declared" else UNKNOWN


def _enum(symbol: Symbol, by_name: bool, program: Program) -> Closed | None:
    """A method such as `_missing_` or `__new__`, a metaclass or a base of ours can take other values."""
    body, bases = program.bodies.of_class(symbol), program.classes.bases(symbol)
    names = {one.name if isinstance(one, Foreign) else "" for one in bases} - {"str"}
    if not (body and symbol.definition and names and names <= ENUMS) or body.keywords or body.decorators:
        return None
    if any(name.startswith("_") and name not in ("__str__", "__repr__") for name in body.members):
        return None
    members = {name: writes[-1].value for name, writes in body.members.items() if writes[-1].value.kind != "definition"}
    values = list(members) if by_name else _strings(list(members.values()))
    return Closed("enum", symbol.definition.name, values, symbol.path, body.line) if values else None
