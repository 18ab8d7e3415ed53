from collections.abc import Iterator, Sequence

import libcst as cst
from msgspec import Struct
from msgspec.structs import replace

from reviewer import Evidence, Fact, Finding, Location, PythonFile
from reviewer.rule import ProgramRule
from reviewer.semantics.flow.names import quoted
from reviewer.semantics.flow.settled import Settled, settled_in
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.uncalled import TESTED_NAMES, function_named

_ADVICE = {
    "object": "{node} is {what}, which is always true, so it tests nothing.",
    "fallback": "{proof} is never used, because {node} before the `or` is {what}, which is always true.",
    "or True": "{node} is never false, so {proof} cannot turn it off. Test for None to give a default.",
    "contradiction": "This test is always {outcome}, because {proof} cannot equal two values at once. Try `{other}`.",
    "repeat": "This branch never runs, because an earlier one has the same test.",
    "itself": "This test is always {outcome}, because it compares {proof} with itself.",
    "length": "{node} is always {outcome}, because a length is never negative.",
}


class _Constant(Struct, frozen=True):
    location: Location
    message: str
    proof: Evidence


def _described(one: Settled, file: PythonFile) -> _Constant:
    node, proof, outcome = quoted(one.node, file), quoted(one.proof, file), str(one.outcome).lower()
    other = "and" if one.outcome else "or"
    message = _ADVICE[one.shape].format(node=node, proof=proof, what=one.what, outcome=outcome, other=other)
    if one.shape == "object" and type(file.parent(one.node)) is cst.Assert:
        message = f"This assertion cannot fail, because it tests {one.what}, which is always true."
    if one.shape == "repeat":
        return _Constant(file.locate(one.node), message, file.evidence(one.proof, "the same test has failed here"))
    return _Constant(file.locate(one.node), message, file.evidence(one.node, f"{node} is {outcome} for every input"))


def _constants_in(file: PythonFile) -> list[_Constant]:
    return [_described(one, file) for one in settled_in(file)]


_CONSTANTS: Fact[list[_Constant]] = Fact(_constants_in, list[_Constant])


class ConstantCondition(ProgramRule):
    """A test or fallback can go only one way.

    The check that was meant is never made. The rule reports:

    - an object that is always true where a test belongs: `mode == "train" or "eval"`, `assert "message"`,
      `assert ValueError(...)`, or a generator without its `all`;
    - a function or method that is tested and not called, as in `if torch.cuda.is_available:`;
    - `mode != "a" or mode != "b"`, `len(items) >= 0`, and a length or shape that is compared with itself;
    - an `elif` that repeats an earlier test;
    - a fallback that is never used, as in `f"{name}.pt" or default`, and `flag or True`.

    Left alone: `True`, `False` or a number as a switch, `x != x`, which asks for NaN, a callback that is tested before
    it is called, and a defence against a value that only an annotation or an earlier check rules out.
    A tuple as the whole of an `assert` or `if` is `ruff:F631` or `ruff:F634`.
    """

    id = "constant-condition"
    needs_a_run = True
    question = "Can this test go the other way, or is it meant to be fixed as it is?"
    facts = [_CONSTANTS, TESTED_NAMES, SUMMARY]

    flags = [
        """
        def needs_labels(split):
            if split == "train" or "valid":
                return True
            return False
        """,
        """
        class Trainer:
            def is_main(self):
                return self.rank == 0

            def finish(self):
                if self.is_main:
                    self.save()
        """,
    ]
    allows = [
        """
        def needs_labels(split):
            if split == "train" or split == "valid":
                return True
            return False
        """
    ]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, constants in program.tree.facts(_CONSTANTS, paths).items():
            for one in constants:
                location, proof = replace(one.location, path=path), replace(one.proof, path=path)
                yield self.finding(location, one.message, evidence=[proof])
        for path, tested in program.tree.facts(TESTED_NAMES, paths).items():
            for name in tested:
                if (proof_of_function := function_named(name.term, path, program)) is not None:
                    yield self.finding(
                        replace(name.location, path=path),
                        f"`{name.code}` is a function, which is always true, so it tests nothing. Call it.",
                        evidence=[proof_of_function],
                    )
