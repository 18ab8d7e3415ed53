"""The calls that are made through a base, and that an override cannot take."""

from collections.abc import Hashable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from reviewer.repo.roles import is_test
from reviewer.semantics.calls.callees import BoundCall
from reviewer.semantics.calls.decorators import keeps_its_result
from reviewer.semantics.calls.functions import call_function, is_bound
from reviewer.semantics.calls.namesakes import BY_NAME, Guesses
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.calls.remote import without_remote
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.classes.overrides import is_made_by, is_on_self, own_name
from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.dependants import Reach
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.expected import expects, is_type_ignored
from reviewer.semantics.history import at_base, change_behind
from reviewer.semantics.libraries.decorators import PROPERTIES
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import FATES
from reviewer.semantics.results.shapes import gives, shapes_of
from reviewer.semantics.values.kinds import Class, Foreign, Function, Instance
from reviewer.semantics.words import Words
from reviewer.tree import Tree

Proof = Literal["certain", "base", "history"]

_PROOFS: tuple[Proof, ...] = ("certain", "base", "history")
_MADE_BY_PYTHON = ("__init__", "__new__", "__post_init__", "__init_subclass__")
_RUN_UNNAMED = ("forward", "__call__")


class Refusal(NamedTuple):
    """`override` is the `call` as the override gets it. If its arguments fit, just one of the two methods is async.

    It is `certain` if the subclass inherits a method that always makes the call on `self`.
    """

    base: Symbol
    override: Reached
    call: BoundCall
    proof: Proof


class Overriding:
    """Get one with `tree.shared(Overriding)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._calls_in = cache(self._find_calls)
        self._refused_names: set[str] = set()

    def refusals_by(self, heir: Symbol) -> Iterator[Refusal]:
        """For each method of a class, the surest call that fits the method which it overrides and does not fit it."""
        program, body = self._program, self._program.bodies.of_class(heir)
        for name, writes in body.members.items() if body and len(program.classes.order(heir)) > 1 else ():
            is_its_own = any(one.value.kind == "definition" and not one.method for one in writes)
            methods = list(filter(_is_a_method, program.classes.methods(heir, name)))
            if not is_its_own or name in _MADE_BY_PYTHON or not methods:
                continue
            method, bases = methods[0], filter(_is_a_method, program.classes.methods(heir, name, heir))
            unlike = [one for one in bases if _outside(one, program) != _outside(method, program)]
            paths = [] if all(_only_extends(method, one, program) for one in unlike) else self._callers(heir, name)
            if paths and self._may_be_reported(heir, method, unlike, paths):
                found = self._refusals(heir, method, unlike, paths)
                if best := min(found, key=lambda one: _PROOFS.index(one.proof), default=None):
                    self._refused_names.add(name)
                    yield best

    def _may_be_reported(self, heir: Symbol, method: Symbol, bases: list[Symbol], paths: list[str]) -> bool:
        """A common name is called in most files. A review reads them all only if the change bears on the method."""
        if (change := self._tree.change) is None:
            return True
        if self._tree is change.base:
            return own_name(method) in change.head.shared(Overriding)._refused_names
        reach, diff, own = change.head.shared(Reach), change.by_path.get(method.path), method.definition
        if own_name(method) in reach.names or (diff and own and diff.touches(own.line, own.end_line)):
            return True
        before = at_base(heir, change)
        if before is None or _lineage(before, change.base.shared(Program)) != _lineage(heir, self._program):
            return True
        near = {*change.by_path, *reach.files, *(one.path for one in _classes_of(heir, self._program))}
        return any(self._refusals(heir, method, bases, [path for path in paths if path in near]))

    def _refusals(self, heir: Symbol, method: Symbol, bases: list[Symbol], paths: list[str]) -> Iterator[Refusal]:
        read = self._tree.readable_facts(CALLS, paths)
        every = [calls for path in read for calls in self._calls_in(path, own_name(method))]
        return filter(None, (self._judged(heir, method, base, calls) for base in bases for calls in every))

    def _callers(self, heir: Symbol, name: str) -> list[str]:
        ours = (own_name(one) for one in self._program.classes.order(heir)[1:] if isinstance(one, Symbol))
        holding = self._tree.shared(Words).files_with_any(ours if name in _RUN_UNNAMED else [name])
        return [path for path in sorted(holding) if is_test(heir.path) or not is_test(path)]

    def _find_calls(self, path: str, name: str) -> list[list[BoundCall]]:
        """For each call of a method by this name, what it may reach."""
        guesses, found = self._tree.shared(Guesses), []
        for site in guesses.sites(path):
            callee = without_remote(site.term.parts[0])
            if (callee.name == name or name in _RUN_UNNAMED) and not any(one.kind == "super" for one in callee.parts):
                reached = (one for one in guesses.reached(site.term, path) if one.receiver)
                found.append([BoundCall(path, site, one) for one in reached if own_name(one.callee) == name])
        return list(filter(None, found))

    def _judged(self, heir: Symbol, method: Symbol, base: Symbol, calls: list[BoundCall]) -> Refusal | None:
        program, ancestors = self._program, self._program.classes.order(heir)[1:]
        through = [one for one in calls if (own := one.reached.receiver) and not own.exact and own.symbol in ancestors]
        call = (through or calls)[0]
        receiver = Class(heir) if isinstance(call.reached.receiver, Class) else Instance(heir, exact=True)
        as_base, as_own = (
            list(call_function(Function(one, receiver), call.reached.written, program.evaluator))
            for one in (base, method)
        )
        if not as_own or any(one.binding.misfit for one in as_base) or any("decorator" in one.doubt for one in as_own):
            return None
        is_refused = all(one.binding.misfit for one in as_own) or self._is_awaited_wrongly(method, base, call)
        if not is_refused or not is_made_by(heir, call, program):
            return None
        if not through or call.reached.doubt == BY_NAME or call.reached.binding.misfit:
            is_proven = self._may_reach(heir, base, calls) and self._were_alike(method, base)
        else:
            # A base that takes `*args` and `**kwargs` leaves each subclass to choose, and each caller to know.
            is_proven = is_on_self(call) or not any(one.binding.rest for one in as_base)
        file = self._tree.python(call.path) if is_proven else None
        if file is None or expects(node := call.site.node_in(file), ["TypeError"], file):
            return None
        if not through or call.reached.doubt == BY_NAME:
            return Refusal(base, as_own[0], call, "history")
        if is_on_self(call) and not conditions(node, file) and not is_test(heir.path) and not as_own[0].doubt:
            return Refusal(base, as_own[0], call, "certain")
        if self._differs_knowingly(method) or self._is_out_of_reach(heir, call):
            return None
        return Refusal(base, as_own[0], call, "base")

    def _is_out_of_reach(self, heir: Symbol, call: BoundCall) -> bool:
        """A protocol is never built, and a Ray actor's methods are called only by itself or through `remote`."""
        if Foreign("typing.Protocol") in self._program.classes.bases(heir):
            return True
        if is_on_self(call) or call.site.term.parts[0].name == "remote":
            return False
        family = (one.definition for one in (heir, *subclasses(heir, self._program)) if not is_test(one.path))
        return any(one and "ray.remote" in one.decorators for one in family)

    def _differs_knowingly(self, method: Symbol) -> bool:
        """A type checker is told to pass over it, or it is a test's empty body that only lets the class be built."""
        body, file = self._program.bodies.of_function(method), self._tree.python(method.path)
        if body is None or file is None:
            return False
        return (body.is_stub and is_test(method.path)) or is_type_ignored(body.line, body.line, "override", file)

    def _is_awaited_wrongly(self, method: Symbol, base: Symbol, call: BoundCall) -> bool:
        program = self._program
        is_async = gives(method, program)[0]
        if is_async == gives(base, program)[0] or call.site.term.parts[0].name == "remote" or call.reached.through:
            return False
        fates = self._tree.readable_facts(FATES, [call.path]).get(call.path)
        if not fates or not keeps_its_result(method, program.evaluator):
            return False
        fate = fates[call.site.number]
        if is_async:
            return not fate.wait and (fate.way == "dropped" or bool(fate.demands))
        # A plain function may hand back something to await.
        shapes = shapes_of(method, program)
        return fate.wait == "await" and bool(shapes) and all(one.kind not in ("unknown", "single") for one in shapes)

    def _may_reach(self, heir: Symbol, base: Symbol, calls: list[BoundCall]) -> bool:
        """Whether a receiver is unknown or one of several, and all that it may be has the base's method."""
        classes, receivers = self._program.classes, {one.reached.receiver for one in calls}
        symbols = [one.symbol for one in receivers if one]
        return (
            (calls[0].reached.doubt == BY_NAME or len(receivers) > 1)
            and any(heir in classes.order(one) for one in symbols)
            and all(base in classes.methods(one, own_name(base)) for one in symbols)
        )

    def _were_alike(self, method: Symbol, base: Symbol) -> bool:
        if (change := change_behind(self._tree)) is None:
            return False
        before = [one for symbol in (method, base) if (one := at_base(symbol, change))]
        return len(before) == 2 and len({_outside(one, change.base.shared(Program)) for one in before}) == 1


def _classes_of(heir: Symbol, program: Program) -> list[Symbol]:
    return [one for one in program.classes.order(heir) if isinstance(one, Symbol)]


def _lineage(heir: Symbol, program: Program) -> list[Hashable]:
    """The classes in an order, and how each of their methods is called."""
    return [
        (owner.path, own_name(owner), one.definition.name, one.definition.decorators, _outside(one, program))
        for owner in _classes_of(heir, program)
        if (body := program.bodies.of_class(owner))
        for name in body.members
        if (one := next(program.classes.methods(owner, name), None)) and one.definition
    ]


def _is_a_method(symbol: Symbol) -> bool:
    one = symbol.definition
    return bool(one and one.kind == "function" and not (one.is_accessor or PROPERTIES.intersection(one.decorators)))


def _only_extends(method: Symbol, base: Symbol, program: Program) -> bool:
    """Whether a method takes its base's parameters and then only optional ones, so that no call need be looked at."""
    own, inherited = method.definition, base.definition
    assert own and inherited
    if (
        own.decorators
        or {*inherited.decorators} - {"abc.abstractmethod"}
        or gives(method, program)[0] != gives(base, program)[0]
    ):
        return False
    shared = len(inherited.parameters)
    return (
        len(own.parameters) >= shared
        and all(
            (ours.name, ours.kind) == (theirs.name, theirs.kind) and (ours.default or not theirs.default)
            for ours, theirs in zip(own.parameters, inherited.parameters, strict=False)
        )
        and all(one.default or one.kind in ("*", "**") for one in own.parameters[shared:])
    )


def _outside(method: Symbol, program: Program) -> Hashable:
    """What a caller can tell of a method."""
    parameters = method.definition.parameters if method.definition else ()
    written = parameters[is_bound(Function(method, Instance(method))) :]
    return gives(method, program)[0], tuple((one.name, one.kind, one.default is None) for one in written)
