"""Calls that give a new value and leave their inputs as they are."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


TENSOR_METHODS = _names("""
    contiguous unsqueeze squeeze reshape reshape_as view_as permute transpose swapaxes movedim flatten unflatten ravel
    expand_as repeat_interleave masked_fill masked_scatter masked_select index_select index_fill index_add index_copy
    scatter_add clamp clamp_min clamp_max nan_to_num softmax log_softmax sigmoid tril triu type_as astype tolist
""")
"""No well-known object but a tensor or an array has these."""

TEXT_METHODS = _names("""
    strip lstrip rstrip removeprefix removesuffix upper casefold capitalize zfill ljust rjust splitlines rsplit
""")
"""No well-known object but a string has these."""

OTHER_METHODS = _names("""
    with_suffix with_name with_stem expanduser _replace model_copy
    remove_columns rename_column rename_columns select_columns cast_column with_format train_test_split
    sort_values reset_index dropna fillna drop_duplicates
""")
"""Of paths, records, Hugging Face datasets and data frames."""

ALSO_OF_A_TENSOR = _names("""
    to cuda cpu float half double bfloat16 long int bool type detach clone view expand repeat narrow flip roll t
    pin_memory add sub mul div pow neg abs exp log sqrt clip round sum mean scatter gather numpy
""")
"""A tensor's leave it alone, but other objects have methods of these names that do not, as a module's `to`."""

MOVE_A_TENSOR = _names("to cuda")

ALSO_OF_TEXT = _names("replace lower title format split join")
ALSO_OF_A_DATASET = _names("filter select shuffle shard sort add_column skip take cast")

SHOW_A_TENSOR = TENSOR_METHODS | _names("shape ndim dim numel stride is_cuda grad_fn is_contiguous")
"""Whatever has one of these attributes is a tensor or an array."""

TENSOR_FUNCTIONS = frozenset(
    {
        *(f"{owner}.{name}" for owner in ("torch", "numpy") for name in (*TENSOR_METHODS, "stack", "where", "clip")),
        *("torch.cat", "torch.concat", "torch.flip", "torch.roll", "torch.sort", "torch.abs", "numpy.sort"),
        *("numpy.append", "numpy.concatenate", "numpy.delete", "numpy.insert", "numpy.pad", "numpy.expand_dims"),
        *(f"torch.nn.functional.{name}" for name in ("pad", "normalize", "softmax", "log_softmax", "dropout", "relu")),
        *("einops.rearrange", "einops.repeat"),
    }
)

FUNCTIONS = TENSOR_FUNCTIONS | {
    *("dataclasses.replace", "attrs.evolve", "re.sub", "textwrap.dedent", "omegaconf.OmegaConf.merge"),
    *(f"os.path.{name}" for name in ("join", "abspath", "expanduser", "expandvars", "normpath", "realpath")),
}
"""By route."""

MAKE_A_TENSOR = TENSOR_FUNCTIONS | {
    f"torch.{name}"
    for name in _names("""
        Tensor tensor as_tensor from_numpy arange linspace eye zeros ones empty full rand randn randint randperm
        zeros_like ones_like empty_like full_like rand_like randn_like LongTensor FloatTensor BoolTensor
        matmul einsum sum mean exp log argmax gather
    """)
}

DATASETS = frozenset(
    f"datasets.{name}"
    for name in ("Dataset", "IterableDataset", "load_dataset", "load_from_disk", "concatenate_datasets")
)

WRITE_IN_PLACE = frozenset({"out", "inplace", "copy"})
"""With one of these keywords a call may change an argument after all."""

HARMLESS_BUILTINS = _names("""
    len min max sum abs round range zip enumerate sorted reversed list tuple set dict str bool isinstance any all divmod
""")
HARMLESS_METHODS = _names("items keys values startswith endswith size dim numel sum mean exp sqrt split lower")
"""These are no reason to call a function that uses them."""
