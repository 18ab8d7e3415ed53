"""Self-contained recipes, and which configs their entry points run with."""

from typing import Annotated

from msgspec import Meta, field

from reviewer.settings.table import Table


class Recipes(Table, frozen=True):
    """`[recipes]`."""

    units: Annotated[
        tuple[str, ...], Meta(description="The folders that must stand on their own, as .gitignore patterns.")
    ] = ()
    required_files: Annotated[
        tuple[str, ...], Meta(description="What each unit must hold, as .gitignore patterns from its own folder.")
    ] = ()
    readme_mentions: Annotated[
        tuple[str, ...], Meta(description="Files that a unit's README must mention if the unit has them.")
    ] = ()
    entry_points: Annotated[
        dict[str, tuple[str, ...]],
        Meta(description="For a script's path, the configs that it runs with, as .gitignore patterns."),
    ] = field(default_factory=dict)
