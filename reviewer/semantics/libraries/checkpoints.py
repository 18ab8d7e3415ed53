"""How torch reads and writes checkpoints."""

TORCH_LOADS = ("torch.load", "torch.serialization.load")
TORCH_SAVES = ("torch.save", "torch.serialization.save")

RESTRICTED_SINCE = (2, 6)
"""From this release, `weights_only` is true by default."""

_ARRAY_MAKERS = ("ndarray", "array", "asarray", "zeros", "ones", "arange", "concatenate", "stack")
_PATH = "pathlib.Path()"

REFUSED = {
    "Namespace": ("argparse.Namespace()", "argparse.ArgumentParser().parse_args()"),
    "SimpleNamespace": ("types.SimpleNamespace()",),
    "DictConfig": ("omegaconf.DictConfig()", "omegaconf.OmegaConf.load()", "hydra.compose()"),
    "ListConfig": ("omegaconf.ListConfig()",),
    "PosixPath": (_PATH, f"{_PATH}.resolve()", f"{_PATH}.parent"),
    "datetime": ("datetime.datetime()", "datetime.datetime.now()"),
    "defaultdict": ("collections.defaultdict()",),
    "deque": ("collections.deque()",),
    "ndarray": (*(f"numpy.{name}()" for name in _ARRAY_MAKERS), "numpy.random.get_state()", "torch.Tensor().numpy()"),
    "Module": tuple(f"torch.nn.{name}()" for name in ("Module", "Linear", "Sequential")),
    "Optimizer": tuple(f"torch.optim.{name}()" for name in ("Optimizer", "SGD", "Adam", "AdamW")),
}
"""The classes that a restricted load does not allow, each with the routes that give one or something that holds one."""

PLAIN_AT_RUN_TIME = (".TypedDict", ".Protocol")
"""An annotation with such a base does not tell an object's class."""
