"""The top level of the settings."""

from typing import Annotated, Literal

from msgspec import Meta, field

from reviewer.core.rule_ids import names
from reviewer.settings.checks import Checks
from reviewer.settings.configs import Configs
from reviewer.settings.copies import Copies
from reviewer.settings.docstrings import Docstrings
from reviewer.settings.github import GitHub
from reviewer.settings.model import Hook, Model
from reviewer.settings.recipes import Recipes
from reviewer.settings.table import Level, Table

Profile = Literal["chill", "assertive"]
FailOn = Literal["error", "warning", "never"]
Levels = Annotated[dict[str, Level], Meta(description="A level for each rule id, such as torch-load or ruff:E501.")]


class PathSettings(Table, frozen=True):
    """`[[paths]]`: settings for some files. Later entries win."""

    match: Annotated[tuple[str, ...], Meta(description="The files, as .gitignore patterns.", min_length=1)]
    rules: Levels = field(default_factory=dict)
    instructions: Annotated[str, Meta(description="What the model should know about these files.")] = ""


class Settings(Table, frozen=True):
    """`[tool.reviewer]` in pyproject.toml, or the top of reviewer.toml."""

    profile: Annotated[Profile, Meta(description="assertive also shows unconfirmed suspicions.")] = "chill"
    fail_on: Annotated[FailOn, Meta(description="The mildest new finding that fails the gate.")] = "error"
    allow_skipped: Annotated[
        bool, Meta(description="Pass the gate although something that it needs was not checked.")
    ] = False
    exclude: Annotated[tuple[str, ...], Meta(description="Files not to report on, as .gitignore patterns.")] = ()
    baseline: Annotated[str, Meta(description="The file of accepted findings.")] = ".reviewer-baseline.jsonl"
    custom_rules: Annotated[str, Meta(description="A folder of your own Python rules.")] = ""
    rules: Levels = field(default_factory=dict)
    paths: tuple[PathSettings, ...] = ()
    copies: Copies = field(default_factory=Copies)
    docstrings: Docstrings = field(default_factory=Docstrings)
    configs: Configs = field(default_factory=Configs)
    recipes: Recipes = field(default_factory=Recipes)
    model: Model = field(default_factory=Model)
    hooks: dict[str, Hook] = field(default_factory=dict)
    github: GitHub = field(default_factory=GitHub)
    checks: Checks = field(default_factory=Checks)

    def all_levels(self) -> list[tuple[str, Level]]:
        """Every level that is set for a rule, for all files or for some."""
        return [*self.rules.items(), *(level for entry in self.paths for level in entry.rules.items())]

    def asks_for(self, rule_id: str) -> bool:
        """Whether the team has given a rule a level, or lets warnings block, so that it wants all of the rule's."""
        named = (level != "off" and names(pattern, rule_id) for pattern, level in self.all_levels())
        return self.fail_on == "warning" or any(named)
