"""How configs inherit from each other, and which schemas they are for."""

from typing import Annotated

from msgspec import Meta, field

from reviewer.settings.table import Table


class Configs(Table, frozen=True):
    """`[configs]`."""

    parent_keys: Annotated[
        tuple[str, ...],
        Meta(description="Top-level keys whose value is the path of a parent config, or a list of them."),
    ] = ("defaults", "_base_", "extends")
    variant_keys: Annotated[
        tuple[str, ...], Meta(description="Top-level lists whose items are each laid over the top level as one run.")
    ] = ("products",)
    schemas: Annotated[
        dict[str, tuple[str, ...]],
        Meta(description="For `package.module.Name` or `file.py:Name`, the configs that it describes, as patterns."),
    ] = field(default_factory=dict)
