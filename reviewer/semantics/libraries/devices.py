"""Where libraries take the index of an accelerator, and the dtype in which they sum gradients."""

TAKE_AN_INDEX = frozenset(
    {
        *("to", "cuda", "device", "Device", "set_device", "set_device_index", "Stream", "current_stream"),
        *("mem_get_info", "get_device_name", "get_device_properties", "get_device_capability", "memory_stats"),
        *("memory_allocated", "memory_reserved", "max_memory_allocated", "max_memory_reserved"),
        "reset_peak_memory_stats",
    }
)
"""Functions and methods with an index as their first or second argument, or as `index`."""

DEVICE_KEYWORDS = frozenset(
    {"device", "device_id", "device_ids", "output_device", "device_map", "map_location", "gpu_id"}
)
DEVICE_PREFIXES = ("cuda:", "xpu:", "npu:")
VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES"

REDUCTION_DTYPES = frozenset(
    {
        *("reduce_dtype", "reduction_dtype", "grad_reduce_dtype", "fsdp_reduce_dtype", "mixed_precision_reduce"),
        *("communication_data_type", "grad_comm_dtype"),
    }
)
FLOAT32_SWITCHES = frozenset({"grad_reduce_in_fp32", "accumulate_allreduce_grads_in_fp32", "fp32_allreduce"})
PRECISION_POLICIES = frozenset({"MixedPrecision", "MixedPrecisionPolicy"})
"""FSDP's. Their `reduce_dtype` follows `param_dtype` unless it is set."""

BITS = {
    **dict.fromkeys(("float16", "bfloat16", "fp16", "bf16", "bfp16", "half"), 16),
    **dict.fromkeys(("float32", "float", "fp32"), 32),
}
"""By a dtype's last name, or the string that stands for it."""
