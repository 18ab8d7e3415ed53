"""Files that are meant to be copies of each other."""

from reviewer.settings.table import Table


class Copies(Table, frozen=True):
    """`[copies]`."""
