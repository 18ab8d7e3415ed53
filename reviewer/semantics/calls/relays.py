"""The calls by which a function hands its own arguments on, as a decorator's wrapper does."""

from collections import defaultdict
from collections.abc import Iterator

import libcst as cst
from msgspec import Struct

from reviewer.facts.fact import Fact
from reviewer.semantics.calls.binding import ANY_KEYWORDS, Argument, Arguments, Binding, arguments_of
from reviewer.semantics.values.kinds import Written
from reviewer.semantics.values.reading import assigned_to, name_given_by, term_of
from reviewer.semantics.values.terms import UNKNOWN, Term
from reviewer.syntax.python.file import PythonFile
from reviewer.syntax.python.nodes import string_value

_ONLY_READ = ("get", "items", "keys", "values", "copy")
_CANNOT_CHANGE_IT = (cst.Comparison, cst.ComparisonTarget, cst.If, cst.UnaryOperation, cst.For, cst.CompFor)


class Relay(Struct, frozen=True, omit_defaults=True):
    """A `call` in a function, and what that function does to its `**kwargs` besides passing them on.

    It may give them the keys in `added` and take out those in `removed`. If it is `opaque`, it may do anything.
    """

    call: Term
    args: Term = UNKNOWN
    kwargs: Term = UNKNOWN
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    opaque: bool = False

    @property
    def unpacks_kwargs(self) -> bool:
        """Whether the call is given the function's own `**kwargs`."""
        return self.kwargs != UNKNOWN and Term("star", "**", (self.kwargs,)) in self.call.parts

    def passes(self, received: Binding, own: dict[str, Term], path: str) -> Arguments:
        """The call's arguments in terms of those that the function `received`. `own` are its parameters."""
        given = {own[name]: one for name, one in received.passed.items() if name in own}
        return tuple(
            passed for one in arguments_of(Written(self.call, path)) for passed in self._spread(one, received, given)
        )

    def _spread(self, written: Argument, received: Binding, given: dict[Term, Argument]) -> Iterator[Argument]:
        if written.star == "*" and written.value == self.args != UNKNOWN:
            yield from (one for one in received.rest if not one.keyword and one.star != "**")
        elif written.star == "**" and written.value == self.kwargs != UNKNOWN and not self.opaque:
            kept = (one for one in received.rest if one.keyword or one.star == "**")
            yield from (one for one in kept if one.keyword not in (*self.removed, *self.added))
            yield from [ANY_KEYWORDS] * bool(self.added)
        else:
            yield given.get(written.value, written._replace(place=None))._replace(
                keyword=written.keyword, star=written.star
            )


def relays_in(file: PythonFile) -> dict[int, list[Relay]]:
    """By a function's line: its calls of a parameter, and those that unpack its own `**kwargs`."""
    found = defaultdict(list)
    for function in file.find(cst.FunctionDef):
        params = function.params
        args, kwargs = (_term_for(one, function, file) for one in (params.star_arg, params.star_kwarg))
        if kwargs == UNKNOWN and not file.enclosing(function, cst.FunctionDef):
            continue
        calls = [term_of(one, file) for one in file.find(cst.Call, function.body) if _is_in(one, function, file)]
        unpacked = Term("star", "**", (kwargs,)) if kwargs != UNKNOWN else None
        relayed = [one for one in calls if one.parts and (one.parts[0].kind == "parameter" or unpacked in one.parts)]
        edits = [_edit(one, file) for one in _uses(kwargs, function, file)] if relayed else []
        added, removed = (tuple(key for how, key in edits if how == kind and key) for kind in ("add", "remove"))
        opaque = any(how != "read" and not key for how, key in edits)
        for call in relayed:
            found[file.line(function)].append(Relay(call, args, kwargs, added, removed, opaque))
    return found


def _is_in(call: cst.Call, function: cst.FunctionDef, file: PythonFile) -> bool:
    return file.enclosing(call, cst.FunctionDef) is function


def _term_for(param: object, function: cst.FunctionDef, file: PythonFile) -> Term:
    if not isinstance(param, cst.Param):
        return UNKNOWN
    return name_given_by(file.scopes.bound_in(function)[param.name.value][0], file)


def _uses(parameter: Term, function: cst.FunctionDef, file: PythonFile) -> Iterator[cst.Name]:
    for node in file.find(cst.Name, function.body):
        parent = file.parent(node)
        is_label = node is getattr(parent, "attr", None) or node is getattr(parent, "keyword", None)
        if node.value == parameter.name and not is_label:
            yield node


def _edit(use: cst.Name, file: PythonFile) -> tuple[str, str | None]:
    """What one use does to a dict, and to which key if that is spelt out."""
    parent = file.parent(use)
    holder = file.parent(parent) if parent else None
    if isinstance(parent, cst.Subscript):
        index = parent.slice[0].slice
        key = string_value(index.value) if isinstance(index, cst.Index) else None
        return "remove" if isinstance(holder, cst.Del) else "add" if assigned_to(parent, file) else "read", key
    if isinstance(parent, cst.Attribute) and isinstance(holder, cst.Call):
        method, key = parent.attr.value, string_value(holder.args[0].value) if holder.args else None
        return "read" if method in _ONLY_READ else "remove" if method == "pop" else "add", key
    is_unpacked = isinstance(parent, cst.StarredDictElement) or (isinstance(parent, cst.Arg) and parent.star)
    is_read = is_unpacked or isinstance(parent, (*_CANNOT_CHANGE_IT, cst.FormattedStringExpression))
    return "read" if is_read else "add", None


RELAYS: Fact[dict[int, list[Relay]]] = Fact(relays_in, dict[int, list[Relay]])
