"""The commands about which a change can alter what we say."""

from collections.abc import Iterator
from functools import cache, cached_property

from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.linked.renames import all_renames
from reviewer.repo.roles import is_record_of_the_past, is_test
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import Override, overrides_in
from reviewer.semantics.dependants import Reach
from reviewer.semantics.imports.importers import importers_of_edits
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.words import Words
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Change, Tree

_CONFIGS = (".toml", *YAML_SUFFIXES)
_DECLARING = (".py", *_CONFIGS)


def affected_commands(tree: Tree) -> list[Command]:
    """All in an audit. In a review: the edited ones, and those whose program, config or option may have changed.

    Use `tree.shared(affected_commands)`.
    """
    commands = tree.shared(Commands)
    paths = [path for path in commands.paths if tree.reports_on(path) and not is_record_of_the_past(path)]
    if tree.change is None or not any(path.endswith(_DECLARING) for path in tree.focus or ()):
        return commands.in_files(filter(tree.in_focus, paths))
    edits = tree.change.head.shared(_Edits)
    found = commands.in_files(path for path in paths if tree.in_focus(path) or edits.may_reach_into(path))
    return [one for one in found if tree.in_focus(one.path) or edits.reach(one, tree)]


class _Edits:
    """A program that imports no edited code is affected only through what is known of a name in all the code."""

    def __init__(self, head: Tree) -> None:
        assert head.change
        self._change: Change = head.change
        self._code = [path for path in head.focus or () if path.endswith(".py")]
        self._has_configs = any(path.endswith(_CONFIGS) for path in head.focus or ())
        self._has_yaml = any(path.endswith(YAML_SUFFIXES) for path in head.focus or ())
        self._words, self._in_configs = head.edited_words(*_DECLARING), head.edited_words(*_CONFIGS)
        self._runs = cache(self._runs_an_edited_config)

    def may_reach_into(self, path: str) -> bool:
        """This spares parsing most Python files, few of which show a command."""
        return self._has_configs or not path.endswith(".py") or path in self._python_files

    def reach(self, command: Command, tree: Tree) -> bool:
        """Whether the verdict on a command that was not edited may have changed."""
        overrides = list(overrides_in(command.arguments))
        if any(_is_among(one, self._in_configs) or not self._names.isdisjoint(one.keys) for one in overrides):
            return True
        if (program := tree.shared(Commands).program_of(command)) is None or not program.endswith(".py"):
            return False
        if tree.in_focus(program) or (self._has_yaml and self._runs(command)):
            return True
        if program not in self._change.head.shared(importers_of_edits):
            return False
        is_named = any(_is_among(one, self._words) or not self._words.isdisjoint(one.keys) for one in overrides)
        return is_named or program in self._change.head.shared(Reach).files

    def _runs_an_edited_config(self, command: Command) -> bool:
        base, head = self._change.base, self._change.head
        launches = (side.shared(Launches).configured(command) for side in (base, head))
        return any(head.in_focus(path) for launch in launches if launch and launch.run for path in launch.run.files)

    @cached_property
    def _names(self) -> set[str]:
        """Those that the change takes away, or gives another role where few files have them."""
        base, head = (side.shared(CodeNames) for side in (self._change.base, self._change.head))
        names = {name for name, *_ in set(self._roles(base)) ^ set(self._roles(head))}
        rare = {name for name in names if not (base.is_common(name) and head.is_common(name))}
        return rare | self._change.head.shared(all_renames).keys()

    def _roles(self, names: CodeNames) -> Iterator[tuple[str, str, str]]:
        for path in self._code:
            roles = {} if is_test(path) else names.in_file(path).roles
            yield from ((name, role, path) for role, some in roles.items() for name in some)

    @cached_property
    def _python_files(self) -> set[str]:
        """Those with the words for one of the names, or for a program that imports edited code."""
        head = self._change.head
        words, programs = head.shared(Words), head.shared(importers_of_edits)
        spellings = [*self._names, *head.shared(Commands).names_for(programs)]
        parts = ([part for part in one.replace("-", "_").split("_") if part.isalnum()] for one in spellings)
        return set(words.files_with_any(spellings)).union(*map(words.files_with_all, filter(None, parts)))


def _is_among(override: Override, words: frozenset[str]) -> bool:
    if any(key in words or words.issuperset(key.split("_")) for key in override.keys[-1:]):
        return True
    return bool(override.value and override.value.text in words and not override.value.text.isdecimal())
