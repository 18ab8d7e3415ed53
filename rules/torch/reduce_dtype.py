from collections.abc import Iterator, Sequence

from reviewer import Finding, PythonFile, Severity
from reviewer.rule import ProgramRule
from reviewer.semantics.distributed.precision import REDUCTIONS, Reduction, bits_of
from reviewer.semantics.flow.names import quoted
from reviewer.semantics.libraries.devices import FLOAT32_SWITCHES
from reviewer.semantics.program import Program
from reviewer.semantics.values.summary import SUMMARY
from reviewer.semantics.values.terms import NONE, Term

_ADVICE = "Small contributions are rounded away, and more so with more ranks. Reduce in float32."


class ReduceDtype(ProgramRule):
    """Gradients are summed across ranks in 16 bits.

    With 8 bits of precision, bfloat16 drops whatever is under 1/256 of the running sum, so the error grows with
    the number of ranks. The rule reads FSDP's `reduce_dtype`, DeepSpeed's `communication_data_type` and
    Megatron's `grad_reduce_in_fp32`, as keywords, dict entries, assignments and defaults in Python. It also reports
    a policy that leaves `reduce_dtype` unset, so that it follows the parameters, when they have 16 bits or a sibling
    branch sets float32.

    Always suspected, since it can be a choice. Left alone: 16 bits that are set in one branch while another
    sets float32, and tests.
    """

    id = "reduce-dtype"
    severity = Severity.WARNING
    facts = [REDUCTIONS, SUMMARY]
    checks_tests = False
    question = "Are the gradients 16-bit when they are reduced here, and is that an oversight rather than a choice?"

    flags = ["policy = MixedPrecisionPolicy(param_dtype=torch.bfloat16, reduce_dtype=torch.bfloat16)"]
    allows = ["policy = MixedPrecisionPolicy(param_dtype=torch.bfloat16, reduce_dtype=torch.float32)"]

    def check_files(self, paths: Sequence[str], program: Program) -> Iterator[Finding]:
        for path, reductions in program.tree.facts(REDUCTIONS, paths).items():
            full = [one for one in reductions if bits_of(one.value, path, program) == 32]
            for one in reductions:
                sibling = next(filter(one.is_instead_of, full), None)
                if _is_halved(one, bool(sibling), path, program) and (file := program.tree.python(path)):
                    yield self._set(one, file) if one.value else self._unset(one, sibling, file)

    def _set(self, reduction: Reduction, file: PythonFile) -> Finding:
        value = file.nodes[reduction.number]
        return self.finding(
            file.locate(file.parent(value) or value),
            f"Gradients are summed across ranks in 16 bits. {_ADVICE}",
            suspected=True,
            evidence=[file.evidence(value, f"`{reduction.name}` is {quoted(value, file)}")],
            group="reduce",
        )

    def _unset(self, reduction: Reduction, sibling: Reduction | None, file: PythonFile) -> Finding:
        policy = file.nodes[reduction.number]
        proof = "the other branch reduces in float32" if sibling else "the parameters have 16 bits"
        return self.finding(
            file.locate(getattr(policy, "func", policy), through=policy),
            f"With `reduce_dtype` unset, 16-bit parameters have their gradients summed in 16 bits. {_ADVICE}",
            suspected=True,
            evidence=[file.evidence(file.nodes[(sibling or reduction).number], proof)],
            group="unset",
        )


def _is_halved(reduction: Reduction, has_full_sibling: bool, path: str, program: Program) -> bool:
    parameters = bits_of(reduction.parameters, path, program)
    if reduction.value is None:
        return parameters == 16 or (has_full_sibling and parameters != 32)
    if reduction.name in FLOAT32_SWITCHES:
        return reduction.value == Term("constant", "False")
    # A policy's own dtype is there to be set to 16 bits.
    follows_the_parameters = reduction.value == reduction.parameters != NONE and parameters != 32
    return not has_full_sibling and (follows_the_parameters or bits_of(reduction.value, path, program) == 16)
