from collections.abc import Iterator

import libcst as cst
from msgspec.structs import replace

from reviewer import Finding, PythonFile, PythonRule, Severity, Tree, is_test

from .lossy_splits import LossySplit, lossy_splits
from .weak_guards import DIVISIBILITY_WORDS, WeakGuard, weak_guards


class Divisibility(PythonRule):
    """A division drops its remainder, and data with it.

    Nearly all floor divisions are harmless, so a missing `%` alone is no finding. Two things are:

    - **Error:** a guard whose message promises divisibility while its test lets a remainder through. The rule
      evaluates the test on small integers, shows the numbers that slip past, and offers the right test.
    - **Suspected warning:** a quotient with a run-time divisor sets the bounds of slices or ranges that should cover
      all the data, and nothing pads, checks or hands on the remainder. The quotient is followed through `zip` and
      into functions of the same file. Whether a caller pads is left to the model.

    It leaves alone ceiling and round-up idioms, a quotient used with its remainder, index arithmetic, halving,
    estimates, sizes that feed a reshape or a mesh, counts of full batches, and guards that multiply back.
    Splits in tests are not reported.
    """

    id = "divisibility"
    severity = Severity.ERROR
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

    def check(self, file: PythonFile) -> Iterator[Finding]:
        guards = list(weak_guards(file)) if file.mentions(*DIVISIBILITY_WORDS) else []
        yield from (self._weak_guard(guard, file) for guard in guards)
        for split in lossy_splits(file):
            if not any(guard.dividend is split.division.left for guard in guards):
                yield self._lossy_split(split, file)

    def in_context(self, finding: Finding, tree: Tree) -> Finding | None:
        if not is_test(finding.location.path):
            return finding
        return None if finding.suspected else replace(finding, severity=Severity.WARNING)

    def _weak_guard(self, weak: WeakGuard, file: PythonFile) -> Finding:
        dividend, divisor, test = _operand(weak.dividend, file), _operand(weak.divisor, file), weak.guard.test
        lost = weak.length % weak.parts
        exact = f"{dividend} % {divisor} {'==' if isinstance(weak.guard, cst.Assert) else '!='} 0"
        return self.finding(
            file.locate(test),
            f"This guard lets a remainder through. Its message promises that `{dividend}` is divisible by `{divisor}`, "
            f"but with `{dividend}={weak.length}, {divisor}={weak.parts}` it passes and "
            f"{'1 item is' if lost == 1 else f'{lost} items are'} lost.",
            evidence=[
                file.evidence(weak.dividend, f"{weak.length} divided by {weak.parts} leaves {lost}"),
                file.evidence(test, f"the test is then {isinstance(weak.guard, cst.Assert)}, so nothing is raised"),
            ],
            fix=self.fix("Test the remainder", file.replace(test, exact)) if weak.is_whole else None,
        )

    def _lossy_split(self, split: LossySplit, file: PythonFile) -> Finding:
        dividend, divisor = _operand(split.division.left, file), _operand(split.division.right, file)
        # The name that takes the quotient tells two equal divisions apart when one of them moves.
        assignment = file.parent(split.division)
        return self.finding(
            file.locate(assignment if isinstance(assignment, cst.Assign) else split.division),
            f"The last items are dropped when `{dividend}` is not a multiple of `{divisor}`. "
            "Nothing here pads, checks or hands on the remainder: 5 items in 2 parts cover only 4.",
            severity=Severity.WARNING,
            suspected=True,
            evidence=[file.evidence(split.bounds, "these bounds are multiples of the quotient")],
        )


def _operand(node: cst.BaseExpression, file: PythonFile) -> str:
    """An expression on one line, in parentheses if an operator beside it could split it."""
    code = file.code(node)
    code = " ".join(file.tokens(node)) if "\n" in code else code
    return code if isinstance(node, cst.Name | cst.Attribute | cst.Call | cst.Subscript | cst.Integer) else f"({code})"
