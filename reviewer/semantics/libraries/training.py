"""PyTorch's loaders, optimisers and losses, by route."""

SAMPLERS = frozenset(f"torch.utils.data{module}.DistributedSampler()" for module in ("", ".distributed"))
"""They shuffle unless told otherwise, and give the same order until `set_epoch` is called."""

LOADERS = frozenset(
    {
        *(f"torch.utils.data{module}.DataLoader()" for module in ("", ".dataloader")),
        "torchdata.stateful_dataloader.StatefulDataLoader()",
    }
)

OPTIMISERS = "torch.optim."
SCHEDULERS = "torch.optim.lr_scheduler."
OPTIMISER_NAMES = frozenset({"optimizer", "optimiser", "optim"})
"""What an optimiser of unknown class goes by."""

GIVEN_AN_OPTIMISER = frozenset({"step", "unscale_"})
"""A gradient scaler's methods, which leave the gradients in place."""

_LOSSES = {
    "softmax": ("cross_entropy", "CrossEntropyLoss()"),
    "sigmoid": ("binary_cross_entropy_with_logits", "BCEWithLogitsLoss()"),
}
TAKE_LOGITS = {
    route: activation
    for activation, (function, module) in _LOSSES.items()
    for route in (f"torch.nn.functional.{function}", f"torch.nn.{module}")
}
"""The activation that each loss applies itself."""

ACTIVATION_MODULES = {"torch.nn.Softmax()()": "softmax", "torch.nn.Sigmoid()()": "sigmoid"}

KEEP_THE_VALUES = frozenset({"view", "reshape", "flatten", "squeeze", "transpose", "permute", "contiguous", "float"})
"""A tensor's methods that change only its layout or dtype."""
