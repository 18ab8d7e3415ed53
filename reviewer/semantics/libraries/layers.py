"""What torch's layers and tensors often have in common."""

SIZES_OF_A_LAYER = (
    {"in_channels", "out_channels"},
    {"in_features", "out_features"},
    {"input_size", "output_size"},
    {"in_dim", "out_dim"},
    {"input_dim", "output_dim"},
)
"""Pairs of keywords that are given one value to make a square layer."""

SAME_FOR_MOST_TENSORS = frozenset({"device", "dtype"})
"""Attributes that code takes from whichever tensor is at hand."""
