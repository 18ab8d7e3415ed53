import re
from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity, keyword_argument, string_value
from reviewer.semantics.flow.branches import conditions, exclusive
from reviewer.semantics.flow.names import last_name, quoted, spelling, values_of

_DTYPE_SETTING = re.compile(
    r"(\w+_)?reduc(e|tion)_dtype|mixed_precision_reduce|communication_data_type|grad_comm_dtype"
)
_FLOAT32_SWITCHES = ("grad_reduce_in_fp32", "accumulate_allreduce_grads_in_fp32", "fp32_allreduce")
_POLICIES = ("MixedPrecision", "MixedPrecisionPolicy")
_HALF = re.compile(r'([\w.]+\.)?"?(b?float16|[bf][fp]16|half)"?')
_FULL = re.compile(r'([\w.]+\.)?"?(float(32)?|fp32)"?')
_FOR_SPEED = re.compile(r"#.*(speed|faster|throughput|bandwidth|memory|perf|on purpose|deliberate|intention)", re.I)
_ADVICE = "Small contributions are rounded away, and more so with more ranks. Reduce in float32."


class ReduceDtype(PythonRule):
    """Gradients are summed across ranks in 16 bits.

    With 8 bits of precision, bfloat16 drops whatever is under 1/256 of the running sum, so the error grows with
    the number of ranks. The rule reads FSDP's `reduce_dtype`, DeepSpeed's `communication_data_type` and
    Megatron's `grad_reduce_in_fp32`, as keywords, dict entries, assignments and defaults in Python. It also reports
    a policy that leaves `reduce_dtype` unset, so that it follows the parameters, when they have 16 bits or a sibling
    branch sets float32.

    Always suspected, since it can be a choice. Left alone: a line with a comment about speed or memory, a
    branch that an option for this very thing selects, and tests.
    """

    id = "reduce-dtype"
    severity = Severity.WARNING
    checks_tests = False
    question = "Are the gradients 16-bit when they are reduced here, and is that an oversight rather than a choice?"

    flags = ["policy = MixedPrecisionPolicy(param_dtype=torch.bfloat16, reduce_dtype=torch.bfloat16)"]
    allows = ["policy = MixedPrecisionPolicy(param_dtype=torch.bfloat16, reduce_dtype=torch.float32)"]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        if not file.mentions("reduc", "MixedPrecision", "communication_data", "_in_fp32", "fp32_all", "grad_comm"):
            return
        for name, value in _settings(file):
            if _DTYPE_SETTING.fullmatch(name):
                halved = _is(_HALF, value, file) or _follows_the_parameters(value, file)
            else:
                halved = spelling(value, file) == "False"
            if halved and not _is_chosen(value, file):
                yield self.finding(
                    file.locate(file.parent(value) or value),
                    f"Gradients are summed across ranks in 16 bits. {_ADVICE}",
                    suspected=True,
                    evidence=[file.evidence(value, f"`{name}` is {quoted(value, file)}")],
                    group="reduce",
                )
        yield from self._unset(file)

    def _unset(self, file: PythonFile) -> Iterator[Finding]:
        policies = [call for call in file.find(cst.Call) if last_name(call.func) in _POLICIES]
        full = [
            one for call in policies if (one := keyword_argument(call, "reduce_dtype")) and _is(_FULL, one.value, file)
        ]
        for call in policies:
            if keyword_argument(call, "reduce_dtype") or any(not arg.keyword for arg in call.args):
                continue
            parameters = keyword_argument(call, "param_dtype")
            if sibling := next((other for other in full if exclusive(call, other, file)), None):
                proof = file.evidence(sibling, "the other branch reduces in float32")
            elif parameters and _is(_HALF, parameters.value, file):
                proof = file.evidence(parameters, f"the parameters are {quoted(parameters.value, file)}")
            else:
                continue
            if not _is_chosen(call, file) and not (parameters and _is(_FULL, parameters.value, file)):
                yield self.finding(
                    file.locate(call.func, through=call),
                    f"With `reduce_dtype` unset, 16-bit parameters have their gradients summed in 16 bits. {_ADVICE}",
                    suspected=True,
                    evidence=[proof],
                    group="unset",
                )


def _settings(file: PythonFile) -> Iterator[tuple[str, cst.BaseExpression]]:
    """Each value that is given to one of the settings, with the setting's name."""
    named: list[tuple[str, cst.BaseExpression | None]] = [
        *((last_name(arg.keyword), arg.value) for arg in file.find(cst.Arg)),
        *((string_value(item.key) or "", item.value) for item in file.find(cst.DictElement)),
        *((last_name(assign.targets[0].target), assign.value) for assign in file.find(cst.Assign)),
        *((last_name(field.target), field.value) for field in file.find(cst.AnnAssign)),
        *((param.name.value, param.default) for param in file.find(cst.Param)),
    ]
    for name, value in named:
        if value and (name in _FLOAT32_SWITCHES or _DTYPE_SETTING.fullmatch(name)) and last_name(value) != name:
            yield name, value


def _is(dtype: re.Pattern[str], value: cst.BaseExpression, file: PythonFile) -> bool:
    return all(dtype.fullmatch(spelling(one, file)) for one in values_of(value, file) or [value])


def _follows_the_parameters(value: cst.BaseExpression, file: PythonFile) -> bool:
    """Whether a policy reduces in the dtype that it computes in, which is there to be set to 16 bits."""
    policy = file.enclosing(value, cst.Call)
    parameters = keyword_argument(policy, "param_dtype") if policy else None
    same = parameters is not None and spelling(parameters.value, file) == spelling(value, file) != "None"
    return same and not _is(_FULL, value, file)


def _is_chosen(node: cst.CSTNode, file: PythonFile) -> bool:
    nearby = file.source.lines[max(file.line(node) - 2, 0) : file.end_line(node)]
    options = (spelling(condition.test, file) for condition in conditions(node, file))
    return any(map(_FOR_SPEED.search, nearby)) or any(re.search("reduc|pure_[bf]", test) for test in options)
