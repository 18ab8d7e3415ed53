import re
from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity, dotted_name
from reviewer.semantics.flow.branches import LOOPS, Condition, conditions, on_every_path, preceding
from reviewer.semantics.flow.names import quoted, reads, spelling, variables_in
from reviewer.syntax.python.scopes import Binding

# Tests that pick the first pass, or the first time that a thing is met: later passes are meant to reuse the value.
_FIRST_PASS = re.compile(r"(==|<=?|!=|>)[01]$|==\w*(start|first)|^(is_)?first|locals\(\)")


class StaleLoopVariable(PythonRule):
    """A variable is set in one branch of a loop and read after it, so an earlier iteration's value leaks.

    When the branch is not taken the read sees what the last iteration left, or raises `UnboundLocalError`
    on the first. Give the variable a value at the top of the loop, or move the read into the branch.
    An `except` that carries on without the value counts as such a branch.

    It is only suspected where the branches may cover every case (`if` and `elif` with no `else`), where the
    value is refreshed every so many steps, where an inner loop searches for it, where another test stands
    before the read, and where one loop reads the variable of another that has finished.

    Left alone: accumulators, values set before the loop, values kept from the first pass, tests that do not
    change from pass to pass, and reads under a related test.
    """

    id = "stale-loop-variable"
    severity = Severity.WARNING
    question = "Can an iteration reach the read without setting the variable, and is the older value wrong there?"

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

    def check(self, file: PythonFile) -> Iterator[Finding]:
        scopes = {id(scope): scope for scope in map(file.scopes.scope_of, file.find(LOOPS))}
        for scope in scopes.values():
            loops = file.find(LOOPS, scope)
            for bindings in file.scopes.bound_in(scope).values():
                first = bindings[0].node
                if type(first) is cst.For and len(loops) > 1:
                    yield from self._left_by_loop(first, bindings, file)
                elif type(first) in (cst.Assign, cst.AnnAssign) and any(file.contains(one, first) for one in loops):
                    loop = file.enclosing(first, LOOPS)
                    if loop and file.scopes.scope_of(loop) is scope:
                        yield from self._set_in_branch(bindings, file)

    def _set_in_branch(self, bindings: list[Binding], file: PythonFile) -> Iterator[Finding]:
        name, first = bindings[0].name, bindings[0].node
        if any(isinstance(one.node, cst.AugAssign) for one in bindings):
            return
        if file.enclosing(first, (cst.If, cst.Try, *LOOPS)) is file.enclosing(first, LOOPS):
            return
        for read in _own_reads(name, file.scopes.scope_of(first), file):
            loop = next((one for one in file.ancestors(read) if _is_loop_around(one, first, file)), None)
            if loop is None or (branch := _partial_setter(read, loop, bindings, file)) is None:
                continue
            setters = [one.node for one in bindings if file.contains(branch, one.node)]
            around = (test for setter in setters for test in conditions(setter, file, loop))
            tests = [test for test in around if file.contains(branch, test.owner)]
            if _can_leak(read, branch, tests, loop, file):
                when = f"under the test {quoted(tests[-1].test, file)}" if tests else "if nothing before it raises"
                yield self.finding(
                    file.locate(read),
                    f"`{name}` can hold an earlier iteration's value here, or none on the first. "
                    "Set it at the top of the loop, or read it only where it is set.",
                    suspected=_may_be_meant(setters, tests, loop, file) or bool(_tests_after(branch, read, loop, file)),
                    evidence=[file.evidence(setters[0], f"`{name}` is set only {when}")],
                )
                return

    def _left_by_loop(self, loop: cst.For, bindings: list[Binding], file: PythonFile) -> Iterator[Finding]:
        name = bindings[0].name
        for read in _own_reads(name, file.scopes.scope_of(loop), file):
            later = file.enclosing(read, cst.For)
            if later is None or not file.contains(later.body, read) or file.contains(later, loop):
                continue
            earlier = [one.node for one in bindings if file.order(one.node) < file.order(read)]
            finished = all(isinstance(one, cst.For) and not file.contains(one, read) for one in earlier)
            counts = isinstance(loop.iter, cst.Call) and dotted_name(loop.iter.func) == "range"
            if earlier and finished and not counts and not file.find(cst.Break, earlier[-1]):
                yield self.finding(
                    file.locate(read),
                    f"`{name}` is the last item of an earlier loop, so it is the same on every pass of this one.",
                    suspected=True,
                    evidence=[file.evidence(earlier[-1], f"the loop that sets `{name}` has finished")],
                )
                return


def _own_reads(name: str, scope: cst.CSTNode, file: PythonFile) -> Iterator[cst.Name]:
    """The reads of a scope's variable, less those of a comprehension's or inner function's of the same name."""
    own = file.scopes.bound_in(scope)[name]
    return (read for read in reads(name, scope, file) if file.scopes.lookup(name, read) is own)


def _is_loop_around(loop: cst.CSTNode, node: cst.CSTNode, file: PythonFile) -> bool:
    return isinstance(loop, LOOPS) and file.contains(loop.body, node)


def _partial_setter(read: cst.Name, loop: cst.CSTNode, bindings: list[Binding], file: PythonFile) -> cst.CSTNode | None:
    """The statement before a read that sets the variable on some paths, unless another sets it on all."""

    def holds_binding(node: cst.CSTNode) -> bool:
        return any(file.contains(node, one.node) for one in bindings)

    def sets(node: cst.CSTNode) -> bool:
        if isinstance(node, LOOPS) and not any(one.node is node for one in bindings):
            return holds_binding(node) and on_every_path(node.body, sets, file)
        return holds_binding(node)

    if any(isinstance(one.node, cst.For) and file.contains(one.node.body, read) for one in bindings):
        return None
    setters = [part for part in preceding(read, loop, file) if holds_binding(part)]
    return setters[0] if setters and not any(on_every_path(part, sets, file) for part in setters) else None


def _can_leak(read: cst.Name, branch: cst.CSTNode, tests: list[Condition], loop: cst.CSTNode, file: PythonFile) -> bool:
    tested = {name for condition in tests for name in variables_in(condition.test, file)}
    set_alongside = _bound_within(branch, file)
    around_read = _tests_after(branch, read, loop, file)
    if any(variables_in(one.test, file) & (tested | set_alongside) for one in around_read):
        return False
    if isinstance(branch, LOOPS) and file.find(cst.Try, branch):
        # A retry loop ends by raising, or by setting a fallback on its last attempt.
        return False
    if not tests:
        return not around_read and bool(file.find((cst.Try, cst.TryStar), branch))
    varying = _bound_within(loop, file)
    deciding = [
        one for one in tests if _needs(one, branch, read.value, file) and variables_in(one.test, file) & varying
    ]
    # A branch that updates what its own test reads keeps state, as a search for the best so far does.
    keeps_state = any(variables_in(one.test, file) & _bound_within(one.owner, file) for one in tests if not one.early)
    if not deciding or keeps_state:
        return False
    return not any(_FIRST_PASS.search(text := spelling(one.test, file)) and "%" not in text for one in deciding)


def _tests_after(branch: cst.CSTNode, read: cst.Name, loop: cst.CSTNode, file: PythonFile) -> list[Condition]:
    end = file.order(file.walk(branch)[-1])
    return [condition for condition in conditions(read, file, loop) if file.order(condition.owner) > end]


def _needs(condition: Condition, branch: cst.CSTNode, name: str, file: PythonFile) -> bool:
    """Whether the test decides if the variable is set, rather than only which value it gets."""
    nodes = [one.node for one in file.scopes.lookup(name, branch)]
    return not on_every_path(condition.owner, lambda part: any(file.contains(part, node) for node in nodes), file)


def _bound_within(node: cst.CSTNode, file: PythonFile) -> set[str]:
    bound = file.scopes.bound_in(file.scopes.scope_of(node))
    return {name for name, bindings in bound.items() if any(file.contains(node, one.node) for one in bindings)}


def _may_be_meant(setters: list[cst.CSTNode], tests: list[Condition], loop: cst.CSTNode, file: PythonFile) -> bool:
    searched = file.enclosing(setters[0], LOOPS) is not loop
    periodic = any("%" in file.tokens(condition.test) for condition in tests)
    chained = any(isinstance(one.owner, cst.If) and isinstance(one.owner.orelse, cst.If) for one in tests)
    return searched or periodic or chained
