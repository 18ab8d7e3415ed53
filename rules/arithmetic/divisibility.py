from collections.abc import Iterator, Sequence

import libcst as cst

from reviewer import Finding, PythonFile, Severity, is_test
from reviewer.rule import ProgramRule
from reviewer.semantics.calls.sites import CALLS
from reviewer.semantics.divisions.cuts import CUTS
from reviewer.semantics.divisions.promises import WEAK_GUARDS, WeakGuard
from reviewer.semantics.divisions.splits import LossySplit, lossy_splits
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY


class Divisibility(ProgramRule):
    """A division drops its remainder, and data with it.

    Nearly all floor divisions are harmless, so a missing `%` alone is no finding. Two things are:

    - **Error:** a guard whose message promises divisibility while its test lets a remainder through. The rule
      evaluates the test on small integers, shows the numbers that slip past, and offers the right test.
    - **Warning:** a quotient with a run-time divisor sets the bounds of slices or ranges that should cover all the
      data, and nothing pads, checks or hands on the remainder. The quotient is followed through variables, `zip`
      and the calls within a file. It is certain when a measured length is cut, each rank or caller takes one part,
      and no caller up to two calls away takes a remainder, rounds up or pads. Otherwise it is only suspected.

    It leaves alone ceiling and round-up idioms, a quotient used with its remainder, a fixed divisor, a setting such
    as a model's width, sizes that feed a reshape or a mesh, counts of full batches, and guards that multiply back.
    In tests a guard is a warning, and splits are not reported.
    """

    id = "divisibility"
    severity = Severity.ERROR
    facts = [CALLS, CUTS, SUMMARY, WEAK_GUARDS]
    question = (
        "Can a length that is not a multiple of the divisor reach this code, or does every caller pad or check it?"
    )

    flags = [
        """
        def split(tokens, chunks):
            size = len(tokens) // chunks
            if size == 0:
                raise ValueError("the length must be divisible by the number of chunks")
            return tokens.split(size)
        """,
        """
        def shard(samples, rank, world_size):
            size = len(samples) // world_size
            return samples[rank * size : (rank + 1) * size]
        """,
    ]
    allows = [
        """
        def shard(samples, rank, world_size):
            assert len(samples) % world_size == 0, "the samples must be divisible among the ranks"
            size = len(samples) // world_size
            return samples[rank * size : (rank + 1) * size]
        """,
        """
        def shard(samples, rank, world_size):
            size = -(-len(samples) // world_size)
            return samples[rank * size : (rank + 1) * size]
        """,
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        tree = program.tree
        guards = tree.facts(WEAK_GUARDS, paths)
        for path, found in guards.items():
            if found and (file := tree.python(path)):
                yield from (self._weak_guard(guard, file) for guard in found)
        for path, cuts in tree.facts(CUTS, [path for path in paths if not is_test(path)]).items():
            guarded = {guard.dividend for guard in guards.get(path, ())}
            for split in lossy_splits(cuts, path, program) if cuts.divisions else ():
                file = tree.python(path)
                division = file.nodes[split.division.number] if file else None
                if file and isinstance(division, cst.BinaryOperation) and file.order(division.left) not in guarded:
                    yield self._lossy_split(split, division, file)

    def _weak_guard(self, weak: WeakGuard, file: PythonFile) -> Finding:
        dividend, divisor = (_operand(file.nodes[number], file) for number in (weak.dividend, weak.divisor))
        test, lost = file.nodes[weak.test], weak.length % weak.parts
        exact = f"{dividend} % {divisor} {'==' if weak.passes_when else '!='} 0"
        return self.finding(
            file.locate(test),
            f"This guard lets a remainder through. Its message promises that `{dividend}` is divisible by `{divisor}`, "
            f"but with `{dividend}={weak.length}, {divisor}={weak.parts}` it passes, with {lost} left over.",
            severity=Severity.WARNING if is_test(file.path) else None,
            evidence=[
                file.evidence(file.nodes[weak.dividend], f"{weak.length} divided by {weak.parts} leaves {lost}"),
                file.evidence(test, f"the test is then {weak.passes_when}, so nothing is raised"),
            ],
            fix=self.fix("Test the remainder", file.replace(test, exact)) if weak.is_whole else None,
        )

    def _lossy_split(self, split: LossySplit, division: cst.BinaryOperation, file: PythonFile) -> Finding:
        dividend, divisor = _operand(division.left, file), _operand(division.right, file)
        # The name that takes the quotient tells two equal divisions apart when one of them moves.
        assignment = file.parent(division)
        return self.finding(
            file.locate(assignment if isinstance(assignment, cst.Assign) else division),
            f"The last items are dropped when `{dividend}` is not a multiple of `{divisor}`. "
            "Nothing here pads, checks or hands on the remainder: 5 items in 2 parts cover only 4.",
            severity=Severity.WARNING,
            suspected=not split.certain,
            evidence=[file.evidence(file.nodes[split.bounds.number], "these bounds are multiples of the quotient")],
        )


def _operand(node: cst.CSTNode, file: PythonFile) -> str:
    """An expression on one line, in parentheses if an operator beside it could split it."""
    code = file.code(node)
    code = " ".join(file.tokens(node)) if "\n" in code else code
    return code if isinstance(node, cst.Name | cst.Attribute | cst.Call | cst.Subscript | cst.Integer) else f"({code})"
