"""The members that well-known bases give a class, and the calls that add more."""

import builtins
import collections
import collections.abc


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


TORCH_MODULE = _names("""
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
""")

ADDED_BY_WRAPPERS = _names("""
    module no_sync _orig_mod unshard reshard set_all_reduce_hook set_gradient_divide_factor set_is_last_backward
    set_modules_to_backward_prefetch set_modules_to_forward_prefetch set_post_optim_event
    set_reduce_scatter_divide_factor
    set_requires_all_reduce set_requires_gradient_sync set_reshard_after_backward set_reshard_after_forward
    set_unshard_in_backward _get_fsdp_state clip_grad_norm_ _fsdp_wrapped_module _checkpoint_wrapped_module _hf_hook
""")
"""What a torch module has once DDP, FSDP, `torch.compile` or the like stands in for it."""

_PYDANTIC = _names("""
    model_computed_fields model_config model_construct model_copy model_dump model_dump_json model_extra model_fields
    model_fields_set model_json_schema model_parametrized_name model_post_init model_rebuild model_validate
    model_validate_json model_validate_strings
    Config construct copy dict from_orm json parse_file parse_obj parse_raw schema schema_json update_forward_refs
    validate _calculate_keys _copy_and_set_values _get_value _iter
""")
_ENUM = _names("""
    name value _name_ _value_ _missing_ _member_map_ _member_names_ _member_type_ _value2member_map_ _sort_order_
    _generate_next_value_ _add_alias_ _add_value_alias_
""")
_TORCH_LIST = TORCH_MODULE | _names("append extend insert pop _get_abs_string_index _get_item_by_idx")

_STANDARD = {
    **{name: one for name, one in vars(builtins).items() if isinstance(one, type) and one is not type},
    **{f"typing.{name}": one for name, one in vars(collections.abc).items() if isinstance(one, type)},
    **{
        f"collections.{name}": getattr(collections, name) for name in ("OrderedDict", "defaultdict", "deque", "Counter")
    },
    "typing.TypedDict": dict,
    "enum.StrEnum": str,
    "enum.IntEnum": int,
    "enum.IntFlag": int,
}

EMPTY_BASES = frozenset({"object", "abc.ABC", "typing.Generic", "typing.Protocol"})
"""Bases that bring no members, fields or parameters."""

MEMBERS_OF: dict[str, frozenset[str]] = {
    **{name: frozenset(dir(one)) for name, one in _STANDARD.items()},
    **dict.fromkeys((*EMPTY_BASES, "msgspec.Struct"), frozenset()),
    **dict.fromkeys(("enum.Enum", "enum.Flag"), _ENUM),
    **{name: _ENUM.union(dir(one)) for name, one in _STANDARD.items() if name.startswith("enum.")},
    "typing.NamedTuple": _names("_asdict _field_defaults _fields _make _replace count index"),
    **dict.fromkeys(("pydantic.BaseModel", "pydantic.main.BaseModel", "pydantic.v1.BaseModel"), _PYDANTIC),
    **dict.fromkeys(("torch.nn.Module", "torch.nn.modules.Module", "torch.nn.modules.module.Module"), TORCH_MODULE),
    "torch.nn.ModuleList": _TORCH_LIST,
    **{
        f"torch.utils.data.{name}": frozenset()
        for name in ("Dataset", "IterableDataset", "Sampler", "dataset.Dataset", "dataset.IterableDataset")
    },
}
"""All the members of a base, by its canonical name. Those with two underscores at each end need not be listed."""

OF_EVERY_CLASS = _names("mro register _abc_impl remote options bind")
"""What `type`, `ABCMeta` and `ray.remote` give a class. An actor's class is taken for the one that it wraps."""

OF_A_HANDLE = _names("_actor_id _ray_actor_id")
"""What the handle of a Ray actor has, beside the methods of its class."""

PLAIN_METACLASSES = frozenset({"type", "abc.ABCMeta", "enum.EnumMeta", "enum.EnumType"})

ADD_NO_MEMBERS = frozenset(
    {
        "functools.total_ordering",
        "typing.final",
        "typing.runtime_checkable",
        "typing.dataclass_transform",
        "enum.unique",
    }
)
"""Decorators of classes, beside those that make records or keep a function."""

SET_BY_NAME = frozenset({"register_buffer", "register_parameter", "register_module", "add_module", "__setattr__"})
"""Methods that give their object the attribute which their first argument names."""

SET_ON_THEIR_FIRST = frozenset({"setattr", "__setattr__", "object"})
"""The last names of functions that take an object and then a name: also `monkeypatch.setattr` and `patch.object`."""
