"""A command, with all that it is known to start and load."""

from typing import NamedTuple

from reviewer.configs.runs import Run
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import Override
from reviewer.semantics.schemas.schema import Load, Schema
from reviewer.syntax.shell.words import Word


class Launch(NamedTuple):
    """A command that starts `program`, a Python file of the tree.

    `loads` parse its command line, and any one of them may be the one that runs. `config` is the file that it is
    given or, for a Hydra program, takes by default; `named_by` is the word that names it. A YAML config has a `run`,
    which includes the `choices` of options for Hydra's groups, and `overrides` are the other settings.

    `classes` are those over which its overrides are laid. Where no loader is followed, the `matched` schemas are those
    whose sections its overrides name, or else those of the sections themselves.
    If nothing is known against which to check it, `reason` says why.
    """

    command: Command
    program: str
    loads: tuple[Load, ...] = ()
    config: str = ""
    named_by: Word | None = None
    run: Run | None = None
    overrides: tuple[Override, ...] = ()
    choices: tuple[Override, ...] = ()
    is_hydra: bool = False
    reason: str = ""
    classes: tuple[Load, ...] = ()
    matched: tuple[Schema, ...] = ()

    @property
    def is_linked(self) -> bool:
        """Whether its arguments are checked against a schema or a config."""
        return not self.reason

    @property
    def is_partial(self) -> bool:
        """Whether it may pass words that are not known."""
        return any(word.spreads for word in self.command.arguments)
