"""The configs and commands that a report accounts for, each with its program and schema or the reason for none."""

import posixpath
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase

from reviewer.configs.coverage.linking import Linking
from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.launches.launch import Launch
from reviewer.configs.launches.links import link_by_commands
from reviewer.configs.linked.documents import CONFIG_SUFFIXES, NO_KEYS, Documents
from reviewer.configs.linked.links import Link, Links
from reviewer.configs.linked.targets import named_by, target_of
from reviewer.core.findings import Recipe
from reviewer.repo.roles import is_test
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.libraries.config_formats import OTHERS_KEYS, OTHERS_NAMES
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Load, Schema
from reviewer.tree import Tree

_HOSTS_ASKED = 5


def reported_configs(tree: Tree, also: Iterable[str]) -> list[Recipe]:
    """In an audit all configs, and in a review the changed ones and those among `also`."""
    wanted = {*tree.focused(*CONFIG_SUFFIXES), *(path for path in also if path.endswith(CONFIG_SUFFIXES))}
    paths = [path for path in tree.shared(Documents).paths if path in wanted and not is_test(path)] if wanted else []
    return [recipe for path in paths if (recipe := config_recipe(path, tree))]


def reported_launches(tree: Tree, also: Mapping[str, Collection[int]]) -> list[Launch]:
    """In an audit all launches, and in a review those that the change wrote or that stand on the lines of `also`."""
    commands = tree.shared(Commands)
    found = commands.in_files(path for path in tree.focused() if not is_test(path))
    if tree.change and found:
        old_paths = {new: old for old, new in tree.change.renames.items()}
        paths = {old_paths[one.path] for one in found if one.path in old_paths}
        before = set(map(_words, tree.change.base.shared(Commands).in_files(sorted(paths))))
        found = [command for command in found if _words(command) not in before]
    others = commands.in_files(sorted(path for path in also if not is_test(path)))
    found += [command for command in others if any(line in also[command.path] for line in lines_of(command))]
    return [launch for command in dict.fromkeys(found) if (launch := tree.shared(Launches).of(command))]


def config_recipe(path: str, tree: Tree) -> Recipe | None:
    """None for another tool's file, and for data: JSON, or a file with no keys, that no program is seen to take."""
    documents = tree.shared(Documents)
    if _is_another_tools(path, tree):
        return None
    links, targets = links_of(path, tree), targets_of(path, tree)
    if links or targets:
        schemas = [*(load.schema for link in links for load in outermost(link.loads)), *targets]
        return Recipe("config", path, programs=_distinct(link.program for link in links), schemas=_names(schemas))
    fault = documents.fault(path)
    if path.endswith(".json") or fault == NO_KEYS:
        return None
    if fault:
        return Recipe("config", path, reason=fault)
    reason = tree.shared(Links).coverage(path).reason or "no program is seen to load it, and its targets are libraries'"
    return Recipe("config", path, reason=reason, setting=tree.shared(Linking).setting_for(path))


def command_recipe(launch: Launch, tree: Tree) -> Recipe:
    """A command whose parser is not known counts as checked only if its config is."""
    reason = launch.reason
    if launch.config and not (
        reason or launch.is_hydra or launch.loads or launch.classes or links_of(launch.config, tree)
    ):
        reason = "its program's parser is not understood, and its config is not linked"
    command, schemas = launch.command, _names(schemas_of(launch, tree))
    return Recipe("command", command.path, command.line, "unknown", (launch.program,), schemas, reason or None)


def schemas_of(launch: Launch, tree: Tree) -> list[Schema]:
    """Those of its program's command line, and those to which that program fits its config."""
    links = links_of(launch.config, tree) if launch.config else []
    of_config = (load for link in links if link.program in (launch.program, "") for load in outermost(link.loads))
    loads = (*launch.loads, *launch.classes, *of_config)
    return list(dict.fromkeys((*(load.schema for load in loads), *launch.matched)))


def lines_of(command: Command) -> list[int]:
    """Its own lines, and those of the variables and arrays from which it takes words."""
    return sorted({word.line for word in (*command.launcher, command.program, *command.arguments)})


def links_of(path: str, tree: Tree) -> list[Link]:
    """A config's own links or else, for a part, those of the first few configs that take it in."""
    tree.shared(link_by_commands)
    coverage = tree.shared(Links).coverage(path)
    hosts = coverage.part_of[:_HOSTS_ASKED]
    return [*coverage.links] or [link for host in hosts for link in tree.shared(Links).of(host)]


def targets_of(path: str, tree: Tree) -> list[Schema]:
    """The first-party classes and functions to which a config's sections are given."""
    targets = (target for _, node in tree.shared(Documents).composed(path).walk() if (target := target_of(node)))
    named = (named_by(target.text, target.path or path, tree) for target in targets)
    return list(dict.fromkeys(schema for one in named if one and (schema := tree.shared(Schemas).of(one))))


def outermost(loads: Iterable[Load]) -> list[Load]:
    """The loads of a whole config or, with none, of its sections."""
    loads = list(loads)
    return [load for load in loads if not load.keys] or loads


def _is_another_tools(path: str, tree: Tree) -> bool:
    documents = tree.shared(Documents)
    if any(fnmatchcase(posixpath.basename(path), pattern) for pattern in OTHERS_NAMES):
        return True
    has_the_keys = any(marks <= documents.own(path).entries.keys() for marks in OTHERS_KEYS.values())
    return has_the_keys and not (documents.parents(path) or documents.is_included(path))


def _words(command: Command) -> tuple[str, ...]:
    return tuple(word.text for word in (*command.environment, command.program, *command.arguments))


def _names(schemas: Iterable[Schema]) -> tuple[str, ...]:
    """A parser has no name of its own."""
    return _distinct(schema.name for schema in schemas if schema.kind != "parser")


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
