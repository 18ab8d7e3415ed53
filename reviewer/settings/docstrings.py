"""The docstring convention."""

from reviewer.settings.table import Table


class Docstrings(Table, frozen=True):
    """`[docstrings]`."""
