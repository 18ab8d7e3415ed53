"""Files that are meant to be copies of each other."""

from typing import Annotated

from msgspec import Meta, field

from reviewer.settings.table import Table


class Copies(Table, frozen=True):
    """`[copies]`: a source is a file or a folder, and paths start at the repository's root."""

    map: Annotated[
        str,
        Meta(description="FILE:NAME of a Python dict from each source to its copies. The file is read, never run."),
    ] = ""
    sources: Annotated[dict[str, tuple[str, ...]], Meta(description="The copies of each source.")] = field(
        default_factory=dict
    )
