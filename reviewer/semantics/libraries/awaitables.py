"""Libraries' coroutines, the calls that run one, and the calls that give a handle to wait on."""

_ASYNCIO_METHODS = {
    **dict.fromkeys(("Queue", "LifoQueue", "PriorityQueue"), ("put", "get", "join")),
    **dict.fromkeys(("Lock", "Semaphore", "BoundedSemaphore"), ("acquire",)),
    "Event": ("wait",),
    "Condition": ("acquire", "wait", "wait_for"),
    "StreamWriter": ("drain", "wait_closed"),
}

COROUTINES = frozenset(
    {
        *(f"asyncio.{name}" for name in ("sleep", "wait", "wait_for", "to_thread", "open_connection", "start_server")),
        *("asyncio.create_subprocess_exec", "asyncio.create_subprocess_shell", "anyio.sleep", "trio.sleep"),
        *(f"asyncio.{owner}().{name}" for owner, names in _ASYNCIO_METHODS.items() for name in names),
        *(f"httpx.AsyncClient().{name}" for name in ("get", "post", "put", "patch", "delete", "request", "aclose")),
        *(f"aiohttp.ClientSession().{name}" for name in ("get", "post", "put", "patch", "delete", "request", "close")),
        *(f"openai.AsyncOpenAI().{name}.create" for name in ("chat.completions", "completions", "responses")),
    }
)
"""By route. These do nothing until they are awaited, unlike a task, a future or the result of `gather`."""

TAKE_A_COROUTINE = frozenset(
    {
        *("run", "run_until_complete", "run_coroutine_threadsafe", "create_task", "ensure_future", "Task"),
        *("gather", "wait", "wait_for", "as_completed", "shield", "isawaitable", "iscoroutine"),
    }
)
"""The last names of the calls that run their argument, or ask whether it must be run."""

OF_A_COROUTINE = frozenset({"close", "send", "throw", "cr_await", "cr_code", "cr_frame", "cr_running", "cr_suspended"})
"""Its attributes, less those with two underscores at each end."""

STARTS_IN_THE_BACKGROUND = "async_op"
"""With this keyword set, a collective gives a handle, and its tensors are not ready before that is waited on."""

GIVE_HANDLES = frozenset(f"torch.distributed.{name}" for name in ("isend", "irecv", "batch_isend_irecv"))

WAIT_FOR_EARLIER_WORK = frozenset(
    {"wait", "synchronize", "barrier", "monitored_barrier", "wait_stream", "_end_coalescing"}
)
"""By their last names. A group's operations finish in order, so waiting for a later one will do."""

WAIT_AT_THEIR_END = frozenset({"_coalescing_manager"})
"""The last names of context managers that collect the handles which are made inside them."""
