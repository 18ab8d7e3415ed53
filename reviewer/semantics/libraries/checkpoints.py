"""How torch reads and writes checkpoints."""

TORCH_LOADS = ("torch.load", "torch.serialization.load")
TORCH_SAVES = ("torch.save", "torch.serialization.save")

RESTRICTED_SINCE = (2, 6)
"""From this release, `weights_only` is true by default."""
