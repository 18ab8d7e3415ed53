"""How the bot behaves on a pull request."""

from reviewer.settings.table import Table


class GitHub(Table, frozen=True):
    """`[github]`."""
