"""Pre-merge checks."""

import re
from typing import Annotated, Literal

from msgspec import Meta, field

from reviewer.settings.table import Table

CheckLevel = Literal["off", "warning", "error"]


class CustomCheck(Table, frozen=True):
    """`[checks.custom.NAME]`: a check in plain words, which the model judges."""

    instructions: Annotated[str, Meta(description="What must hold for the change to pass.", min_length=1)]
    level: Annotated[CheckLevel, Meta(description="What a failure counts as.")] = "warning"


class Checks(Table, frozen=True):
    """`[checks]`: conditions on a pull request as a whole."""

    title: Annotated[CheckLevel, Meta(description="The title says what the change does.")] = "off"
    title_pattern: Annotated[str, Meta(description="A regular expression that the title must start with.")] = ""
    description: Annotated[CheckLevel, Meta(description="The description says more than its template.")] = "off"
    sign_off: Annotated[CheckLevel, Meta(description="Each commit has its author's Signed-off-by line.")] = "off"
    tests: Annotated[CheckLevel, Meta(description="A change to Python code comes with a change to a test.")] = "off"
    docstrings: Annotated[CheckLevel, Meta(description="New public functions and classes have docstrings.")] = "off"
    min_docstring_percent: Annotated[int, Meta(description="The share of them that must have one.", ge=0, le=100)] = 80
    size: Annotated[CheckLevel, Meta(description="The change is small enough to review.")] = "off"
    max_lines: Annotated[int, Meta(description="The most changed lines that the size check allows.", ge=1)] = 1000
    one_thing: Annotated[CheckLevel, Meta(description="The change is not several unrelated ones.")] = "off"
    custom: Annotated[dict[str, CustomCheck], Meta(description="Checks in plain words, by name.")] = field(
        default_factory=dict
    )

    def __post_init__(self) -> None:
        try:
            re.compile(self.title_pattern)
        except (re.error, OverflowError) as error:
            raise ValueError(f"title-pattern is not a regular expression: {error}") from None
        if taken := self.custom.keys() & self.levels().keys():
            raise ValueError(f"a built-in check is already named {min(taken)}, so give the custom one another name")

    def levels(self) -> dict[str, CheckLevel]:
        """The level of each built-in check, by its name."""
        return {
            "title": self.title,
            "description": self.description,
            "sign-off": self.sign_off,
            "tests": self.tests,
            "docstrings": self.docstrings,
            "size": self.size,
            "one-thing": self.one_thing,
        }
