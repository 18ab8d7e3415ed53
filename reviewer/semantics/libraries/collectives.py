"""The calls that every rank of a group has to make together."""

_GROUP_AT = {
    **dict.fromkeys(("barrier", "monitored_barrier"), 0),
    **dict.fromkeys(("all_reduce", "all_reduce_coalesced", "broadcast", "broadcast_object_list", "all_to_all"), 2),
    **dict.fromkeys(("all_gather", "all_gather_into_tensor", "all_gather_object", "all_gather_coalesced"), 2),
    **dict.fromkeys(("reduce", "reduce_scatter", "reduce_scatter_tensor", "gather", "gather_object"), 3),
    **dict.fromkeys(("scatter", "scatter_object_list"), 3),
    "all_to_all_single": 4,
}
_BACKENDS = (
    *("torch.distributed", "torch.distributed.distributed_c10d", "torch.distributed.nn"),
    *("torch.distributed.nn.functional", "torch.distributed._functional_collectives", "deepspeed.comm"),
)
_CHECKPOINTS = {
    "": ("save", "async_save", "load"),
    ".state_dict_saver": ("save", "async_save"),
    ".state_dict_loader": ("load",),
    ".state_dict": [f"{verb}_{part}state_dict" for verb in ("get", "set") for part in ("", "model_", "optimizer_")],
}
_HOROVOD = ("allreduce", "allreduce_", "grouped_allreduce", "allgather", "allgather_object", "alltoall", "barrier")
_HOROVOD_BROADCASTS = ("", "_", "_object", "_parameters", "_optimizer_state")

SHARDING_WRAPPERS = frozenset(
    f"torch.distributed.fsdp{module}.FullyShardedDataParallel" for module in ("", ".fully_sharded_data_parallel")
)
"""Their `state_dict` gathers the weights from all ranks, unless one of `STAY_SHARDED` is chosen."""

STAY_SHARDED = frozenset({"LOCAL_STATE_DICT", "SHARDED_STATE_DICT"})
GATHER_THE_WEIGHTS = frozenset({"state_dict", "save_pretrained", "clip_grad_norm_"})
"""Methods of a sharded model. `save_pretrained` gathers nothing if it is given a `state_dict`."""

SYNCHRONISE_GRADIENTS = frozenset({"DistributedDataParallel", "FullyShardedDataParallel", "fully_shard"})
"""After one of these has been given a model, `backward` waits for all ranks."""

FUNCTIONS: dict[str, int | None] = {
    **{f"{backend}.{name}": position for backend in _BACKENDS for name, position in _GROUP_AT.items()},
    **dict.fromkeys(
        (
            *(f"torch.distributed.{name}" for name in ("new_group", "new_subgroups", "init_device_mesh")),
            *("torch.distributed.device_mesh.init_device_mesh", "deepspeed.zero.GatheredParameters"),
            *(f"torch.distributed.{module}.distribute_tensor" for module in ("tensor", "_tensor")),
            *(f"torch.distributed.checkpoint{at}.{name}" for at, names in _CHECKPOINTS.items() for name in names),
            *(f"{one}.{kind}optim_state_dict" for one in SHARDING_WRAPPERS for kind in ("", "full_")),
            *(f"horovod.{framework}.{name}" for framework in ("torch", "tensorflow") for name in _HOROVOD),
            *(f"horovod.torch.broadcast{kind}" for kind in _HOROVOD_BROADCASTS),
            *(f"accelerate.utils.{name}" for name in ("gather", "gather_object", "broadcast", "reduce")),
            "accelerate.utils.broadcast_object_list",
            *(f"torch_xla.core.xla_model.{name}" for name in ("rendezvous", "all_reduce", "mesh_reduce", "save")),
        )
    ),
}
"""By route, with the position of the process group among the arguments."""

GROUP_KEYWORDS = ("group", "process_group", "process_set", "device_mesh", "mesh")
WORLD = "WORLD"
ALONE = ("no_dist", "use_local_synchronization", "rank_zero_only")
"""With one of these set, a call waits for no other rank."""

METHODS = frozenset(
    {
        *("barrier", "Barrier", "wait_for_everyone", "gather_for_metrics", "pad_across_processes", "bcast"),
        *("main_process_first", "local_main_process_first", "rank_zero_first", "full_tensor", "summon_full_params"),
        *("consolidate_state_dict", "all_gather", "allgather", "all_reduce", "allreduce"),
    }
)
"""These mean one thing whatever they are called on, unless that comes from one of `WITHIN_A_MACHINE`."""

WITHIN_A_MACHINE = ("threading.", "multiprocessing.", "asyncio.", "torch.multiprocessing.")

DRIVER_METHODS = {
    "accelerator": ("gather", "reduce", "broadcast", "backward"),
    "fabric": ("broadcast", "save", "load", "backward"),
    "strategy": ("gather", "reduce", "broadcast"),
    "trainer": ("save_checkpoint",),
    "engine": ("save_checkpoint", "save_16bit_model", "backward"),
}
DRIVER_METHODS_IF_SHARDED = {"accelerator": ("save_state", "get_state_dict", "save_model"), "trainer": ("save_model",)}
DRIVERS = {
    **dict.fromkeys(("accelerate.Accelerator()", "accelerate.accelerator.Accelerator()"), "accelerator"),
    **dict.fromkeys(("lightning.Fabric()", "lightning.fabric.Fabric()", "lightning_fabric.Fabric()"), "fabric"),
    **{f"{at}.Trainer()": "trainer" for at in ("lightning", "lightning.pytorch", "pytorch_lightning", "transformers")},
    **dict.fromkeys(("deepspeed.initialize()[]", "deepspeed.DeepSpeedEngine()"), "engine"),
}
"""The objects that run a job. One of unknown class goes by the name that its library's manual gives it."""

LOGGING_METHODS = frozenset({"log", "log_dict"})
"""Lightning's, which reduce across ranks with `sync_dist=True`."""

UNDONE_BY_A_SWAP = frozenset({"all_to_all", "all_to_all_single", "all_to_all_single_autograd"})
"""With what is sent and what is received changed over, a second call sends everything back."""
