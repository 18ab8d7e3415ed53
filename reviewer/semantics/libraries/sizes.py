"""What libraries call the functions that measure, cut and pad data. All go by their last name."""

MEASURE = frozenset({"len", "size", "numel", "nelement", "shape"})
KEEP_THE_NUMBER = frozenset({"int", "min", "max", "item", "tolist", "long", "to", "cpu"})
TAKE_A_REMAINDER = frozenset({"divmod", "remainder", "fmod"})

EVEN_OUT = frozenset({"pad", "ceil", "cdiv", "ceil_div", "pad_to_multiple_of", "drop_last", "ensure_divisibility"})
"""Functions and options that pad, round up, or say what happens to the rest."""

NEED_AN_EXACT_SIZE = frozenset({"view", "reshape", "unflatten", "init_device_mesh", "DeviceMesh", "rearrange"})
TAKE_BOUNDS = frozenset({"range", "arange", "slice", "narrow", "islice"})
