"""The model and the commands that it may run."""

from reviewer.settings.table import Table


class Model(Table, frozen=True):
    """`[model]`."""


class Hook(Table, frozen=True):
    """`[hooks.NAME]`."""
