"""The one binder: what a call may reach, and the calls that reach a function."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.core import limits
from reviewer.semantics.calls.binding import ANY_OTHERS, Arguments, arguments_of
from reviewer.semantics.calls.forwarders import forwarded
from reviewer.semantics.calls.functions import call_function
from reviewer.semantics.calls.objects import apply_autograd, call_object, construct
from reviewer.semantics.calls.reached import Reached, Target
from reviewer.semantics.calls.remote import owners_lacking, run_remotely
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.libraries.forwarding import STAND_INS
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import (
    Class,
    Foreign,
    Function,
    Instance,
    Partial,
    Unknown,
    Value,
    Written,
    present,
)
from reviewer.semantics.values.terms import Term
from reviewer.semantics.words import Words
from reviewer.tree import Tree

_DEEPEST = 6
_RUN_UNDER_THEIR_CLASS = ("__init__", "__call__", "forward")


class BoundCall(NamedTuple):
    """A call in the file at `path`, and one thing that it reaches."""

    path: str
    site: CallSite
    reached: Reached


class Calls:
    """Get one with `tree.shared(Calls)`. A rule that reads many files' calls lists `CALLS` and `SUMMARY` as facts."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._evaluator = tree.shared(Program).evaluator
        self.sites = lru_cache(limits.FILES_IN_MIND)(self._sites)
        self._targets: dict[tuple[Term, str], tuple[Target, ...]] = {}

    def targets(self, call: Term, path: str) -> tuple[Target, ...]:
        """All that a call in the file at `path` may run, past the libraries that only pass it on."""
        if (found := self._targets.get((call, path))) is None:
            found = self._targets[call, path] = self.given(call.parts[0], path, arguments_of(Written(call, path)))
        return found

    def given(self, callee: Term, path: str, arguments: Arguments) -> tuple[Target, ...]:
        """The `targets` of a call with these arguments."""
        return tuple(self._of_term(callee, path, arguments, 0))

    def reached(self, call: Term, path: str) -> list[Reached]:
        """The first-party ones among a call's `targets`."""
        return [one for one in self.targets(call, path) if isinstance(one, Reached)]

    def reaching(self, function: Symbol) -> list[BoundCall]:
        """The calls that may reach a function, in the files that name it or the class under which it runs."""
        assert function.definition
        *owners, name = function.definition.name.split(".")
        paths = self._tree.shared(Words).files_with(owners[-1] if owners and name in _RUN_UNDER_THEIR_CLASS else name)
        self._tree.readable_facts(CALLS, sorted(paths))
        return [
            BoundCall(path, site, one)
            for path in sorted(paths)
            for site in self.sites(path)
            for one in self.reached(site.term, path)
            if one.callee == function
        ]

    def _sites(self, path: str) -> list[CallSite]:
        return self._tree.readable_facts(CALLS, [path]).get(path, []) if path in self._tree.snapshot else []

    def _of_term(self, callee: Term, path: str, arguments: Arguments, depth: int) -> Iterator[Target]:
        for value in present(self._evaluator.values(callee, path)):
            yield from self._of_value(value, arguments, depth + 1)

    def _of_value(self, callee: Value, arguments: Arguments, depth: int) -> Iterable[Target]:
        match callee:
            case _ if depth > _DEEPEST:
                return [Unknown("it has too many steps to follow")]
            case Function():
                return call_function(callee, arguments, self._evaluator)
            case Class():
                return construct(callee, arguments, self._evaluator)
            case Instance():
                return call_object(callee, arguments, self._evaluator)
            case Partial():
                return self._of_a_partial(callee, arguments, depth)
            case Foreign():
                return self._of_a_library(callee, arguments, depth)
            case Unknown():
                return self._of_a_method_that_is_added(callee, arguments, depth) or [callee]
        return [Unknown("what is called is not a named function")]

    def _of_a_partial(self, partial: Partial, arguments: Arguments, depth: int) -> Iterable[Target]:
        stored = [one._replace(place=None) for one in arguments_of(partial.call)]
        at_best = self._of_value(partial.callee, (*stored, *ANY_OTHERS), depth + 1)
        if any(isinstance(one, Reached) and one.binding.misfit for one in at_best):
            return [Unknown("what the partial stores does not fit")]
        replaced = {one.keyword for one in arguments} - {""}
        kept = (one for one in stored if one.keyword not in replaced)
        return self._of_value(partial.callee, (*kept, *arguments), depth + 1)

    def _of_a_library(self, callee: Foreign, arguments: Arguments, depth: int) -> list[Target]:
        if callee.name in STAND_INS and callee.origin and (wrapped := callee.origin.term.argument(0)):
            return list(self._of_term(wrapped, callee.origin.path, arguments, depth))
        if (call := forwarded(callee.name, arguments)) is None:
            return [callee]
        targets = self._of_term(call[0].value, call[0].path, call[1], depth)
        return [replace(one, through=callee.name) if isinstance(one, Reached) else one for one in targets]

    def _of_a_method_that_is_added(self, callee: Unknown, arguments: Arguments, depth: int) -> list[Target]:
        """Ray's `remote` and autograd's `apply`."""
        remote = (self._of_value(one, arguments, depth + 1) for one in run_remotely(callee, self._evaluator))
        applied = (
            apply_autograd(one, arguments, self._evaluator) if isinstance(one, Class) else [callee]
            for one in owners_lacking("apply", callee, self._evaluator)
        )
        return [one for targets in (*remote, *applied) for one in targets]
