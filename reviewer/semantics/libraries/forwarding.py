"""Libraries' functions that call what they are given, with arguments that they are given too."""

from typing import NamedTuple


class Forwarder(NamedTuple):
    """`takes` are its own positional parameters, and `callee` is the one that holds what it calls.

    With `args`, the arguments are packed in that parameter and in `kwargs`. Otherwise they are all that is left over,
    less the keywords that it `keeps`. It puts `supplied` arguments of its own first.
    """

    takes: tuple[str, ...] = ("",)
    callee: str = ""
    args: str = ""
    kwargs: str = ""
    keeps: tuple[str, ...] = ()
    supplied: int = 0


PARTIAL = "functools.partial"
"""It only stores its arguments, and more may follow."""

_MULTIPROCESSING = [
    f"{owner}multiprocessing{context}" for owner in ("", "torch.") for context in ("", ".get_context()")
]
_EXECUTORS = [
    f"concurrent.futures.{name}()"
    for name in (
        *("Executor", "ThreadPoolExecutor", "thread.ThreadPoolExecutor"),
        *("ProcessPoolExecutor", "process.ProcessPoolExecutor"),
    )
]
_POOLS = [f"{owner}.{name}()" for owner in _MULTIPROCESSING for name in ("Pool", "pool.Pool", "pool.ThreadPool")]
_LOOPS = [f"asyncio.{name}()" for name in ("get_event_loop", "get_running_loop", "new_event_loop", "AbstractEventLoop")]
_CHECKPOINT = Forwarder(
    keeps=("use_reentrant", "context_fn", "determinism_check", "debug", "preserve_rng_state", "early_stop")
)

FORWARDERS: dict[str, Forwarder] = {
    **dict.fromkeys((PARTIAL, "asyncio.to_thread", "atexit.register"), Forwarder()),
    **dict.fromkeys((f"{one}.submit" for one in _EXECUTORS), Forwarder()),
    **dict.fromkeys((f"{one}.run_in_executor" for one in _LOOPS), Forwarder(("executor", "func"), "func")),
    **dict.fromkeys(
        ("threading.Thread", *(f"{one}.Process" for one in _MULTIPROCESSING)),
        Forwarder(("group", "target", "name", "args", "kwargs"), "target", "args", "kwargs"),
    ),
    "threading.Timer": Forwarder(("interval", "function", "args", "kwargs"), "function", "args", "kwargs"),
    **dict.fromkeys(
        (f"{one}.{name}" for one in _POOLS for name in ("apply", "apply_async")),
        Forwarder(("func", "args", "kwds"), "func", "args", "kwds"),
    ),
    **dict.fromkeys(
        ("torch.multiprocessing.spawn", "torch.multiprocessing.start_processes"),
        Forwarder(("fn", "args"), "fn", "args", supplied=1),
    ),
    "torch.utils.checkpoint.checkpoint": _CHECKPOINT,
    "deepspeed.checkpointing.checkpoint": Forwarder(),
}
"""By route. An executor or pool is the same inside `with`."""

STAND_INS = frozenset(
    {
        *("torch.compile()", "torch.compile()()", "torch.no_grad()()", "torch.inference_mode()()", "jax.jit()"),
        *("torch.nn.parallel.DistributedDataParallel()", "torch.nn.DataParallel()"),
        *("torch.distributed.fsdp.FullyShardedDataParallel()", "functools.cache()", "functools.lru_cache()()"),
    }
)
"""Results that are called just as the first argument that made them is."""

AUTOGRAD_FUNCTIONS = frozenset({"torch.autograd.Function", "torch.autograd.function.Function"})
"""Bases whose `apply` runs `forward`."""

MAPPERS = frozenset({"map", "imap", "imap_unordered", "map_async", "starmap", "run_in_executor", "run_sync"})
"""The last names of functions and methods that call what they are given, and can pass it no keyword."""
