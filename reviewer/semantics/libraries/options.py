"""Libraries' options that must be the same wherever a program passes them."""

HOLD_THROUGHOUT = frozenset(
    {
        *("seed", "generator", "rng", "rng_generator", "dtype", "torch_dtype", "ignore_index", "timeout", "dry_run"),
        *("trust_remote_code", "revision", "cache_dir", "local_files_only", "hf_token"),
    }
)

PROCESS_GROUP = ("group", "process_group", "pg")
"""What torch calls a process group."""

TAKE_A_GROUP = frozenset(
    f"torch.distributed.{name}"
    for name in (
        *("all_gather", "all_gather_into_tensor", "all_gather_object", "all_reduce", "all_to_all", "all_to_all_single"),
        *("barrier", "broadcast", "broadcast_object_list", "gather", "gather_object", "get_world_size", "reduce"),
        *("reduce_scatter", "reduce_scatter_tensor", "scatter"),
    )
)
"""Without `group`, these use the whole world."""
