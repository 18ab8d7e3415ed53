"""The config values that a change sets, alters or removes."""

from msgspec import Struct


class ChangedValue(Struct, frozen=True):
    """`key` is dotted. A side on which the key is absent is None."""

    path: str
    key: str
    before: str | None
    after: str | None
