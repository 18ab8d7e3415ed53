"""What a file's variables, attributes and functions are given or give back, as terms."""

from collections import defaultdict

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.flow.cases import cases_passed
from reviewer.semantics.flow.exits import called_by, is_placeholder, is_stub, open_ends, own_exits
from reviewer.semantics.values.reading import annotation_of, assigned_to, name_given_by, term_of, value_given_by
from reviewer.semantics.values.terms import NONE, UNKNOWN, Term, either, item
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.scopes import Binding

_MOST_ADDITIONS = 32
_ANYTHING = (Term("star", "*", (UNKNOWN,)),)


class FunctionBody(Struct, frozen=True, omit_defaults=True):
    """`parameters` go by name. `returns` includes the None of a path that falls off the end, as `fallen_off` has it.

    A stub's body is only a docstring, `pass`, `...` or a `raise`, so it says nothing about its result.
    A placeholder is a method that is there to be overridden.
    """

    line: int
    parameters: dict[str, Term]
    annotation: Term = UNKNOWN
    returns: tuple[Term, ...] = ()
    yields: tuple[Term, ...] = ()
    decorators: tuple[Term, ...] = ()
    is_async: bool = False
    is_stub: bool = False
    is_placeholder: bool = False

    @property
    def ways_out(self) -> frozenset[bool]:
        """True if it can come back with a result, and False if it can without, whatever its annotation says."""
        return frozenset(one.kind not in ("after", "unmatched") and one != NONE for one in self.returns)


class Write(Struct, frozen=True, array_like=True, gc=False):
    """A value that is given to a member, by the function with this symbol or else by the class's body."""

    value: Term
    line: int
    method: str = ""


class ClassBody(Struct, frozen=True, omit_defaults=True):
    """`members` has what the body binds, in its order, and then what methods set on `self` or `cls`."""

    line: int
    members: dict[str, list[Write]]
    bases: tuple[Term, ...] = ()
    keywords: dict[str, Term] = {}
    decorators: tuple[Term, ...] = ()


class Summary(Struct, frozen=True):
    """Functions and classes go by symbol, `variables` are the module's, and `bindings` serve other names' terms.

    `set_on_others` are the attributes that are assigned other than through a method's receiver.
    """

    functions: dict[str, list[FunctionBody]]
    classes: dict[str, list[ClassBody]]
    variables: dict[str, Term]
    bindings: dict[str, Term]
    set_on_others: set[str]


def summary_of(file: PythonFile) -> Summary:
    """Extract a file's summary."""
    additions, writes = _additions(file), _attribute_writes(file)
    summary = Summary(defaultdict(list), defaultdict(list), {}, {}, {name for name, _ in writes[None]})
    for function in file.find(cst.FunctionDef):
        summary.functions[file.symbol(function)].append(_function(function, file))
    for owner in file.find(cst.ClassDef):
        summary.classes[file.symbol(owner)].append(_class(owner, writes[owner], additions, file))
    for name, bindings in file.scopes.bound_in(file.module).items():
        summary.variables[name] = either(name_given_by(binding, file) for binding in bindings)
    for binding in file.scopes.all_bindings():
        key = name_given_by(binding, file)
        if key.kind in ("variable", "parameter") and (value := value_given_by(binding, file)) != UNKNOWN:
            summary.bindings[key.text] = _filled(value, additions.get(key)) if key.kind == "variable" else value
    return summary


def _function(node: cst.FunctionDef, file: PythonFile) -> FunctionBody:
    own = own_exits(node, file)
    returns = [term_of(one.value, file) if one.value else NONE for one in own if isinstance(one, cst.Return)]
    parameters = (one for bindings in file.scopes.bound_in(node).values() for one in bindings[:1])
    return FunctionBody(
        file.line(node),
        {one.name: name_given_by(one, file) for one in parameters if isinstance(one.node, cst.Param)},
        annotation_of(node.returns, file),
        tuple(dict.fromkeys([*returns, *(fallen_off(end, file) for end in open_ends(node, file))])),
        tuple(_yielded(one, file) for one in own if isinstance(one, cst.Yield)),
        tuple(term_of(one.decorator, file) for one in node.decorators),
        node.asynchronous is not None,
        is_stub(node),
        is_placeholder(node, file),
    )


def fallen_off(end: cst.CSTNode, file: PythonFile) -> Term:
    """What a function gives when it ends after one of its `open_ends`."""
    if call := called_by(end):
        return Term("after", parts=(term_of(call.func, file),))
    if cases := cases_passed(end, file):
        return Term("unmatched", parts=tuple(term_of(one, file) for one in (cases.subject, *cases.excluded)))
    return NONE


def _yielded(node: cst.Yield, file: PythonFile) -> Term:
    if isinstance(node.value, cst.From):
        return item(term_of(node.value.item, file))
    return term_of(node.value, file) if node.value else NONE


def _class(
    node: cst.ClassDef, set_on_self: list[tuple[str, Write]], additions: dict[Term, list[Term]], file: PythonFile
) -> ClassBody:
    members = {
        name: [_in_body(binding, file) for binding in bindings] for name, bindings in file.scopes.bound_in(node).items()
    }
    for name, write in set_on_self:
        added = additions.get(Term("attribute", name, (Term("self", file.symbol(node)),)))
        members.setdefault(name, []).append(Write(_filled(write.value, added), write.line, write.method))
    return ClassBody(
        file.line(node),
        members,
        tuple(UNKNOWN if base.star else term_of(base.value, file) for base in node.bases),
        {one.keyword.value: term_of(one.value, file) for one in node.keywords if one.keyword},
        tuple(term_of(one.decorator, file) for one in node.decorators),
    )


def _in_body(binding: Binding, file: PythonFile) -> Write:
    name = name_given_by(binding, file)
    return Write(value_given_by(binding, file) if name.kind == "variable" else name, file.line(binding.node))


def _attribute_writes(file: PythonFile) -> defaultdict[cst.CSTNode | None, list[tuple[str, Write]]]:
    """Each assignment to an attribute, by its class if it goes through a method's receiver."""
    found: defaultdict[cst.CSTNode | None, list[tuple[str, Write]]] = defaultdict(list)
    for node in file.find(cst.Attribute):
        if (value := assigned_to(node, file)) and type(file.parent(node)) is not cst.AugAssign:
            receiver = term_of(node.value, file)
            around = (one for one in file.ancestors(node) if type(one) is cst.ClassDef)
            owners = (one for one in around if receiver.kind in ("self", "cls") and file.symbol(one) == receiver.text)
            found[next(owners, None)].append((node.attr.value, Write(value, file.line(node), file.symbol(node))))
    return found


def _additions(file: PythonFile) -> dict[Term, list[Term]]:
    """What statements put into the container that a variable or attribute holds."""
    found: defaultdict[Term, list[Term]] = defaultdict(list)

    def add(container: cst.CSTNode, element: Term) -> None:
        term = term_of(container, file)
        for one in term.parts if term.kind == "either" else (term,):
            found[one].append(element)

    for call in file.find(cst.Call):
        if type(call.func) is cst.Attribute and (call.args or call.func.attr.value == "update"):
            method = call.func.attr.value
            if method in ("append", "appendleft", "add", "insert"):
                add(call.func.value, term_of(call.args[-1].value, file))
            elif method in ("extend", "update"):
                is_plain = len(call.args) == 1 and not call.args[0].keyword
                add(call.func.value, Term("star", "*", (term_of(call.args[0].value, file) if is_plain else UNKNOWN,)))
            elif method in ("setdefault", "add_module"):
                add(call.func.value, Term("pair", parts=tuple(term_of(call.args[at].value, file) for at in (0, -1))))
    for target in file.find(cst.Subscript):
        if (value := assigned_to(target, file)) and (read := term_of(target, file)).parts:
            add(target.value, Term("pair", parts=(read.parts[1], value)))
    return found


def _filled(container: Term, added: list[Term] | None) -> Term:
    if not added:
        return container
    distinct = tuple(dict.fromkeys(added))
    return Term("filled", parts=(container, *(distinct if len(distinct) <= _MOST_ADDITIONS else _ANYTHING)))


SUMMARY: Fact[Summary] = Fact(summary_of, Summary)
