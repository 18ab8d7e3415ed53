"""Names that libraries' objects have as methods, so that a call by that name alone says nothing of its callee."""

from reviewer.semantics.libraries.members import TORCH_MODULE

WIDESPREAD = frozenset(
    {
        *(name for kind in (str, bytes, int, float, list, dict, set) for name in dir(kind)),
        # torch
        *TORCH_MODULE,
        *("add_param_group", "get_last_lr", "get_lr", "set_epoch", "reset_parameters", "clip_grad_norm_"),
        *("manual_seed", "get_state", "set_state", "all_gather", "all_reduce", "get_rank", "get_group", "no_sync"),
        *("add_scalar", "add_text", "add_image", "from_numpy", "index_select", "masked_fill", "repeat_interleave"),
        # Hugging Face, DeepSpeed and Lightning
        *("from_pretrained", "save_pretrained", "from_config", "push_to_hub", "apply_chat_template", "batch_decode"),
        *("convert_tokens_to_ids", "convert_ids_to_tokens", "add_special_tokens", "add_tokens", "get_vocab"),
        *("token_to_id", "id_to_token", "resize_token_embeddings", "get_input_embeddings", "get_output_embeddings"),
        *("gradient_checkpointing_enable", "save_model", "save_state", "load_state", "compute_loss", "log_metrics"),
        *("save_checkpoint", "load_checkpoint", "training_step", "unwrap_model", "get_state_dict", "log_dict"),
        *("train_test_split", "save_to_disk", "load_from_disk", "remove_columns", "add_column"),
        # Conversions, and the standard library
        *(f"{way}_{form}" for way in ("to", "from") for form in ("dict", "json", "list", "file", "string", "pandas")),
        *("add_argument", "parse_args", "read_text", "write_text", "model_dump", "set_result", "get_nowait"),
    }
)
