"""Where a process learns its place in a job. Names are without leading underscores, in lower case."""

from typing import Literal

Scope = Literal["global", "local", "group", "unknown"]
"""What a rank counts within: the job, one node, a process group, or something that the code does not tell."""

RANK_VARIABLES: dict[str, Scope] = {
    **dict.fromkeys(
        ("RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "WORLD_RANK", "GLOBAL_RANK"), "global"
    ),
    **dict.fromkeys(("LOCAL_RANK", "SLURM_LOCALID", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"), "local"),
    **dict.fromkeys(("NODE_RANK", "GROUP_RANK", "SLURM_NODEID"), "group"),
}
SIZE_VARIABLES = frozenset({"WORLD_SIZE", "LOCAL_WORLD_SIZE", "SLURM_NTASKS", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})
READ_THE_ENVIRONMENT = frozenset({"os.environ[]", "os.environ.get()", "os.getenv()"})
"""Their first argument is a variable that a launcher sets."""

CONVERSIONS = frozenset({"int()", "str()", "bool()"})

_AXES = ("dp", "tp", "pp", "cp", "ep", "sp", "node", "group", "data_parallel", "model_parallel", "context_parallel")
_PARALLEL = (*_AXES, "tensor_model_parallel", "pipeline_model_parallel", "expert_model_parallel", "sequence_parallel")

RANK_ROUTES: dict[str, Scope] = {
    **{f"horovod.{framework}.rank()": "global" for framework in ("torch", "tensorflow", "keras")},
    "mpi4py.MPI.COMM_WORLD.rank": "global",
}
RANK_NAMES: dict[str, Scope] = {
    **dict.fromkeys(("global_rank", "world_rank", "process_index", "global_ordinal", "get_rank"), "global"),
    **dict.fromkeys(("local_rank", "local_process_index", "local_ordinal"), "local"),
    **{f"{axis}_rank": "group" for axis in _PARALLEL},
    "rank": "unknown",
}
"""Attributes, parameters and accessors that all frameworks spell alike. An accessor may start with `get_`.

A bare `rank` is also what LoRA and tensors have. An accessor that is given a group counts within it.
"""

SIZE_NAMES = frozenset(
    {
        *("world_size", "local_world_size", "num_processes", "num_replicas", "process_count"),
        *(f"{axis}_{size}" for axis in _PARALLEL if axis != "group" for size in ("size", "world_size")),
    }
)
"""The same for the number of ranks."""

LOCAL_TWINS = {"global_rank": "local_rank", "process_index": "local_process_index", "rank": "local_rank"}
"""The attribute that holds the local rank, on an object that has this one."""

LEADER_FLAGS: dict[str, Scope] = {
    **dict.fromkeys(("is_main_process", "is_global_zero", "is_world_process_zero", "is_chief"), "global"),
    **dict.fromkeys(("is_master", "master_process", "is_master_ordinal", "is_primary", "is_main"), "global"),
    **dict.fromkeys(("is_rank_zero", "is_rank_0", "is_rank0", "is_global_rank_zero"), "global"),
    **dict.fromkeys(("is_local_main_process", "is_local_process_zero", "is_local_master"), "local"),
}
"""True on rank 0 alone."""

LEADER_DECORATORS = frozenset(
    {"rank_zero_only", "rank0_only", "master_only", "main_process_only", "on_main_process", "on_local_main_process"}
)
LEADER_HOOKS = frozenset({"prepare_data"})
"""Methods that Lightning calls on one rank of each node."""

SAY_IF_DISTRIBUTED = frozenset(
    {"is_initialized", "is_available", "distributed", "is_distributed", "use_distributed", "ddp", "use_ddp"}
)
"""True on every rank of a job of several."""

FRAMEWORKS = (
    *("torch.distributed", "torch.nn.parallel", "lightning", "pytorch_lightning", "lightning_fabric", "accelerate"),
    *("deepspeed", "megatron", "horovod", "mpi4py", "transformers.Trainer", "transformers.Seq2SeqTrainer"),
)
"""Code that uses one of these is started once for each rank."""

SPAWNERS = frozenset({"torch.multiprocessing.spawn", "torch.multiprocessing.start_processes", "mp.spawn"})
LOOPBACK = frozenset({"localhost", "127.0.0.1"})
"""As `MASTER_ADDR`, these keep a job to one machine."""
