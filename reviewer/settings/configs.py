"""How configs inherit from each other."""

from reviewer.settings.table import Table


class Configs(Table, frozen=True):
    """`[configs]`."""
