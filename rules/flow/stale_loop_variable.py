from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer import Evidence, Fact, Finding, Location, PythonFile
from reviewer.rule import ProgramRule
from reviewer.semantics.flow.branches import LOOPS, Condition, conditions
from reviewer.semantics.flow.bypasses import bypass, unset_reads
from reviewer.semantics.flow.loops import bound_within, counts_passes, own_variables, picks_the_first_pass, varies_in
from reviewer.semantics.flow.names import quoted, variables_in
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.program import Program
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term


class _Stale(Struct, frozen=True):
    """A read that may see an older pass's value, provided that all the `callees` return."""

    location: Location
    message: str
    proof: Evidence
    is_sure: bool = False
    callees: list[Term] = []


def _stale_in(file: PythonFile) -> list[_Stale]:
    by_variable = unset_reads(file) if file.find(LOOPS) else ()
    stale = ((_set_in_a_branch(one, file) or _left_by_a_loop(one, file) for one in reads) for reads in by_variable)
    return [first for found in stale if (first := next(filter(None, found), None))]


def _set_in_a_branch(read: cst.Name, file: PythonFile) -> _Stale | None:
    name, setters = read.value, [one.node for one in file.scopes.lookup(read.value, read)]
    loop = next(
        (one for one in file.ancestors(read) if isinstance(one, LOOPS) and file.contains(one.body, setters[0])), None
    )
    if loop is None or not isinstance(setters[0], cst.Assign | cst.AnnAssign) or cst.AugAssign in map(type, setters):
        return None
    # An assignment after the read hands a value on to the next pass on purpose.
    if any(file.contains(loop, one) and file.order(one) > file.order(read) for one in setters):
        return None
    if (path := bypass(read, file, since=loop)) is None or any(file.contains(one, read) for one in path.skipped):
        return None
    setter = next(one for one in setters if file.contains(path.skipped[0], one))
    searched = isinstance(path.skipped[0], LOOPS)
    around = [one.owner for one in conditions(setter, file, loop) if not one.early]
    branches = [one for one in (around if searched else path.skipped) if isinstance(one, cst.If)]
    guards = [one for one in conditions(read, file, loop) if file.order(one.owner) > file.order(path.skipped[-1])]
    is_guarded = bool(guards)
    if not (_decide_afresh(branches, loop, file) if branches else not (searched or is_guarded)):
        return None
    when = f"under the test {quoted(branches[0].test, file)}" if branches else "if nothing before it raises"
    is_periodic = any(file.find(cst.Modulo, one.test) for one in branches)
    return _Stale(
        file.locate(read),
        f"`{name}` can hold an earlier iteration's value here, or none on the first. "
        "Set it at the top of the loop, or read it only where it is set.",
        file.evidence(setter, f"`{name}` is set only {when}"),
        not (searched or is_periodic or path.past_all_cases or any(_may_exclude(one, loop, file) for one in guards)),
        [term_of(call.func, file) for call in path.calls],
    )


def _may_exclude(guard: Condition, loop: cst.CSTNode, file: PythonFile) -> bool:
    """Whether a test before the read can tell one pass from another, and so may keep out those that set nothing."""
    return varies_in(guard.test, loop, file) or bool(file.find((cst.Call, cst.Attribute, cst.Subscript), guard.test))


def _decide_afresh(branches: list[cst.If], loop: cst.CSTNode, file: PythonFile) -> bool:
    """Whether some tests can go another way on each pass, without being there to keep a value for later passes."""
    deciding = [one for one in branches if varies_in(one.test, loop, file)]
    # A branch that updates what its own test reads keeps state, as a search for the best so far does.
    keeps_state = any(variables_in(one.test, file) & bound_within(one, file) for one in branches)
    return (
        bool(deciding) and not keeps_state and not any(picks_the_first_pass(one.test, loop, file) for one in deciding)
    )


def _left_by_a_loop(read: cst.Name, file: PythonFile) -> _Stale | None:
    later, earlier = file.enclosing(read, cst.For), [one.node for one in reaching(read, file)]
    if later is None or not file.contains(later.body, read):
        return None
    for loop in earlier:
        if not isinstance(loop, cst.For) or file.contains(loop, read) or file.contains(later, loop):
            return None
        if counts_passes(loop, file) or file.find(cst.Break, loop):
            return None
    return _Stale(
        file.locate(read),
        f"`{read.value}` is the last item of an earlier loop, so it is the same on every pass of this one.",
        file.evidence(earlier[-1], f"the loop that sets `{read.value}` has finished"),
        _ignores_its_item(later, file),
    )


def _ignores_its_item(loop: cst.For, file: PythonFile) -> bool:
    """Whether a loop names its item and never reads it."""
    names = own_variables(loop, file)
    is_named = not counts_passes(loop, file) and not any(name.startswith("_") for name in names)
    return is_named and names.keys().isdisjoint(variables_in(loop.body, file))


_STALE: Fact[list[_Stale]] = Fact(_stale_in, list[_Stale])


class StaleLoopVariable(ProgramRule):
    """A variable is set in one branch of a loop and read after it, so an earlier iteration's value leaks.

    When the branch is not taken the read sees what the last iteration left, or raises `UnboundLocalError`
    on the first. Give the variable a value at the top of the loop, or move the read into the branch.
    An `except` that carries on without the value counts as such a branch.

    It is only suspected where the branches may cover every case (`if` and `elif` with no `else`), where the
    value is refreshed every so many steps, where an inner loop searches for it, where a test that can change
    from pass to pass stands before the read, and where a loop that uses its own item also reads the variable of
    another that has finished.

    Left alone: accumulators, values set before the loop, values kept from the first pass, tests that do not
    change from pass to pass, and reads under a related test.
    """

    id = "stale-loop-variable"
    needs_a_run = True
    question = "Can an iteration reach the read without setting the variable, and is the older value wrong there?"
    facts = [_STALE, SUMMARY]

    flags = [
        """
        for batch in batches:
            if batch.has_labels:
                loss = model(batch)
            losses.append(loss)
        """
    ]
    allows = [
        """
        for batch in batches:
            loss = None
            if batch.has_labels:
                loss = model(batch)
            losses.append(loss)
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, reads in program.tree.facts(_STALE, paths).items():
            for one in reads:
                if not any(program.never_returns(callee, path) for callee in one.callees):
                    location, proof = replace(one.location, path=path), replace(one.proof, path=path)
                    yield self.finding(location, one.message, suspected=not one.is_sure, evidence=[proof])
