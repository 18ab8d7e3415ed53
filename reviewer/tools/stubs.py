"""All that ty is told about third-party code.

It says nothing about a class whose base it cannot see, and most classes in ML code stand on a few of torch's.
Every name that is not spelled out here is unknown to it.
"""

_OPEN_MODULE = """
from typing import Any, Callable, Generic, Self, TypeVar, overload
def __getattr__(name: str) -> Any: ...
T = TypeVar("T", covariant=True)
"""

MODULE_MEMBERS = """
    T_destination add_module apply bfloat16 buffers call_super_init children compile cpu cuda double dump_patches eval
    extra_repr float forward get_buffer get_extra_state get_parameter get_submodule half ipu load_state_dict modules
    mtia named_buffers named_children named_modules named_parameters parameters register_backward_hook register_buffer
    register_forward_hook register_forward_pre_hook register_full_backward_hook register_full_backward_pre_hook
    register_load_state_dict_post_hook register_load_state_dict_pre_hook register_module register_parameter
    register_state_dict_post_hook register_state_dict_pre_hook requires_grad_ set_extra_state set_submodule
    share_memory state_dict to to_empty train training type xpu zero_grad
    _apply _backward_hooks _backward_pre_hooks _buffers _call_impl _compiled_call_impl _forward_hooks
    _forward_hooks_always_called _forward_hooks_with_kwargs _forward_pre_hooks _forward_pre_hooks_with_kwargs _get_name
    _get_backward_hooks _get_backward_pre_hooks _is_full_backward_hook _load_from_state_dict
    _load_state_dict_post_hooks _load_state_dict_pre_hooks _modules _named_members _non_persistent_buffers_set
    _parameters _register_load_state_dict_pre_hook _register_state_dict_hook _replicate_for_data_parallel
    _save_to_state_dict _slow_forward _state_dict_hooks _state_dict_pre_hooks _version _wrapped_call_impl
    __call__ __setstate__
"""

_NN = """
class Module:
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...
""" + "".join(f"    {name}: Any\n" for name in MODULE_MEMBERS.split())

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
    "torch/__init__.pyi": f"{_OPEN_MODULE}from . import nn as nn, utils as utils\nclass Tensor(Any): ...\n",
    "torch/nn/__init__.pyi": _OPEN_MODULE + _NN,
    "torch/utils/__init__.pyi": f"{_OPEN_MODULE}from . import data as data\n",
    "torch/utils/data/__init__.pyi": _OPEN_MODULE + _DATA,
    "ray/__init__.pyi": _OPEN_MODULE + _RAY,
}
KNOWN_CLASSES = ("torch.nn.Module", "torch.utils.data.Dataset", "torch.utils.data.IterableDataset")
