from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Evidence, Finding, PythonFile, Severity
from reviewer.core.wording import counted
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.flow.branches import conditions
from reviewer.semantics.flow.exits import frame_of
from reviewer.semantics.flow.expected import expects, is_unreachable
from reviewer.semantics.flow.names import quoted, variables_in
from reviewer.semantics.flow.uses import need_for, target_given
from reviewer.semantics.modules import Symbol
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.results.fates import FATES, result_of
from reviewer.semantics.results.mismatches import Mismatch, mismatch_at
from reviewer.semantics.results.nones import NoneGiven, nones_given, use_that_raises
from reviewer.semantics.results.returns import RETURNS
from reviewer.semantics.results.runs import fated
from reviewer.semantics.results.shapes import Shape
from reviewer.semantics.values.summary import SUMMARY


class ReturnShape(ProgramRule):
    """A caller takes a result apart in a way that does not fit what the function returns.

    It unpacks another number of values, reads an index, key or attribute that the result does not have, or uses a
    value that is always `None`. Usually the function changed and a caller was missed. No annotation is needed.
    Results are followed through variables, wrappers, `await`, `ray.get`, generators and context managers, and a flag
    that the call sets to a constant chooses between the function's `return` statements.

    It is an error where every result fails. It is a warning where only an override's does, or only one `return` that
    the data chooses. Where the receiver's type is not known, a name of several words stands for the functions of that
    name. Where a decorator or another `return` leaves doubt, a caller is reported if it fitted before the change.
    So is an untouched caller of a function whose one value became a tuple, or the other way round.

    Left alone: results that depend on an option, a result that the caller tests first, errors that it expects, and
    functions that return nothing at all (see `missing-return`).
    """

    id = "return-shape"
    needs_a_run = True
    severity = Severity.ERROR
    question = "Does this call reach this function, and can it take the `return` that is shown?"
    facts = [CALLS, FATES, RETURNS, SUMMARY]

    flags = [
        "def evaluate(rows):\n    return sum(rows), len(rows), max(rows)\n\ntotal, count = evaluate([1])",
        "def score(batch):\n    return batch.mean(), {}\n\ndef step(batch):\n    score(batch).backward()",
    ]
    allows = [
        """
        def attend(query, with_weights=False):
            if with_weights:
                return query, query.softmax(-1)
            return query

        def step(query):
            attend(query).backward()
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, site, fate in fated(paths, program.tree):
            mismatch = mismatch_at(site, fate, path, program)
            nones = [] if mismatch else list(nones_given(site, fate, path, program))
            file = program.tree.python(path) if mismatch or nones else None
            if file and not is_never_run(path, program.tree) and not is_unreachable(site.node_in(file), file):
                yield from self._misfit(mismatch, site, file) if mismatch else self._nones(nones, site, file)

    def _misfit(self, mismatch: Mismatch, site: CallSite, file: PythonFile) -> Iterator[Finding]:
        call, (callee, shape, demand, proof, doubt) = site.node_in(file), mismatch
        node, error = (file.nodes[demand.node], shape.error(demand)) if demand else (call.func, "")
        if expects(node, [error], file) or _is_tested(node, call, proof in ("override", "one path"), file):
            return
        if not demand and not ((need := need_for(call, result_of(call, file)[1] == "await", file)) and need.is_used):
            return
        use = "this caller still takes it for one value"
        if demand:
            unpacks = f"unpacking {'at least ' * (demand.kind == 'unpack some')}{counted(demand.size, 'value')}"
            use = f"{unpacks if 'unpack' in demand.kind else quoted(node, file)} "
            use += f"raises `{error}`" if error else "takes that value apart"
        how = {"history": "now returns", "one path": "can return"}.get(proof, "returns")
        gives = _described(shape, demand.name if demand and demand.kind == "key" else "")
        yield self.finding(
            file.locate(node),
            f"`{_name(callee)}` {how} {gives}, so {use}.",
            severity=None if proof == "certain" else Severity.WARNING,
            evidence=[
                _source(shape, gives),
                *[Evidence("The caller fitted it before this change.")] * (proof == "history"),
                *[Evidence("It overrides the method that is called.")] * (proof == "override"),
                *[Evidence(f"This is not certain, since {doubt}.")] * bool(doubt),
            ],
            group=f"{callee.path}:{_name(callee)}:{use}",
        )

    def _nones(self, nones: list[NoneGiven], site: CallSite, file: PythonFile) -> Iterator[Finding]:
        for shape, position, is_certain in nones:
            if use := use_that_raises(site.node_in(file), position, file):
                yield self.finding(
                    file.locate(use[0]),
                    f"`{_name(shape.function)}` returns `None` for {quoted(use[0], file)}, so this raises `{use[1]}`.",
                    severity=None if is_certain else Severity.WARNING,
                    evidence=[_source(shape, "`None`"), file.evidence(site.node_in(file), "This call gets it.")],
                    group=f"{shape.function.path}:{_name(shape.function)}:{position}",
                )


def _is_tested(use: cst.CSTNode, call: cst.Call, by_its_inputs: bool, file: PythonFile) -> bool:
    """Whether a test on the way to a use reads the result or, if that matters, what decides its shape."""
    target = target_given(result_of(call, file)[0], file)
    names = {target.value} if isinstance(target, cst.Name) else set()
    names |= variables_in(call, file) if by_its_inputs else set()
    tests = (one.test for one in conditions(use, file) if file.order(one.test) > file.order(call) or by_its_inputs)
    asserts = file.find(cst.Assert, frame_of(use, file))
    checks = (one.test for one in asserts if by_its_inputs and file.order(call) < file.order(one) < file.order(use))
    return any(names & variables_in(test, file) for test in (*tests, *checks))


def _described(shape: Shape, key: str) -> str:
    if shape.kind == "dict":
        return "a dict without that key" if key else f"a dict of {counted(shape.size, 'key')}"
    return f"a tuple of {counted(shape.size, 'value')}" if "tuple" in shape.kind else "a single value"


def _source(shape: Shape, gives: str) -> Evidence:
    verb = "is declared to give" if shape.declared else "gives"
    return Evidence(f"`{_name(shape.function)}` {verb} {gives} here.", shape.function.path, shape.exit.line)


def _name(function: Symbol) -> str:
    return function.definition.name if function.definition else ""
