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
    ignore: Annotated[
        tuple[Annotated[str, Meta(pattern=r"^D\d{0,3}$")], ...],
        Meta(description="pydocstyle codes to leave out, or their beginnings, such as D1 for missing docstrings."),
    ] = ()
