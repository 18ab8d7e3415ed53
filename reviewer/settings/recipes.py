"""Self-contained recipes, and which configs their entry points run with."""

from reviewer.settings.table import Table


class Recipes(Table, frozen=True):
    """`[recipes]`."""

    units: tuple[str, ...] = ()
