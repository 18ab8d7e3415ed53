"""From a parameter to what its function's callers pass for it."""

from collections.abc import Iterable, Iterator

from reviewer.semantics.calls.callees import BoundCall, Calls
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Foreign, Unknown, Value, Written
from reviewer.semantics.values.terms import Term


def trail_end(value: Value) -> Written | None:
    """The parameter, attribute or call at which a value's trail ends, with at most a plain annotation to go by."""
    return value.origin if isinstance(value, Unknown) or (isinstance(value, Foreign) and value.declared) else None


def calls_by_name(function: Symbol, paths: Iterable[str], program: Program) -> Iterator[BoundCall]:
    """The calls in some files that name a function, or a constructor's class, and may reach it."""
    assert function.definition
    names = function.definition.name.split(".")
    names = names[-2:] if names[-1] == "__init__" else names[-1:]
    calls = program.tree.shared(Calls)
    for path in paths:
        for site in calls.sites(path):
            if site.term.parts[0].name in names:
                reached = calls.reached(site.term, path)
                yield from (BoundCall(path, site, one) for one in reached if one.callee == function)


def passed_for(parameter: Term, path: str, program: Program) -> list[Written]:
    """What the calls in a parameter's own file pass for it. Nothing for any other kind of term."""
    functions = program.bodies.summary(path).functions if parameter.kind == "parameter" else {}
    owners = (
        program.bodies.symbol(path, name, body.line)
        for name, bodies in functions.items()
        for body in bodies
        if body.parameters.get(parameter.name) == parameter
    )
    calls = (call for owner in owners if owner for call in calls_by_name(owner, [path], program))
    passed = (call.reached.passed.get(parameter.name) for call in calls)
    return list(dict.fromkeys(Written(one.value, one.path) for one in passed if one and one.path))


def values_with_callers(term: Term, path: str, program: Program, depth: int = 2) -> Iterator[Value]:
    """As `Program.values`, but a parameter stands for what the calls in this same file pass, if there are any."""
    for value in program.values(term, path):
        end = trail_end(value)
        passed = passed_for(end.term, path, program) if depth and end and end.path == path else []
        for one in passed:
            yield from values_with_callers(one.term, one.path, program, depth - 1)
        if not passed:
            yield value
