"""The docstring convention."""

from typing import Annotated, Literal

from msgspec import Meta

from reviewer.settings.table import Table

Convention = Literal["google", "numpy", "pep257"]


class Docstrings(Table, frozen=True):
    """`[docstrings]`."""

    convention: Annotated[
        Convention | None,
        Meta(description="Run pydocstyle with this convention. By default it runs only if the repository sets it up."),
    ] = None
