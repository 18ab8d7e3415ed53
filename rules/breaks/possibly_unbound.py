from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer import Evidence, Fact, Finding, Location, PythonFile, dotted_name
from reviewer.rule import ProgramRule
from reviewer.semantics.flow.branches import LOOPS, conditions, leaves
from reviewer.semantics.flow.bypasses import Bypass, bypass, unset_reads
from reviewer.semantics.flow.claims import compared_with_none
from reviewer.semantics.flow.expected import expects, is_type_ignored
from reviewer.semantics.flow.loops import varies_in
from reviewer.semantics.flow.reaching import reaching
from reviewer.semantics.flow.sequence import follows
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.values.kinds import Unknown
from reviewer.semantics.values.reading import term_of
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import Term
from reviewer.syntax.python.scopes import Binding

_HOW = {cst.For: "if this loop runs", **dict.fromkeys((cst.Try, cst.TryStar, cst.With), "if nothing fails first")}


class _Unset(Struct, frozen=True):
    """A read that may find no value, provided that all the `callees` return."""

    location: Location
    proof: Evidence
    is_sure: bool
    callees: list[Term]
    error: str


def _unset_in(file: PythonFile) -> list[_Unset]:
    firsts = (next(filter(None, (_unset(read, file) for read in reads)), None) for reads in unset_reads(file))
    return [] if file.unread else list(filter(None, firsts))


def _unset(read: cst.Name, file: PythonFile) -> _Unset | None:
    bindings, line = file.scopes.lookup(read.value, read), file.line(read)
    if any(one.imported or isinstance(one.node, cst.NamedExpr) for one in bindings):
        return None
    # A handler that names the item at which a loop failed.
    if file.enclosing(read, cst.ExceptHandler) and all(isinstance(one.node, cst.For) for one in bindings):
        return None
    if expects(read, ["NameError", "UnboundLocalError"], file) or (path := bypass(read, file)) is None:
        return None
    skipped = path.skipped[0]
    is_stale = any(_differs_by_pass(one, read, file) for one in path.skipped)
    if path.past_all_cases or is_stale or is_type_ignored(line, line, "bound|undefined|unresolved|name", file):
        return None
    return _Unset(
        file.locate(read),
        file.evidence(skipped, f"`{read.value}` is assigned only {_HOW.get(type(skipped), 'in a branch of this')}."),
        _is_foreseen(path, read, file),
        [term_of(call.func, file) for call in path.calls],
        "UnboundLocalError" if file.symbol(read) else "NameError",
    )


def _is_foreseen(path: Bypass, read: cst.Name, file: PythonFile) -> bool:
    """Whether the code itself shows that the path occurs: by a handler, a branch of its own, or a default."""
    first, last = path.skipped[0], path.skipped[-1]
    if isinstance(first, cst.Try):
        is_unguarded = all(file.order(one.owner) < file.order(first) for one in conditions(read, file))
        return is_unguarded and path.skipped == [first] and not file.contains(first, read)
    if not all(isinstance(one, cst.If) and file.contains(first, one) for one in path.skipped):
        return False
    assert isinstance(last, cst.If)
    if _tests_what_is_never_none(last.test, file):
        return False
    return follows(read, first, file) and (
        _has_a_branch_without(read, last, file) or _fails_by_default(last.test, file)
    )


def _tests_what_is_never_none(test: cst.BaseExpression, file: PythonFile) -> bool:
    """`*args` and `**kwargs` always hold a tuple and a dict."""
    subject, _ = compared_with_none(test) or (None, False)
    bindings = reaching(subject, file) if isinstance(subject, cst.Name) else []
    return any(isinstance(one.node, cst.Param) and one.node.star in ("*", "**") for one in bindings)


def _has_a_branch_without(read: cst.Name, chain: cst.If, file: PythonFile) -> bool:
    """Whether one of the branches that are written out carries on and has no assignment to the variable."""
    setters = [one.node for one in file.scopes.lookup(read.value, read)]
    arms: list[cst.If | cst.Else] = [chain]
    while isinstance(last := arms[-1], cst.If) and last.orelse:
        arms.append(last.orelse)
    return any(not leaves(arm.body, file) and not any(file.contains(arm.body, one) for one in setters) for arm in arms)


def _fails_by_default(test: cst.BaseExpression, file: PythonFile) -> bool:
    """`if resume:` or `if path is not None:`, for a parameter that is off unless a caller sets it."""
    subject, is_for_none = compared_with_none(test) or (test, False)
    match reaching(subject, file) if isinstance(subject, cst.Name) and not is_for_none else []:
        case [Binding(node=cst.Param(default=default))]:
            return dotted_name(default) in (("None", "False") if subject is test else ("None",))
    return False


def _differs_by_pass(skipped: cst.CSTNode, read: cst.Name, file: PythonFile) -> bool:
    """A value that an earlier iteration may have left is another rule's."""
    loops = (one for one in file.ancestors(read) if isinstance(one, LOOPS) and file.contains(one, skipped))
    if isinstance(skipped, LOOPS) or (loop := next(loops, None)) is None:
        return False
    return not isinstance(skipped, cst.If) or varies_in(skipped.test, loop, file)


_UNSET: Fact[list[_Unset]] = Fact(_unset_in, list[_Unset])


class PossiblyUnbound(ProgramRule):
    """A variable is read on a path that never assigned it.

    It is set only in one branch, in a `try` that can fail first, or in a loop that may not run, so the read can
    raise `UnboundLocalError`. It is a warning where the code itself foresees that path and no later test keeps it from
    the read: an `except` carries on without the value, one branch of an `if` and `else` leaves it out, or a
    parameter's default skips it. Otherwise it is suspected, since the path may be one that never occurs.

    Left alone: a read under a condition that shares a variable with the assignment's or reads a flag that is set
    with it, a chain of `if` and `elif` that assigns or exits in every branch, `while` loops, loops over a `range` or
    a literal, imports (see `optional-import`), and tests.
    """

    id = "possibly-unbound"
    needs_a_run = True
    question = "Is there a real input or setting for which this line runs and none of the assignments does?"
    facts = [_UNSET, SUMMARY]
    checks_tests = False

    flags = [
        "def train(loader):\n    for step, batch in enumerate(loader):\n        print(batch)\n    return step",
        "def load(path, resume):\n    if resume:\n        state = open(path)\n    return state",
    ]
    allows = [
        "def load(path, resume):\n    if resume:\n        state = open(path)\n    if resume:\n        print(state)"
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, reads in program.tree.facts(_UNSET, paths).items():
            for one in reads:
                if any(program.never_returns(callee, path) for callee in one.callees) or is_never_run(
                    path, program.tree
                ):
                    continue
                callees = (value for callee in one.callees for value in program.values(callee, path))
                name, error = one.location.subject, one.error
                yield self.finding(
                    replace(one.location, path=path),
                    f"`{name}` may not have been assigned by here, and reading it then raises `{error}`.",
                    suspected=not one.is_sure or any(isinstance(value, Unknown) for value in callees),
                    evidence=[replace(one.proof, path=path)],
                    # Variables that one branch or loop sets are one problem.
                    group=f"{path}:{one.proof.line}",
                )
