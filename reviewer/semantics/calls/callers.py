"""From a parameter to what its function's callers pass for it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from reviewer.semantics.calls.callees import Calls
from reviewer.semantics.calls.reached import Reached
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Unknown, Value, Written
from reviewer.semantics.values.terms import Term
from reviewer.tree import Tree


def trail_end(value: Value) -> Written | None:
    """The parameter, attribute or call at which a value's trail ends, with at most a plain annotation to go by."""
    return value.origin if isinstance(value, Unknown) or (isinstance(value, Foreign) and value.declared) else None


def passed_for(parameter: Term, path: str, program: Program) -> list[Written]:
    """What the calls in a parameter's own file pass for it. Nothing for any other kind of term."""
    return program.tree.shared(_Callers).passed_for(parameter, path) if parameter.kind == "parameter" else []


def values_with_callers(term: Term, path: str, program: Program, depth: int = 2) -> Iterator[Value]:
    """As `Program.values`, but a parameter stands for what the calls in this same file pass, if there are any."""
    for value in program.values(term, path):
        end = trail_end(value)
        passed = passed_for(end.term, path, program) if depth and end and end.path == path else []
        for one in passed:
            yield from values_with_callers(one.term, one.path, program, depth - 1)
        if not passed:
            yield value


class _Callers:
    def __init__(self, tree: Tree) -> None:
        self._bodies = tree.shared(Program).bodies
        self._calls = tree.shared(Calls)
        self._owners = cache(self._functions_by_parameter)
        self._named = cache(self._calls_by_name)
        self._reaching = cache(self._calls_to)

    def passed_for(self, parameter: Term, path: str) -> list[Written]:
        function = self._owners(path).get(parameter)
        passed = (call.passed.get(parameter.name) for call in (self._reaching(function) if function else ()))
        return list(dict.fromkeys(Written(one.value, one.path) for one in passed if one and one.path))

    def _calls_to(self, function: Symbol) -> list[Reached]:
        assert function.definition
        name = function.definition.name.removesuffix(".__init__").rpartition(".")[2]
        calls = self._named(function.path).get(name, ())
        return [one for call in calls for one in self._calls.reached(call, function.path) if one.callee == function]

    def _functions_by_parameter(self, path: str) -> dict[Term, Symbol | None]:
        return {
            parameter: self._bodies.symbol(path, name, body.line)
            for name, bodies in self._bodies.summary(path).functions.items()
            for body in bodies
            for parameter in body.parameters.values()
        }

    def _calls_by_name(self, path: str) -> dict[str, list[Term]]:
        found = defaultdict(list)
        for site in self._calls.sites(path):
            found[site.term.parts[0].name].append(site.term)
        return found
