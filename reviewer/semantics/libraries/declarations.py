"""How libraries declare an option's type, bounds, names and flags."""

from typing import Literal

Relation = Literal[">", ">=", "<", "<="]
Primitive = Literal["any", "bool", "int", "float", "str"]

SCALARS: dict[str, Primitive] = {
    "bool": "bool",
    "int": "int",
    "float": "float",
    "str": "str",
    "pathlib.Path": "str",
    "click.INT": "int",
    "click.FLOAT": "float",
    "click.STRING": "str",
    "click.IntRange": "int",
    "click.FloatRange": "float",
}
ENUMS = frozenset({"enum.Enum", "enum.StrEnum", "enum.IntEnum"})

BOUND_KEYWORDS: dict[str, Relation] = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}
BOUNDED: dict[str, tuple[Primitive, Relation]] = {
    "pydantic.PositiveInt": ("int", ">"),
    "pydantic.NonNegativeInt": ("int", ">="),
    "pydantic.PositiveFloat": ("float", ">"),
    "pydantic.NonNegativeFloat": ("float", ">="),
}
"""Each is bounded by zero."""

ALIAS_KEYWORDS = ("alias", "validation_alias")
PYDANTIC_FIELDS = frozenset({"pydantic.Field", "pydantic.fields.Field", "pydantic.v1.Field"})
HARMLESS_EXTRAS = frozenset({*PYDANTIC_FIELDS, "pydantic.AfterValidator", "annotated_types.MinLen"})
"""Within `Annotated`, these convert nothing before it is checked."""
FIELD_VALIDATORS = frozenset({"field_validator", "validator"})
MODEL_VALIDATORS = frozenset({"model_validator", "root_validator"})
AFTER_INIT = {"dataclass": ("__post_init__",), "attrs": ("__attrs_post_init__",), "msgspec": ("__post_init__",)}
AFTER_INIT["pydantic"] = ("model_post_init",)
"""By the kind of record, the method that its constructor calls last."""
PYDANTIC_DATACLASS = "pydantic.dataclasses.dataclass"
SETTINGS_BASES = frozenset({"pydantic.BaseSettings", "pydantic_settings.BaseSettings"})
"""Unlike other models, these forbid unknown keys unless told otherwise."""

SWITCHES = frozenset({"store_true", "store_false", "store_const", "append_const", "count", "help", "version"})
"""argparse's actions that take no value."""
VALUED_ACTIONS = frozenset({"store", "append", "extend"})
NEGATABLE = "argparse.BooleanOptionalAction"
REMAINDER = "argparse.REMAINDER"
SUPPRESS = "argparse.SUPPRESS"
RETIRING = frozenset({"deprecated", "SUPPRESS"})
"""A keyword or a last name by which a declaration says that its option is only kept for old callers."""

CLICK_PARAMETERS = frozenset({"click.option", "click.argument", "rich_click.option", "rich_click.argument"})
CLICK_FLAGS = {"click.version_option": "--version", "click.confirmation_option": "--yes"}
CLICK_NEUTRAL = frozenset({"click.pass_context", "click.pass_obj"})
TYPER_PARAMETERS = frozenset({"typer.Option", "typer.Argument"})

TRUE_WORDS = frozenset({"1", "on", "t", "true", "y", "yes"})
FALSE_WORDS = frozenset({"0", "off", "f", "false", "n", "no"})
NULL_WORDS = frozenset({"none", "null", "~", ""})
