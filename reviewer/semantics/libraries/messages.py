"""Calls that only tell someone something."""

WRITE_A_MESSAGE = frozenset(
    {
        *("print", "pprint", "warn", "debug", "info", "warning", "error", "exception", "critical"),
        *("warning_once", "info_once", "rank_zero_info", "rank_zero_warn", "print_rank_0", "log_dist"),
    }
)
"""The last part of the name: of builtins, logging, warnings, transformers, Lightning, Megatron and DeepSpeed."""

WARN_OF_REMOVAL = ("DeprecationWarning", "PendingDeprecationWarning", "FutureWarning")
