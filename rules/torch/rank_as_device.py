import re
from collections.abc import Iterator

import libcst as cst

from reviewer import Finding, PythonFile, PythonRule, Severity, dotted_name, string_value
from reviewer.semantics.flow.names import last_name, quoted, spelling

from .ranks import Rank, mentions_ranks, rank_of

_TAKES_AN_INDEX = re.compile(
    r"to|cuda|[dD]evice|set_device(_index)?|Stream|current_stream|mem_get_info|get_device_\w+"
    r"|(max_)?memory_(allocated|reserved|stats)|reset_peak_memory_stats"
)
_KEYWORDS = ("device", "device_id", "device_ids", "output_device", "device_map", "map_location", "gpu_id")
_DEVICE_PREFIX = re.compile(r"(cuda|xpu|npu):(%[ds]|\{\w*\})?$")
_ONE_NODE = re.compile(r"\bspawn\(|MASTER_ADDR\W+=\W+(localhost|127\.0\.0\.1)|--standalone|single.node", re.IGNORECASE)
_LOCAL_TWINS = {"global_rank": "local_rank", "process_index": "local_process_index", "rank": "local_rank"}


class RankAsDevice(PythonRule):
    """A global rank is used as a GPU index.

    That works on one node and fails on every other, where the ranks start above the number of GPUs. Use the
    local rank. The rank is followed through variables and attributes from `get_rank()`, `RANK` and
    `SLURM_PROCID`, Lightning's `global_rank`, Accelerate's `process_index`, Horovod and MPI. The index may go
    to `set_device`, `torch.device`, `"cuda:..."`, `.to`, `.cuda`, `device_ids` and the like.

    It is only suspected in a file that starts its own processes on one machine. Left alone: a rank taken
    modulo the device count, the `rank` that `spawn` passes, and tests.
    """

    id = "rank-as-device"
    severity = Severity.WARNING
    checks_tests = False
    question = "Can this code run on more than one node?"

    flags = [
        """
        import torch

        rank = torch.distributed.get_rank()
        torch.cuda.set_device(rank)
        """
    ]
    allows = [
        """
        import torch

        rank = torch.distributed.get_rank()
        torch.cuda.set_device(rank % torch.cuda.device_count())
        """
    ]

    def check(self, file: PythonFile) -> Iterator[Finding]:
        if not file.shared(mentions_ranks):
            return
        for index in dict.fromkeys(_device_indices(file)):
            if rank := _global_rank(index, file):
                local = _local_rank(index, file)
                yield self.finding(
                    file.locate(index),
                    "This GPU index is out of range on every node but the first. "
                    f"{quoted(index, file)} counts across all nodes; use the local rank.",
                    suspected=bool(_ONE_NODE.search(file.text)),
                    evidence=[file.evidence(rank.origin, f"{quoted(rank.origin, file)} is the global rank")],
                    fix=self.fix("Use the local rank", file.replace(index, local)) if local else None,
                    group="rank",
                )


def _device_indices(file: PythonFile) -> Iterator[cst.BaseExpression]:
    for call in file.find(cst.Call):
        if call.args:
            yield from _passed_as_device(call, file)
    for text in file.find(cst.FormattedString):
        for before, part in zip(text.parts, text.parts[1:], strict=False):
            if isinstance(part, cst.FormattedStringExpression) and _DEVICE_PREFIX.search(getattr(before, "value", "")):
                yield part.expression
    for operation in file.find(cst.BinaryOperation):
        if _DEVICE_PREFIX.match(string_value(operation.left) or ""):
            yield operation.right
    for assign in file.find(cst.Assign):
        if last_name(assign.targets[0].target) == "CUDA_VISIBLE_DEVICES":
            yield assign.value


def _passed_as_device(call: cst.Call, file: PythonFile) -> Iterator[cst.BaseExpression]:
    method, positional = last_name(call.func), [arg.value for arg in call.args if not arg.keyword]
    if method == "format":
        takes_index = bool(_DEVICE_PREFIX.match(string_value(getattr(call.func, "value", None)) or ""))
    else:
        takes_index = bool(_TAKES_AN_INDEX.fullmatch(method))
    if takes_index:
        yield from positional[:2]
    for arg in call.args:
        if arg.keyword and (arg.keyword.value in _KEYWORDS or (takes_index and arg.keyword.value == "index")):
            is_collection = isinstance(arg.value, cst.List | cst.Tuple | cst.Dict)
            yield from [one.value for one in arg.value.elements] if is_collection else [arg.value]  # type: ignore[attr-defined]


def _global_rank(index: cst.BaseExpression, file: PythonFile) -> Rank | None:
    rank = rank_of(index, file)
    if rank is None or any(isinstance(one.node, cst.AugAssign) for one in file.scopes.lookup(last_name(index), index)):
        return None
    # A plain `rank` is the global one where a `local_rank` stands beside it.
    return rank if rank.scope == "global" or (rank.scope == "unknown" and _twin(index, file)) else None


def _twin(index: cst.BaseExpression, file: PythonFile) -> str | None:
    """The local rank that the code has at hand."""
    if isinstance(index, cst.Attribute):
        twin = f"{spelling(index.value, file)}.{_LOCAL_TWINS.get(index.attr.value, '?')}"
        return twin if twin in file.text or index.attr.value == "process_index" else None
    bindings = file.scopes.lookup("local_rank", index)
    is_set = bool(bindings) and file.order(bindings[0].node) < file.order(index)
    return "local_rank" if is_set and isinstance(index, cst.Name) and index.value != "local_rank" else None


def _local_rank(index: cst.BaseExpression, file: PythonFile) -> str | None:
    if isinstance(index, cst.Call) and (file.name_of(index.func) or "").startswith("horovod."):
        return f"{(dotted_name(index.func) or '').removesuffix('rank')}local_rank()"
    return _twin(index, file)
