"""All that ty is told about third-party code.

It says nothing about a class whose base it cannot see, and most classes in ML code stand on a few of torch's.
Every name that is not spelled out here is unknown to it.
"""

from reviewer.semantics.libraries.members import TORCH_MODULE

_OPEN_MODULE = """
from typing import Any, Callable, Generic, Self, TypeVar, overload
def __getattr__(name: str) -> Any: ...
T = TypeVar("T", covariant=True)
"""

_GRAD_MODES = """
class _GradMode(Any):
    def __call__[F](self, function: F, /) -> F: ...
""" + "".join(
    f"@overload\ndef {name}(mode: bool = ...) -> _GradMode: ...\n@overload\ndef {name}(function: Any, /) -> Any: ...\n"
    for name in ("no_grad", "inference_mode")
)

_NN = """
class Module:
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...
""" + "".join(f"    {name}: Any\n" for name in sorted(TORCH_MODULE))

_DATA = """
class Dataset(Generic[T]):
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...
    __getitem__: Any
    __add__: Any
class IterableDataset(Dataset[T]):
    __iter__: Any
"""

# An actor's handle has the methods of its class.
_RAY = """
class ActorClass(Generic[T]):
    def options(self, *args: Any, **kwargs: Any) -> Self: ...
    def remote(self, *args: Any, **kwargs: Any) -> T: ...
    def __getattr__(self, name: str) -> Any: ...
class _Decorator:
    @overload
    def __call__[C](self, target: type[C], /) -> ActorClass[C]: ...
    @overload
    def __call__(self, target: Any, /) -> Any: ...
@overload
def remote[C](target: type[C], /) -> ActorClass[C]: ...
@overload
def remote(target: Any, /) -> Any: ...
@overload
def remote(**options: Any) -> _Decorator: ...
"""

STUBS = {
    "torch/__init__.pyi": f"{_OPEN_MODULE}from . import nn as nn, utils as utils\nclass Tensor(Any): ...\n"
    + _GRAD_MODES,
    "torch/nn/__init__.pyi": _OPEN_MODULE + _NN,
    "torch/utils/__init__.pyi": f"{_OPEN_MODULE}from . import data as data\n",
    "torch/utils/data/__init__.pyi": _OPEN_MODULE + _DATA,
    "ray/__init__.pyi": _OPEN_MODULE + _RAY,
}
KNOWN_CLASSES = ("Module", "Dataset", "IterableDataset", "Tensor", "ActorClass")
