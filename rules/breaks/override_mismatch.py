from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer import Evidence, Finding, Location, Severity
from reviewer.core.wording import listed
from reviewer.repo.roles import is_test
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.edits import files_in_reach
from reviewer.semantics.calls.overriding import Overriding, Refusal
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.calls.stand_ins import STAND_INS, refused_by
from reviewer.semantics.classes.abstract import built_at, left_abstract, was_complete
from reviewer.semantics.classes.overrides import own_name
from reviewer.semantics.modules import Symbol
from reviewer.semantics.never_run import is_never_run
from reviewer.semantics.program import Program
from reviewer.semantics.results.shapes import gives
from reviewer.semantics.values.summary import SUMMARY


class OverrideMismatch(ProgramRule):
    """An override cannot take a call that is made through its base, or a class lacks an abstract method.

    Either raises `TypeError`. Usually the base changed and a subclass was missed: their parameters differ, or only one
    of them is async. It is an error where a method that the subclass inherits always makes the call on `self`. It is
    a warning where that call depends on a test, where the receiver is declared as the base, and where the receiver is
    not known but the change parted two signatures that used to agree.

    A class that lacks an abstract method is an error where code builds it. If none is seen to, as with a registry,
    it is a warning when the change left it incomplete and nothing derives from it.

    A function that a test assigns or patches over a method is an override too. It is a warning if it can take none
    of the calls that the test leads to.

    Left alone: signatures that differ in ways that no call meets, such as narrower types or a renamed parameter that
    is passed by position; constructors; calls in methods that the subclass replaces as well; and, unless it is an
    error, an override that a type checker is told to pass over, or that is an empty body in a test.
    """

    id = "override-mismatch"
    needs_a_run = True
    severity = Severity.ERROR
    question = "Can an object of this class be the receiver of the call that is shown?"
    facts = [CALLS, STAND_INS, SUMMARY]

    flags = [
        """
        class Trainer:
            def fit(self):
                self.save("last", persist=True)

            def save(self, name, persist=False): ...

        class ShardedTrainer(Trainer):
            def save(self, name): ...
        """,
        """
        import abc

        class Reader(abc.ABC):
            @abc.abstractmethod
            def close(self): ...

        class ShardReader(Reader): ...

        reader = ShardReader()
        """,
    ]
    allows = [
        """
        class Trainer:
            def fit(self):
                self.save("last")

            def save(self, name, persist=False): ...

        class ShardedTrainer(Trainer):
            def save(self, tag): ...
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree = program.tree
        further = tree.change.head.shared(files_in_reach) if tree.change else set()
        paths = [path for path in sorted({*paths, *further}) if tree.reports_on(path) and not is_never_run(path, tree)]
        for path, summary in tree.facts(SUMMARY, paths).items():
            symbols = (
                program.bodies.symbol(path, name, one.line) for name, all_ in summary.classes.items() for one in all_
            )
            for symbol in filter(None, symbols):
                yield from (self._refusal(one, program) for one in tree.shared(Overriding).refusals_by(symbol))
                yield from self._incomplete(symbol, program)
        for path, stand_ins in tree.facts(STAND_INS, filter(is_test, paths)).items():
            for one in stand_ins:
                if refused := refused_by(one, path, program):
                    yield self.finding(
                        replace(one.location, path=path),
                        f"This stand-in for `{one.name}` raises `TypeError` when called {refused.misfit.described}.",
                        severity=Severity.WARNING,
                        evidence=[
                            Evidence(f"`{refused.site.symbol}` calls it here.", refused.path, refused.site.term.line)
                        ],
                        group=f"{refused.path}:{one.name}",
                    )

    def _refusal(self, refusal: Refusal, program: Program) -> Finding:
        base, override, call, proof = refusal
        assert base.definition
        misfit, is_async = override.binding.misfit, gives(override.callee, program)[0]
        if misfit:
            fault = f"raises `TypeError` when it is called {misfit.described}, which `{base.definition.name}` allows"
        elif is_async:
            fault = f"never runs, because it is async and callers of `{base.definition.name}` do not await it"
        else:
            fault = f"is not async, as `{base.definition.name}` is, so awaiting it raises `TypeError`"
        return self.finding(
            _place(override.callee),
            f"`{override.name}` {fault}.",
            severity=None if proof == "certain" and (misfit or not is_async) else Severity.WARNING,
            evidence=[
                Evidence("This is the method that it overrides.", base.path, base.definition.line),
                Evidence("It is called so here.", call.path, call.site.term.line),
                *[Evidence("The two were called alike before this change.")] * (proof == "history"),
            ],
            group=f"{base.path}:{base.definition.name}",
        )

    def _incomplete(self, symbol: Symbol, program: Program) -> Iterator[Finding]:
        lacking = left_abstract(symbol, program)
        built = built_at(symbol, program) if lacking else None
        if built or (lacking and was_complete(symbol, lacking, program)):
            yield self.finding(
                _place(symbol),
                f"`{own_name(symbol)}` lacks {listed(map(own_name, lacking))}, so building it raises `TypeError`.",
                severity=None if built else Severity.WARNING,
                evidence=[
                    *(Evidence(f"`{own_name(one)}` is abstract.", one.path, _place(one).line) for one in lacking),
                    Evidence("It is built here.", *built) if built else Evidence("It was complete before this change."),
                ],
            )


def _place(symbol: Symbol) -> Location:
    assert symbol.definition
    return Location(
        symbol.path, symbol.definition.line, symbol.definition.line, symbol.definition.name, own_name(symbol)
    )
