"""The calls that are made through a base, and that an override cannot take."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from reviewer.repo.roles import is_test
from reviewer.semantics.calls.callees import BoundCall
from reviewer.semantics.calls.functions import call_function
from reviewer.semantics.calls.namesakes import BY_NAME, Guesses
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.remote import without_remote
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.classes.overrides import is_made_by, own_name
from reviewer.semantics.libraries.decorators import PROPERTIES
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.results.runs import at_base, change_behind
from reviewer.semantics.values.kinds import Class, Function, Instance
from reviewer.semantics.words import Words

_MADE_BY_PYTHON = ("__init__", "__new__", "__post_init__", "__init_subclass__")


class Refusal(NamedTuple):
    """`override` is the `call` as the override gets it. It is made on `self`, on a `base`, or known by `history`."""

    base: Symbol
    override: Reached
    call: BoundCall
    proof: Literal["self", "base", "history"]


def refusals_by(heir: Symbol, program: Program) -> Iterator[Refusal]:
    """For each method of a class, the first call that fits the method which it overrides and does not fit it."""
    body = program.bodies.of_class(heir)
    for name in body.members if body and len(program.classes.order(heir)) > 1 else ():
        method = next(program.classes.methods(heir, name), None)
        if method is None or name in _MADE_BY_PYTHON or not _is_a_method(method) or method.path != heir.path:
            continue
        bases = [one for one in program.classes.methods(heir, name, heir) if one != method and _is_a_method(one)]
        narrowed = [one for one in bases if _outside(one) != _outside(method)]
        found = (one for base in narrowed for one in _refused(heir, method, base, program))
        if best := min(found, key=lambda one: ("self", "base", "history").index(one.proof), default=None):
            yield best


def _is_a_method(symbol: Symbol) -> bool:
    one = symbol.definition
    return bool(one and one.kind == "function" and not (one.is_accessor or PROPERTIES.intersection(one.decorators)))


def _outside(method: Symbol) -> object:
    """What a caller can tell of a signature."""
    parameters = method.definition.parameters if method.definition else ()
    return [(one.name, one.kind, one.default is None) for one in parameters]


def _refused(heir: Symbol, method: Symbol, base: Symbol, program: Program) -> Iterator[Refusal]:
    tree, name, order = program.tree, own_name(method), program.classes.order(heir)
    ours = [one for one in order[1:] if isinstance(one, Symbol)]
    words = tree.shared(Words)
    # A module is called without the name of its method.
    is_unnamed = name in ("forward", "__call__")
    paths = sorted(frozenset().union(*map(words.files_with, map(own_name, ours) if is_unnamed else [name])))
    paths = [path for path in paths if is_test(heir.path) or not is_test(path)]
    for path, sites in tree.readable_facts(CALLS, paths).items():
        for site in sites:
            callee = without_remote(site.term.parts[0])
            if not (callee.name == name or is_unnamed) or (callee.parts and callee.parts[0].kind == "super"):
                continue
            calls = [BoundCall(path, site, one) for one in tree.shared(Guesses).reached(site.term, path)]
            calls = [one for one in calls if own_name(one.reached.callee) == name and one.reached.receiver]
            if calls and (refusal := _judged(heir, method, base, calls, program)):
                yield refusal


def _judged(heir: Symbol, method: Symbol, base: Symbol, calls: list[BoundCall], program: Program) -> Refusal | None:
    order = program.classes.order(heir)
    through = [one for one in calls if (own := one.reached.receiver) and not own.exact and own.symbol in order[1:]]
    call = (through or calls)[0]
    receiver = Class(heir) if isinstance(call.reached.receiver, Class) else Instance(heir, exact=True)
    as_base, as_own = (
        list(call_function(Function(one, receiver), call.reached.written, program.evaluator)) for one in (base, method)
    )
    if not as_own or any(one.binding.misfit for one in as_base) or not all(one.binding.misfit for one in as_own):
        return None
    if not is_made_by(heir, call, program) or any("decorator" in one.doubt for one in as_own):
        return None
    callee = call.site.term.parts[0]
    if through and call.reached.doubt != BY_NAME and not call.reached.binding.misfit:
        is_own = (callee.parts[0] if callee.kind == "attribute" else callee).kind in ("self", "cls")
        # A base that takes `*args` and `**kwargs` leaves each subclass to choose, and each caller to know.
        is_promised = not any(one.binding.rest for one in as_base)
        return Refusal(base, as_own[0], call, "self" if is_own else "base") if is_own or is_promised else None
    # The receiver is unknown, or one of several of the base's classes.
    is_open = call.reached.doubt == BY_NAME or len({one.reached.receiver for one in calls}) > 1
    orders = [program.classes.order(one.reached.receiver.symbol) for one in calls if one.reached.receiver]
    is_kin = any(heir in one for one in orders) and all(
        base in program.classes.methods(one[0], own_name(base)) for one in orders if isinstance(one[0], Symbol)
    )
    if is_open and is_kin and _were_alike(method, base, program):
        return Refusal(base, as_own[0], call, "history")
    return None


def _were_alike(method: Symbol, base: Symbol, program: Program) -> bool:
    """Whether the change parted two signatures that used to agree."""
    change = change_behind(program.tree)
    before = [at_base(one, change) for one in (method, base)] if change else [None, None]
    return bool(before[0] and before[1] and _outside(before[0]) == _outside(before[1]))
