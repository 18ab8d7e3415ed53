"""Whether giving its result is all that a call does."""

import re
from typing import NamedTuple

import libcst as cst

from reviewer.semantics.calls.namesakes import Guesses
from reviewer.semantics.calls.sites import CallSite
from reviewer.semantics.classes.overrides import overrides_reached
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.names import spelling
from reviewer.semantics.history import change_behind, is_untouched, path_at_base
from reviewer.semantics.libraries import purity as known
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.results.returns import returns_of
from reviewer.semantics.results.runs import fated, is_certain, run_by
from reviewer.semantics.values.kinds import Foreign, Function, Instance, Module, Value, Written, present
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.terms import Term

_UNAMBIGUOUS = known.TENSOR_METHODS | known.TEXT_METHODS | known.OTHER_METHODS
_AMBIGUOUS = known.ALSO_OF_A_TENSOR | known.ALSO_OF_TEXT | known.ALSO_OF_A_DATASET
_ONLY_BIND = frozenset({"staticmethod", "classmethod", "torch.no_grad", "torch.inference_mode"})
_DEEPEST = 3


class Pure(NamedTuple):
    """`because` is a sentence. It `is_a_method` of a library's, which gives a changed copy of its receiver."""

    name: str
    because: str
    function: Symbol | None = None
    is_a_method: bool = False


def pure_call(site: CallSite, path: str, program: Program) -> Pure | None:
    """Why a call does nothing but give a value."""
    callee = site.term.parts[0]
    if any(one.kind == "keyword" and one.text in known.WRITE_IN_PLACE for one in site.term.parts):
        return None
    values = present(program.values(callee, path))
    if any(isinstance(one, Function) for one in values):
        return _of_our_own(site, path, program)
    if values and all(isinstance(one, Foreign) and one.name in known.FUNCTIONS for one in values):
        return Pure(callee.name, "It leaves its arguments as they are.")
    if callee.kind != "attribute" or not (callee.text in _UNAMBIGUOUS or callee.text in _AMBIGUOUS):
        return None
    because = _of_a_method(site, path, program)
    return Pure(callee.text, because, is_a_method=True) if because else None


def _of_a_method(site: CallSite, path: str, program: Program) -> str:
    name, owner = site.term.parts[0].text, site.term.parts[0].parts[0]
    owners = present(program.values(owner, path))
    if owner.kind == "super" or any(isinstance(one, Instance | Module) or _is_a_library(one) for one in owners):
        return ""
    # A tensor that is made only to be moved is there to wake the device.
    if name in known.MOVE_A_TENSOR and owner.kind == "call" and f"torch.{owner.parts[0].name}" in map(_root, owners):
        return ""
    if name in known.TEXT_METHODS | known.ALSO_OF_TEXT and owners and all(map(_is_text, owners)):
        return "A string cannot be changed."
    if name in known.ALSO_OF_A_DATASET and owners and all(_root(one) in known.DATASETS for one in owners):
        return "A dataset's method gives a new dataset."
    if name in known.TENSOR_METHODS | known.ALSO_OF_A_TENSOR and _is_a_tensor(site, path, program):
        return "It is called on a tensor, which it leaves as it is."
    # A path's `replace` takes one argument, and other libraries' `detach` take the thing to detach.
    is_plain = name in _UNAMBIGUOUS or (name == "replace" and _replaces_text(site.term))
    if (is_plain or (name == "detach" and len(site.term.parts) == 1)) and _was_kept(site, path, program):
        return "Its result was kept before this change."
    if not is_plain or not all(_is_pure(one, program, 0) for one in program.tree.shared(Guesses).named(name)):
        return ""
    return f"`{name}` leaves the object on which it is called as it is."


def _replaces_text(call: Term) -> bool:
    return len(call.positional) >= 2 and any(one.kind in ("string", "f-string") for one in call.positional)


def _is_a_library(value: Value) -> bool:
    return isinstance(value, Foreign) and value.origin is None


def _is_text(value: Value) -> bool:
    if isinstance(value, Written):
        return value.term.kind in ("string", "f-string")
    return isinstance(value, Foreign) and value.name == "str()"


def _root(value: Value) -> str:
    """The library's function or class at the start of a route."""
    return value.name.partition("(")[0] if isinstance(value, Foreign) else ""


def _is_a_tensor(site: CallSite, path: str, program: Program) -> bool:
    """By where the receiver comes from, or by what else its function does with the same value."""
    owner = site.term.parts[0].parts[0]
    if _is_made_as_a_tensor(owner, path, program, 0):
        return True
    if not _may_be_shown(owner, path, program) or (file := program.tree.python(path)) is None:
        return False
    call = site.node_in(file)
    receiver = call.func.value if isinstance(call.func, cst.Attribute) else call.func
    shown = (one for one in file.find(cst.Attribute, frame_of(call, file)) if one is not call.func)
    same = (one.value for one in shown if one.attr.value in known.SHOW_A_TENSOR)
    is_shown = any(spelling(one, file) == spelling(receiver, file) and term_of(one, file) == owner for one in same)
    # Batches of our own have a `shape` too, and their methods may work in place.
    namesakes = program.tree.shared(Guesses).named(site.term.parts[0].text) if is_shown else []
    return is_shown and (not namesakes or _was_kept(site, path, program))


def _may_be_shown(owner: Term, path: str, program: Program) -> bool:
    """This spares parsing the files that only move a model."""
    source = program.tree.source(path)
    name = owner.name if owner.kind in ("variable", "parameter", "attribute") else ""
    shown = rf"{re.escape(name)}[\s)\\]*\.\s*(?:{'|'.join(known.SHOW_A_TENSOR)})\b"
    return source is not None and (not name or re.search(shown, source.text) is not None)


def _is_made_as_a_tensor(term: Term, path: str, program: Program, depth: int) -> bool:
    def is_one(value: Value) -> bool:
        if isinstance(value, Foreign) and _root(value) in known.MAKE_A_TENSOR:
            steps = value.name.replace("[]", "").replace("()", "").removeprefix(_root(value)).split(".")[1:]
            return (known.TENSOR_METHODS | known.ALSO_OF_A_TENSOR).issuperset(steps)
        written = value if isinstance(value, Written) else getattr(value, "origin", None)
        if written and written.term.kind == "operation" and written.term.text in ("+", "-", "*", "/", "@"):
            return any(_is_made_as_a_tensor(one, written.path, program, depth + 1) for one in written.term.parts)
        return bool(written and written.term.kind == "call" and written.term.parts[0].name in known.TENSOR_METHODS)

    values = present(program.values(term, path)) if depth < _DEEPEST else ()
    return bool(values) and all(map(is_one, values))


def _was_kept(site: CallSite, path: str, program: Program) -> bool:
    """Whether the change wrote this call where its function used to keep the result of every such call."""
    change = change_behind(program.tree)
    old_path = path_at_base(path, change) if change else None
    if not change or not old_path or is_untouched(path, site.term.line, site.end_line, change):
        return False
    old = [fate.way for _, one, fate in fated([old_path], change.base) if _spelt(one) == _spelt(site)]
    return "named" in old and "dropped" not in old


def _spelt(site: CallSite) -> tuple[str, ...]:
    callee = site.term.parts[0]
    owner = callee.parts[0] if callee.parts else callee
    return site.symbol, callee.name, (owner.parts[0] if owner.kind == "either" else owner).name


def _of_our_own(site: CallSite, path: str, program: Program) -> Pure | None:
    match run_by(site, path, program, by_name=False):
        case [call] if _is_pure(call.reached.callee, program, 0) and site.term.parts[0].name != "remote":
            if is_certain(call, program) and not any(overrides_reached(call, program)):
                return Pure(call.reached.name, "It only works out a value.", call.reached.callee)
    return None


def _is_pure(function: Symbol, program: Program, depth: int) -> bool:
    body, definition = program.bodies.of_function(function), function.definition
    if not body or not definition or body.is_async or body.ways_out != {True} or depth > _DEEPEST:
        return False
    # One that hands back its input, or a constant, is a hook that has nothing to do yet.
    if not _ONLY_BIND.issuperset(definition.decorators) or all(
        not one.parts and one.kind != "variable" for one in body.returns
    ):
        return False
    calls = returns_of(function, program.tree).only_calls
    return calls is not None and all(_is_harmless(one, function.path, program, depth) for one in calls)


def _is_harmless(call: Term, path: str, program: Program, depth: int) -> bool:
    if call.kind != "call" or any(one.kind == "keyword" and one.text in known.WRITE_IN_PLACE for one in call.parts):
        return False
    callee = call.parts[0]
    match present(program.values(callee, path)):
        case (Function(symbol=symbol, receiver=None),):
            return _is_pure(symbol, program, depth + 1)
        case (Foreign(name=name, origin=None),):
            return name in known.HARMLESS_BUILTINS or name in known.FUNCTIONS or name.startswith("math.")
        case values:
            is_known = callee.kind == "attribute" and (callee.text in _UNAMBIGUOUS | known.HARMLESS_METHODS)
            return (is_known or (callee.name == "replace" and _replaces_text(call))) and not any(
                isinstance(one, Function) for one in values
            )
