"""Pre-merge checks."""

from reviewer.settings.table import Table


class Checks(Table, frozen=True):
    """`[checks]`."""
