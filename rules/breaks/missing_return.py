from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Evidence, Finding, Severity, Tree, is_test
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS, CallSite
from reviewer.semantics.flow.uses import RESULTS_TAKEN, need_for
from reviewer.semantics.history import at_base
from reviewer.semantics.modules import Symbol
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.ownership import are_choices_settled
from reviewer.semantics.program import Program
from reviewer.semantics.values.endings import ENDINGS, Ending, Procedures, Validator, refuses_none
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.words import Words


class MissingReturn(ProgramRule):
    """A function gives `None` where its return type, or a caller, needs a value.

    The caller then fails somewhere else, far from the cause. Add the `return`, raise an error, or correct the type.

    A function with a return type is reported if it can reach its end. Where it ends in a loop, a `match` or several
    tests in a row, which may cover every case that occurs, that is only suspected. Any other function is reported if
    it has no `return` with a value while a caller uses its result, and that is an error where the use must raise.
    A call on an object of unknown class counts when the change took the result from the only function of that name.
    A pydantic validator owes a result too: a model's on every path, and a field's on at least one.
    A wrong return type is a note if the function is called and every call drops the result, unless a change does that
    to a function that was already there. In an audit it is one in a test too, and where only a handler gives `None`.

    Left alone: stubs, abstract and overridden methods, methods whose result Python does not need, such as setters,
    tests that cover an enum or a `Literal`, and an end that follows a call which never returns.
    """

    id = "missing-return"
    needs_a_run = True
    raises_errors = True
    question = "Can any input that the callers really pass reach the end of this function?"
    facts = [ENDINGS, RESULTS_TAKEN, CALLS, SUMMARY]

    flags = [
        "def last_rank(world_size: int) -> int:\n    rank = world_size - 1",
        """
        def split_batch(batch):
            batch.chunk(2)

        def step(batch):
            chosen, rejected = split_batch(batch)
        """,
    ]
    allows = [
        "def last_rank(world_size: int) -> int | None:\n    if world_size:\n        return world_size - 1",
        'class Dataset:\n    def size(self) -> int:\n        """The number of samples."""',
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree = program.tree
        for path, endings in tree.facts(ENDINGS, paths).items():
            for ending in endings.open:
                if refuses_none(ending.annotation, path, program):
                    yield from self._broken_promise(ending, path, program)
            for validator in endings.validators:
                yield from self._lost_value(validator, path, program)
        taken = tree.facts(RESULTS_TAKEN, paths)
        missed = [
            finding
            for path, sites in tree.facts(CALLS, paths).items()
            for site in sites
            if site.number in taken.get(path, ())
            for finding in self._missed_result(site, taken[path][site.number], path, program)
        ]
        # One function is one problem, which its worst use shows.
        raising = {one.group for one in missed if one.severity is Severity.ERROR}
        yield from (one for one in missed if one.severity is Severity.ERROR or one.group not in raising)

    def _broken_promise(self, ending: Ending, path: str, program: Program) -> Iterator[Finding]:
        ends = [end for end in ending.ends if program.values(end.result, path)]
        if ends and not is_never_run(path, program.tree):
            sure = [end for end in ends if not end.is_doubtful(path, program) or not ending.has_a_result]
            how = "can return" if ending.has_a_result else "always returns"
            may_be_meant = is_test(path) or all(end.is_in_a_handler for end in ends)
            is_settled = may_be_meant and are_choices_settled(self.id, program.tree)
            yield self.finding(
                replace(ending.location, path=path),
                f"`{ending.location.symbol}` {how} `None`, although callers are promised `{ending.promised}`.",
                severity=Severity.NOTE if is_settled or _is_harmless(ending, path, program.tree) else None,
                suspected=not sure,
                evidence=[Evidence("The function can end after this with no `return`.", path, (sure or ends)[0].line)],
            )

    def _lost_value(self, validator: Validator, path: str, program: Program) -> Iterator[Finding]:
        ends = [end for end in validator.ends if program.values(end.result, path)]
        if ends and not is_never_run(path, program.tree):
            yield self.finding(
                replace(validator.location, path=path),
                f"This validator can return `None`, and pydantic takes its result for the {validator.checked}. "
                "Return what it has checked.",
                suspected=all(end.is_doubtful(path, program) for end in ends),
                evidence=[Evidence("The function can end after this with no `return`.", path, ends[0].line)],
            )

    def _missed_result(self, site: CallSite, is_needed: bool, path: str, program: Program) -> Iterator[Finding]:
        procedures = program.tree.shared(Procedures)
        resolved = procedures.behind(site.term, path)
        callee = resolved or procedures.named_by(site.term, path)
        if not callee or not callee.definition or not (is_needed or procedures.lost_its_result(callee)):
            return
        if (file := program.tree.python(path)) is None or is_never_run(path, program.tree):
            return
        call, body = site.node_in(file), program.bodies.of_function(callee)
        need = need_for(call, bool(body and body.is_async), file)
        if need is None or not (need.is_used or procedures.lost_its_result(callee)):
            return
        name, raises = callee.definition.name, need.error and resolved
        outcome = f"so line {need.line} raises `{need.error}`" if raises else "but its result is used here"
        yield self.finding(
            file.locate(call.func),
            f"`{name}` always returns `None`, {outcome}. Add the `return` that it lacks.",
            severity=Severity.ERROR if raises else None,
            evidence=[Evidence(f"`{name}` has no `return` with a value.", callee.path, callee.definition.line)],
            group=f"{callee.path}:{name}",
        )


def _is_harmless(ending: Ending, path: str, tree: Tree) -> bool:
    """Whether no change took the result away, and all calls of the name, of which there are some, drop it."""
    symbol, outline = ending.location.symbol, tree.outline(path)
    name, function = symbol.rpartition(".")[2], Symbol(path, outline.get(symbol) if outline else None)
    may_be_broken = tree.change and (tree is tree.change.base or at_base(function, tree.change))
    paths = [] if may_be_broken or name.startswith("__") else sorted(tree.shared(Words).files_with(name))
    taken = tree.readable_facts(RESULTS_TAKEN, paths)
    calls = [
        site.number in taken.get(path, ())
        for path, sites in tree.readable_facts(CALLS, paths).items()
        for site in sites
        if site.term.parts[0].name == name
    ]
    return bool(calls) and not any(calls)
