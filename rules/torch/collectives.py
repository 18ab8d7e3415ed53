"""The calls that every rank has to make together, and the calls in a file that may lead to one."""

import re
from functools import cache, partial
from typing import NamedTuple

import libcst as cst
from msgspec import Struct

from reviewer import Fact, Location, PythonFile, dotted_name, keyword_argument
from reviewer.semantics.flow.branches import Condition, conditions, leaves
from reviewer.semantics.flow.names import last_name, quoted, spelling

from ..calls.references import CALL, Reference
from ..calls.sites import callees, may_be_ours
from .ranks import Scope, asks_if_distributed, guards_in, mentions_ranks, rank_guards

_LIBRARY = re.compile(
    r"(torch\.distributed(\.distributed_c10d|\.nn(\.functional)?|\._functional_collectives)?|deepspeed\.comm)\."
    r"(all_(gather|reduce|to_all)\w*|(monitored_)?barrier|broadcast\w*|(gather|scatter)(_object\w*)?"
    r"|reduce(_scatter\w*)?|new_(sub)?groups?|init_device_mesh)"
    r"|torch\.distributed\.checkpoint\.(\w+\.)?((async_)?save|load|[gs]et_(model_|optimizer_)?state_dict)"
    r"|torch\.distributed\.(device_mesh\.init_device_mesh|\w+\.distribute_tensor)"
    r"|horovod\.\w+\.(all(reduce|gather|toall)|broadcast|barrier|grouped_allreduce)\w*"
    r"|accelerate\.utils\.(gather|gather_object|broadcast\w*|reduce)"
    r"|deepspeed\.zero\.GatheredParameters|torch_xla\.core\.xla_model\.(rendezvous|all_reduce|mesh_reduce|save)"
)
# Methods that mean one thing whatever they are called on.
_METHODS = re.compile(
    r"[bB]arrier|wait_for_everyone|gather_for_metrics|pad_across_processes|(local_)?main_process_first|rank_zero_first"
    r"|full_tensor|summon_full_params|consolidate_state_dict|all_?(gather|reduce)|bcast"
)
_FRAMEWORK_METHODS = re.compile(
    r"(accelerator|fabric|strategy)\.(gather|reduce|broadcast)|fabric\.(save|load)"
    r"|(trainer|engine)\.save_checkpoint|engine\.save_16bit_model"
)
_WHEN_SHARDED = re.compile(r"accelerator\.(save_state|get_state_dict|save_model)|trainer\.save_model|[._]state_dict$")
_ANCHORS = {cst.IfExp, cst.BooleanOperation, cst.Lambda, cst.SimpleStatementLine}
_GROUP_LABEL = re.compile(r"group$|(^|_)pg$|mesh|process_set")


class Guard(NamedTuple):
    """The nearest rank test around a call; see `RankGuard`. It is `parting` when the function ends in the same arm."""

    location: Location
    code: str
    side: str
    scope: Scope
    sure: bool
    parting: bool


class Step(Struct, frozen=True, array_like=True):
    """A collective, or with a `callee` a call that may lead to one.

    It is `conditional` when a distributed job may not make it, and `grouped` when it names a process group.
    """

    line: int
    callee: Reference | None
    collective: str = ""
    conditional: bool = False
    grouped: bool = False
    guard: Guard | None = None

    @property
    def if_sharded(self) -> bool:
        """Whether the collective communicates only when the model is sharded."""
        return bool(_WHEN_SHARDED.search(self.collective))


def steps_in(file: PythonFile) -> dict[str, list[Step]]:
    """Extract the steps of each function, by its dotted name."""
    found: dict[str, list[Step]] = {}
    has_ranks = file.shared(mentions_ranks)
    is_routine = cache(partial(_is_routine, file=file, has_ranks=has_ranks))
    known: dict[int, tuple[str, bool, Guard | None]] = {}
    for call, target in file.shared(callees).items():
        collective = _collective(call, target.dotted if target else "", file)
        callee = target if target and not collective and may_be_ours(target) else None
        if not collective and not callee:
            continue
        # Calls in one statement share their surroundings, unless an expression in it branches.
        anchor = next((outer for outer in file.ancestors(call) if type(outer) in _ANCHORS), None)
        key = id(anchor if type(anchor) is cst.SimpleStatementLine else call)
        if key not in known:
            always = all(map(is_routine, conditions(call, file)))
            known[key] = (file.symbol(call), always, _guard(call, file) if has_ranks else None)
        function, always, guard = known[key]
        entered = callee and type(file.parent(call)) is cst.WithItem
        hooks = [callee.then(CALL).then(hook) for hook in ("__enter__", "__exit__")] if callee and entered else []
        found.setdefault(function, []).extend(
            Step(file.line(call), one, collective, not always, _names_a_group(call, file), guard)
            for one in (callee, *hooks)
        )
    return found


def _collective(call: cst.Call, name: str, file: PythonFile) -> str:
    """The call's name as it is written, if it is a collective. `name` is its resolved one."""
    method, written = last_name(call.func), dotted_name(call.func)
    if method in ("log", "log_dict"):
        synchronises = _is_true(call, "sync_dist") and not _is_true(call, "rank_zero_only")
        return f"{written}(sync_dist=True)" if synchronises else ""
    if written and written.endswith("model.state_dict"):
        return written if "FSDP(" in file.text or "fully_shard(" in file.text else ""
    if _LIBRARY.fullmatch(name):
        return "" if _is_true(call, "no_dist") or _is_true(call, "use_local_synchronization") else written or method
    if name.startswith(("threading.", "multiprocessing.", "asyncio.", "torch.multiprocessing.")):
        return ""
    of_framework = written and (
        _FRAMEWORK_METHODS.search(written) or _WHEN_SHARDED.match(written.removeprefix("self."))
    )
    return written or method if of_framework or _METHODS.fullmatch(method) else ""


def _is_true(call: cst.Call, keyword: str) -> bool:
    argument = keyword_argument(call, keyword)
    return argument is not None and dotted_name(argument.value) == "True"


def _names_a_group(call: cst.Call, file: PythonFile) -> bool:
    """Whether a call passes a group other than the world, or than a parameter that is the world by default."""
    for argument in call.args:
        label = (
            argument.keyword.value if argument.keyword else last_name(getattr(argument.value, "func", argument.value))
        )
        if _GROUP_LABEL.search(label) and not re.search("None|WORLD", spelling(argument, file)):
            bindings = file.scopes.lookup(dotted_name(argument.value) or "", call)
            return not any(isinstance(one.node, cst.Param) and one.node.default for one in bindings)
    return False


def _is_routine(condition: Condition, file: PythonFile, has_ranks: bool) -> bool:
    return asks_if_distributed(condition.test, file) or (has_ranks and bool(guards_in(condition, file)))


def _guard(call: cst.Call, file: PythonFile) -> Guard | None:
    if not (guards := rank_guards(call, file)):
        return None
    nearest = guards[0]
    side = " and ".join(sorted({guard.side for guard in guards}))
    arm = file.enclosing(call, cst.IndentedBlock)
    parting = arm is not None and not file.contains(arm, nearest.node) and leaves(arm, file)
    return Guard(file.locate(nearest.node), quoted(nearest.node, file), side, nearest.scope, nearest.sure, parting)


STEPS: Fact[dict[str, list[Step]]] = Fact(steps_in, dict[str, list[Step]])
