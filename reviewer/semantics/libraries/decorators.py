"""What well-known decorators do to the function that they are given."""

PROPERTIES = frozenset(
    {"property", "functools.cached_property", "abc.abstractproperty", "cached_property.cached_property"}
)
"""Reading the name runs the function."""

KEEP_THE_FUNCTION = frozenset(
    {
        *PROPERTIES,
        *("staticmethod", "classmethod", "abc.abstractmethod", "abc.abstractclassmethod", "abc.abstractstaticmethod"),
        *("typing.override", "typing.final", "typing.no_type_check", "typing.deprecated", "warnings.deprecated"),
        *("functools.cache", "functools.lru_cache", "functools.wraps", "functools.total_ordering", "atexit.register"),
        *("torch.no_grad", "torch.enable_grad", "torch.set_grad_enabled", "torch.inference_mode", "torch.compile"),
        *("torch.autograd.no_grad", "torch.compiler.disable", "torch.compiler.allow_in_graph", "torch._dynamo.disable"),
        *("torch._dynamo.allow_in_graph", "torch.fx.wrap", "torch.autograd.function.once_differentiable"),
        *(f"torch.{owner}autocast" for owner in ("", "amp.", "cuda.amp.")),
        *(f"torch.{owner}amp.custom_{way}" for owner in ("", "cuda.") for way in ("fwd", "bwd")),
        *(f"torch.jit.{name}" for name in ("script", "script_if_tracing", "export", "ignore", "unused")),
        *("torch.profiler.record_function", "torch.autograd.profiler.record_function", "torch.cuda.nvtx.range"),
        *("torch.distributed.elastic.multiprocessing.errors.record", "nvtx.annotate"),
        *("ray.remote", "ray.method"),
        *("jax.jit", "jax.named_scope", "numba.jit", "numba.njit", "tenacity.retry", "backoff.on_exception"),
        *("beartype.beartype", "typeguard.typechecked", "jaxtyping.jaxtyped", "overrides.override"),
        *(
            f"transformers.{owner}{name}"
            for owner in ("utils.", "utils.doc.", "file_utils.")
            for name in (
                *("add_start_docstrings", "add_start_docstrings_to_model_forward", "add_end_docstrings"),
                *("add_code_sample_docstrings", "replace_return_docstrings", "auto_docstring"),
            )
        ),
    }
)
"""With or without arguments of their own, these leave a function's parameters and its result as they are."""

KEEP_THE_SIGNATURE = frozenset(
    {
        *KEEP_THE_FUNCTION,
        *("contextlib.contextmanager", "contextlib.asynccontextmanager", "async_lru.alru_cache"),
        *(
            f"{package}.utilities.{owner}rank_zero_only"
            for package in ("lightning.pytorch", "lightning.fabric", "pytorch_lightning")
            for owner in ("", "rank_zero.")
        ),
        "lightning_utilities.core.rank_zero.rank_zero_only",
    }
)
"""These leave its parameters as they are, though a call may give something else."""

SUPPLY_THE_FIRST = frozenset(
    {
        *("pyrallis.wrap", "draccus.wrap", "click.pass_context", "click.pass_obj"),
        *(f"accelerate.{owner}find_executable_batch_size" for owner in ("", "utils.", "utils.memory.")),
    }
)
"""These put an argument of their own before the caller's."""

TAKE_THE_FIRST_IF_GIVEN = frozenset({"draccus.wrap"})
"""Of those, these supply nothing to a caller that passes such an argument itself."""

SUPPLY_KEYWORDS = frozenset({"gin.configurable"})
"""These may fill any parameter that the caller leaves out."""

TAKE_NO_KEYWORDS = ("torch.", "triton.", "nvtx.", "pytest.", "numba.", "warp.", "dataclasses.", "typing.")
"""Packages whose decorators, whatever else they do, accept no keyword that the function does not."""

DEPRECATING = frozenset({"warnings.deprecated", "typing_extensions.deprecated"})
