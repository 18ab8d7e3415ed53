"""The loaders that fit settings to a schema, and the calls that read, copy or change settings."""

from typing import Literal, NamedTuple

Place = tuple[int | None, str]
"""An argument's position and keyword."""


class Loader(NamedTuple):
    """How a loader treats what it is given.

    `checks` names its conversions: see `schemas/judging.py`. With "nothing" a value arrives as it was written.
    `unknown_keys` is "declared" where the class decides. One that `nests` builds inner classes from inner sections.

    `flags` says how fields are named on the command line: "declared" by the parser, "flat" as `--field`, "dotted" as
    `--section.field`, "overrides" as `section.field=`, or not at all. `spellings` are the marks that may join a flag's
    words, and `config_flag` takes a file.
    """

    name: str
    checks: Literal["nothing", "pydantic", "omegaconf", "text", "types"]
    unknown_keys: Literal["refused", "dropped", "kept", "declared"] = "refused"
    nests: bool = True
    flags: Literal["", "declared", "flat", "dotted", "overrides"] = ""
    spellings: str = "_"
    config_flag: str = ""


CALL = Loader("a call", "nothing", "declared", nests=False)
"""`Model(**data)`. A pydantic model checks its values however it is called."""
ANNOTATION = Loader("an annotation", "nothing", "kept")
UNSEEN = Loader("a loader that was not followed", "nothing", "declared")
PYDANTIC = Loader("pydantic", "pydantic", "declared")
OMEGACONF = Loader("OmegaConf", "omegaconf")
HYDRA = Loader("Hydra", "omegaconf", flags="overrides")
ARGPARSE = Loader("argparse", "text", flags="declared")
CLICK = Loader("click", "text", flags="declared")
TYPER = Loader("typer", "text", flags="declared")
HF = Loader("HfArgumentParser", "text", nests=False, flags="flat", spellings="_-")
JSONARGPARSE = Loader("jsonargparse", "types", flags="dotted", config_flag="--config")
LIGHTNING = JSONARGPARSE._replace(name="LightningCLI")
TYRO = Loader("tyro", "types", flags="dotted", spellings="_-")
DRACCUS = Loader("draccus", "types", flags="dotted", config_flag="--config_path")
SIMPLE_PARSING = Loader("simple_parsing", "types", flags="flat", spellings="_-", config_flag="--config_path")
FIRE = Loader("fire", "nothing", nests=False, flags="flat", spellings="_-")
SETTINGS = Loader("pydantic-settings", "pydantic", "declared", flags="dotted", spellings="_-")
# Hooks can convert any value, and an option decides what becomes of unknown keys.
CONVERTER = Loader("dacite, cattrs or msgspec", "nothing", "dropped")

LOADERS = {
    one.name: one
    for one in (
        *(CALL, ANNOTATION, UNSEEN, PYDANTIC, OMEGACONF, HYDRA, ARGPARSE, CLICK, TYPER, HF, JSONARGPARSE),
        *(LIGHTNING, TYRO, DRACCUS, SIMPLE_PARSING, FIRE, SETTINGS, CONVERTER),
    )
}


class Fitting(NamedTuple):
    """A call that fits `data` to a `schema`. With no data it reads the command line."""

    loader: Loader
    schema: Place
    data: Place | None = None


FITTINGS = {
    "dacite.from_dict": Fitting(CONVERTER, (0, "data_class"), (1, "data")),
    **dict.fromkeys(("cattrs.structure", "cattr.structure"), Fitting(CONVERTER, (1, "cl"), (0, "obj"))),
    "msgspec.convert": Fitting(CONVERTER, (1, "type"), (0, "obj")),
    **dict.fromkeys(("draccus.decode", "pyrallis.decode"), Fitting(DRACCUS, (0, "cls"), (1, "raw_value"))),
    **dict.fromkeys(("draccus.parse", "pyrallis.parse"), Fitting(DRACCUS, (0, "config_class"))),
    **dict.fromkeys(("jsonargparse.CLI", "jsonargparse.auto_cli"), Fitting(JSONARGPARSE, (0, "components"))),
    **dict.fromkeys(
        ("lightning.pytorch.cli.LightningCLI", "pytorch_lightning.cli.LightningCLI"),
        Fitting(LIGHTNING, (0, "model_class")),
    ),
    "tyro.cli": Fitting(TYRO, (0, "f")),
    "simple_parsing.parse": Fitting(SIMPLE_PARSING, (0, "config_class")),
    "fire.Fire": Fitting(FIRE, (0, "component")),
    "typer.run": Fitting(TYPER, (0, "function")),
    "pydantic_settings.CliApp.run": Fitting(SETTINGS, (0, "model_cls")),
}
LIGHTNING_SECTIONS: dict[str, Place] = {"model": (0, "model_class"), "data": (1, "datamodule_class")}

VALIDATING_METHODS = frozenset({"model_validate", "parse_obj"})
"""Class methods of a pydantic model that take a mapping."""

ENTRY_DECORATORS = {
    **dict.fromkeys(("hydra.main", "nemo.core.config.hydra_runner"), HYDRA),
    **dict.fromkeys(("draccus.wrap", "pyrallis.wrap"), DRACCUS),
    **dict.fromkeys(("click.command", "click.group", "rich_click.command", "rich_click.group"), CLICK),
    **dict.fromkeys(("typer.Typer().command", "typer.Typer().callback"), TYPER),
}
"""These make a function the start of a program."""

PARSERS = {
    "argparse.ArgumentParser": ARGPARSE,
    **dict.fromkeys(("transformers.HfArgumentParser", "transformers.hf_argparser.HfArgumentParser"), HF),
    "trl.TrlParser": HF,
    "jsonargparse.ArgumentParser": JSONARGPARSE,
}
PARSER_PARTS = frozenset({"add_argument_group", "add_mutually_exclusive_group", "add_subparsers"})
"""Methods whose result declares options of the same parser."""
PARSER_LOOKS = frozenset({"error", "exit", "print_help", "print_usage", "format_help", "get_default", "register"})
LEAVES_THE_UNKNOWN = frozenset({"parse_known_args", "parse_known_intermixed_args"})

PLAIN_YAML = "PyYAML"
"""It follows YAML 1.1, in which `3e-4` is a string."""
READERS = {
    **dict.fromkeys(("yaml.safe_load", "yaml.load", "yaml.full_load", "yaml.unsafe_load"), PLAIN_YAML),
    **dict.fromkeys(("ruamel.yaml.YAML().load", "ruamel.yaml.safe_load"), "ruamel.yaml"),
    **dict.fromkeys(("omegaconf.OmegaConf.load", "hydra.compose"), OMEGACONF.name),
    **{f"{module}.{name}": "TOML" for module in ("tomllib", "tomli", "toml", "tomlkit") for name in ("load", "loads")},
    **dict.fromkeys(("json.load", "json.loads"), "JSON"),
}
"""These read a document from their first argument."""
CHANGE_YAML = frozenset({"add_implicit_resolver", "add_constructor"})

LOADING_WORDS = frozenset(
    {
        *("ArgumentParser", "HfArgumentParser", "TrlParser", "yaml", "OmegaConf", "ConfigStore", "tomllib", "tomli"),
        *("toml", "tomlkit", "dacite", "draccus", "pyrallis", "jsonargparse", "LightningCLI", "tyro", "hydra"),
        *("simple_parsing", "fire", "typer", "click", "CliApp", "hydra_runner"),
    }
)
"""A file that calls a loader holds one of these."""

MAKE_PATHS = frozenset(
    {"open", "str", "pathlib.Path", "os.path.join", "os.path.abspath", "os.path.expanduser", "os.path.realpath"}
)
_OMEGACONF = "omegaconf.OmegaConf"
COPIES = frozenset(
    {
        *("dict", "vars", "copy.copy", "copy.deepcopy", "dataclasses.asdict", "omegaconf.DictConfig"),
        *(f"{_OMEGACONF}.{name}" for name in ("create", "to_container", "to_object")),
        *("easydict.EasyDict", "box.Box", "munch.Munch", "munch.munchify", "ml_collections.ConfigDict"),
    }
)
"""With one positional argument, these give the same keys."""
NAMESPACES = frozenset({"argparse.Namespace", "types.SimpleNamespace"})
COPYING_METHODS = frozenset({"copy", "to_dict", "as_dict", "model_dump", "dict"})
MERGES = frozenset({f"{_OMEGACONF}.merge", f"{_OMEGACONF}.unsafe_merge"})
OVERRIDES = frozenset({f"{_OMEGACONF}.from_cli", f"{_OMEGACONF}.from_dotlist"})
STRUCTURED = f"{_OMEGACONF}.structured"
MAKES_OBJECTS = "to_object"
"""Only this call makes OmegaConf run a structured config's constructor."""
STORE = "hydra.core.config_store.ConfigStore.instance().store"
LOOKUPS = frozenset({"getattr", f"{_OMEGACONF}.select"})
SETTERS = frozenset({"setattr", f"{_OMEGACONF}.update"})
MERGING_METHODS = frozenset({"update", "merge_with", "merge_from_file", "merge_from_list", "merge_with_dotlist"})
NUMBERS = frozenset({"float", "int", "eval", "ast.literal_eval", "decimal.Decimal"})
ONLY_LOOK = frozenset(
    {
        *("print", "pprint", "len", "isinstance", "repr", "bool", "format", "info", "debug", "warning"),
        *("to_yaml", "open_dict", "set_struct", "resolve", "dump", "dumps", "safe_dump"),
    }
)
"""By their last name: calls that neither use a setting nor add one."""
RECORD_A_RUN = frozenset({"wandb.init", "wandb.config.update", "swanlab.init", "mlflow.log_params"})
"""These keep a copy of the settings, and use none."""
KEEP_A_LOOP_ALIVE = frozenset({"range", "enumerate", "sorted", "list", "tuple"})
"""Given one argument, these are empty exactly when it is false."""

TARGET_KEYS = ("_target_", "_component_", "class_path")
"""A config's keys that name the function or class to which their section is given."""

SUBCOMMANDS = frozenset({"command", "group"})
"""Decorators that a click group offers."""
WRAPPED = {"draccus": DRACCUS, "hydra": HYDRA, "omegaconf": OMEGACONF}
"""The loader that a first-party decorator stands for, by a library that its file imports."""
PARSER_METHODS = frozenset({"add_argument", "parse_args", *PARSER_PARTS, *LEAVES_THE_UNKNOWN})
MAPPINGS = frozenset({"dict", "addict.Dict", "collections.UserDict", "easydict.EasyDict", "box.Box", "munch.Munch"})
LAST_NAMES = frozenset(
    name.rpartition(".")[2] for name in (*FITTINGS, *PARSERS, *READERS, *MAKE_PATHS, *OVERRIDES, STRUCTURED, STORE)
)
"""The calls that matter even when they are given no settings."""
NAMES_CODE = frozenset({"target", "fn", "func", "function", "cls", "class", "fqn", "factory"})
"""The last words of the keys under which frameworks take a dotted name, as in `collate_fn`."""


def may_be_a_target(key: str, value: str) -> bool:
    """Whether a config's entry is taken to name code, though its key is no loader's."""
    return key.rpartition("_")[2] in NAMES_CODE and value.count(".") > 1
