"""The base of every table of settings."""

from typing import Literal

from msgspec import Struct

Level = Literal["off", "note", "warning", "error"]


class Table(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True, kw_only=True):
    """Keys are written with hyphens, and an unknown one is an error."""
