"""What well-known decorators do to the function that they are given."""

PROPERTIES = frozenset(
    {"property", "functools.cached_property", "abc.abstractproperty", "cached_property.cached_property"}
)
"""Reading the name runs the function."""

KEEP_THE_FUNCTION = frozenset(
    {
        *PROPERTIES,
        *("staticmethod", "classmethod", "abc.abstractmethod", "typing.override", "typing.final"),
        *("typing.no_type_check", "typing.deprecated", "warnings.deprecated", "functools.cache"),
        *("functools.lru_cache", "torch.no_grad", "torch.enable_grad", "torch.inference_mode", "torch.autocast"),
        *("torch.compile", "torch.compiler.disable", "torch.jit.script", "torch.jit.export", "torch.jit.ignore"),
    }
)
"""With or without arguments of their own, these leave a function's parameters and its result as they are."""
