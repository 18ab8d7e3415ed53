"""The commands about which a change can alter what we say."""

from reviewer.configs.launches.catalogue import Launches
from reviewer.repo.roles import is_record_of_the_past
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import overrides_in
from reviewer.semantics.dependants import Reach
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree

_DECLARING = (".py", ".toml", *YAML_SUFFIXES)


def affected_commands(tree: Tree) -> list[Command]:
    """All in an audit. In a review: the edited ones, and those whose program, config or option may have changed.

    Use `tree.shared(affected_commands)`.
    """
    commands = tree.shared(Commands)
    paths = [path for path in commands.paths if tree.reports_on(path) and not is_record_of_the_past(path)]
    if tree.focus is None or not any(path.endswith(_DECLARING) for path in tree.focus):
        return commands.in_files(filter(tree.in_focus, paths))
    edited = tree.edited_words(*_DECLARING)
    return [one for one in commands.in_files(paths) if tree.in_focus(one.path) or _is_reached(one, edited, tree)]


def _is_reached(command: Command, edited: frozenset[str], tree: Tree) -> bool:
    assert tree.change
    for override in overrides_in(command.arguments):
        if any(key in edited or edited.issuperset(key.split("_")) for key in override.keys[-1:]):
            return True
        if override.value and override.value.text in edited and not override.value.text.isdecimal():
            return True
    if (program := tree.shared(Commands).program_of(command)) is None or not program.endswith(".py"):
        return False
    if tree.in_focus(program) or program in tree.change.head.shared(Reach).files:
        return True
    if any(path.endswith(YAML_SUFFIXES) for path in tree.focus or ()):
        launches = (side.shared(Launches).configured(command) for side in (tree.change.base, tree.change.head))
        runs = [launch.run.files if launch and launch.run else frozenset() for launch in launches]
        return any(tree.in_focus(path) for files in runs for path in files)
    return any(not edited.isdisjoint(one.keys) for one in overrides_in(command.arguments))
