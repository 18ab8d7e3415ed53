"""The ways in which a repository starts its programs: by a command, or with a config that no command names."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple

from reviewer.configs.composer import Composer
from reviewer.configs.constraints.flags import less_its_overrides, over_its_document, parsed_by
from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.launches.launch import Launch
from reviewer.configs.linked.affected import edited_configs
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.links import Link, Links
from reviewer.configs.linked.matching import Matcher
from reviewer.configs.linked.sources import loads_for, source_for
from reviewer.configs.linked.targets import target_of
from reviewer.core.findings import Evidence
from reviewer.repo.roles import is_test
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.libraries import launchers
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.words import Words
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.tree import Tree


class Trust(IntEnum):
    """How well a run is known. What is `ASSUMED` counts only where other runs bear it out."""

    ASSUMED = 0
    LIKELY = 1
    CERTAIN = 2


class Input(NamedTuple):
    """What a run gives one of the sources of its program."""

    values: Node
    link: Link | None


class Recipe(NamedTuple):
    """One run. It has a `config`, a `command` or both, and the config's input comes first."""

    inputs: tuple[Input, ...]
    trust: Trust
    config: str = ""
    command: Command | None = None


def affected_recipes(tree: Tree) -> list[Recipe]:
    """The recipes whose verdict a change can alter; in an audit, all. Use `tree.shared(affected_recipes)`."""
    if tree.focus is None:
        return tree.shared(all_recipes)
    edited = set(tree.shared(edited_configs))
    code = [path for path in tree.focus if path.endswith(".py") and not is_test(path)]
    sides = (tree.change.base, tree.change.head) if tree.change else (tree,)
    if not (edited or code or any(_commands_in(tree.focused(""), side) for side in sides)):
        return []
    # The base serves only to tell which of the head's failures are old.
    is_wanted = tree.reports_on if tree.change and tree is tree.change.base else _is_any
    return list(_recipes(tree, {*tree.focus, *edited, *tree.shared(Importers).transitive(code)}, is_wanted))


def all_recipes(tree: Tree) -> list[Recipe]:
    """Every run. Use `tree.shared(all_recipes)`."""
    return list(_recipes(tree, None, _is_any))


def _is_any(path: str) -> bool:
    return True


def _recipes(tree: Tree, touched: set[str] | None, is_wanted: Callable[[str], bool]) -> Iterator[Recipe]:
    """Those that some `touched` files bear on, and that take values from a file which `is_wanted`."""
    documents = tree.shared(Documents)
    found = _commands_in([path for path in tree.shared(Commands).paths if not is_test(path)], tree)
    launches = [launch for one in found if one.setting != "prose" and (launch := tree.shared(Launches).configured(one))]
    has_code = touched is None or any(path.endswith(".py") for path in touched)
    # Each config may also be judged by its own links, less the keys that a command overrides.
    named = {launch.config for launch in launches}
    alone: dict[tuple[str, frozenset[Keys]], Launch | None] = {
        (path, frozenset()): None for path in documents.paths if path not in named and not documents.is_included(path)
    }
    for launch in launches:
        files = (launch.command.path, launch.config, *(launch.run.files if launch.run else ()))
        is_edited = _touches(touched, *files)
        if (is_edited or _touches(touched, launch.program)) and any(map(is_wanted, files)) and _is_known(launch, tree):
            yield from _of_command(launch, tree)
        if (is_edited or has_code) and launch.config and not launch.is_hydra:
            alone[launch.config, frozenset(one.keys for one in launch.overrides)] = launch
    for (path, _), by in alone.items():
        is_edited = _touches(touched, path, by.command.path if by else path)
        if is_test(path) or not any(map(is_wanted, (path, *documents.parents(path)))):
            continue
        if not (is_edited or (has_code and _may_be_run_by(touched or set(), path, tree))):
            continue
        for recipe in _of_config(path, by, tree):
            link = recipe.inputs[0].link
            if is_edited or not link or _touches(touched, link.program, *(one.schema.path for one in link.loads)):
                given = Input(less_its_overrides(by, tree), link) if by else None
                yield Recipe((given,), min(recipe.trust, Trust.LIKELY), path) if given else recipe


def _commands_in(paths: list[str], tree: Tree) -> list[Command]:
    """What a Python file holds is only ever prose."""
    return tree.shared(Commands).in_files(path for path in paths if not path.endswith(".py"))


def _may_be_run_by(touched: set[str], path: str, tree: Tree) -> bool:
    """Whether a config's program, schema or targets may be among some files. To know, others must be parsed."""
    config = tree.shared(Documents).composed(path)
    if not touched.isdisjoint(tree.shared(Links).suspects(path)) or tree.shared(Matcher).may_lead_to(touched, config):
        return True
    targets = (target.text for _, node in config.walk() if (target := target_of(node)))
    names = {text.replace(":", ".").rpartition(".")[2] for text in targets}
    return any(not touched.isdisjoint(tree.shared(Words).files_with(name)) for name in names)


def _touches(touched: set[str] | None, *paths: str) -> bool:
    return touched is None or not touched.isdisjoint(paths)


def _of_config(path: str, by: Launch | None, tree: Tree) -> Iterator[Recipe]:
    """The runs of a config, other than the one `by` a command. One that still lacks a value has none."""
    documents = tree.shared(Documents)
    if not documents.is_whole(path) or tree.shared(Composer).variants(config := documents.composed(path)):
        return
    if any(node.is_missing for _, node in config.walk()):
        return
    links = tree.shared(Links).of(path)
    if not any(_holds_most_keys(one, config) for one in links):
        # Its program may load it by a way that is not followed.
        matched = [one for one in tree.shared(Links).matched(path) if one.kind == "matched" and one not in links]
        yield from (Recipe((Input(config, _with_source(one)),), Trust.LIKELY, path) for one in matched)
    if by and source_for(path, by.program, tree):
        return
    # Of several programs that share a folder of configs, any one may be this config's.
    is_shared = any(one.kind == "implied" and one.program in tree.shared(Links).roots for one in links)
    if not links or (len(links) > 1 and (links[0].kind == "guessed" or is_shared)):
        yield Recipe((Input(config, None),), Trust.ASSUMED, path)
        return
    for link in links:
        schemas = [load.schema for load in link.loads if not load.keys]
        fits = any(config.entries.keys() <= one.by_key.keys() for one in schemas)
        trust = Trust.LIKELY if link.kind != "guessed" or fits else Trust.ASSUMED
        is_written_down = link.kind == "named" and link.source is not None
        yield Recipe((Input(config, _with_source(link)),), Trust.CERTAIN if is_written_down else trust, path)


def _holds_most_keys(link: Link, config: Node) -> bool:
    schemas = (load.schema for load in link.loads if not load.keys)
    return any(2 * len(config.entries.keys() & one.by_key.keys()) > len(config.entries) for one in schemas)


def _with_source(link: Link) -> Link:
    return link._replace(source=link.loads[0].source) if link.program and link.loads and not link.source else link


def _is_known(launch: Launch, tree: Tree) -> bool:
    command, documents = launch.command, tree.shared(Documents)
    is_whole = launch.run.is_whole if launch.run else not launch.config or documents.is_whole(launch.config)
    # A script often ends in "$@", and can be run with nothing more.
    has_gaps = any(word.spreads for word in command.arguments[:-1]) or (launch.named_by and not launch.config)
    is_chosen = len(launch.choices) == len(launch.run.choices if launch.run else ())
    is_chosen &= not any(one.word.conditional for one in launch.choices)
    flags = {word.text.partition("=")[0] for word in command.arguments}
    is_no_run = not flags.isdisjoint(launchers.HYDRA_NO_SINGLE_RUN if launch.is_hydra else launchers.HELP)
    return is_whole and is_chosen and not (launch.reason or has_gaps or is_no_run)


def _of_command(launch: Launch, tree: Tree) -> Iterator[Recipe]:
    command = launch.command
    why = Evidence(f"this command runs `{launch.program}`", command.path, command.line)
    inputs, parsers = [], tree.shared(Schemas).command_lines(launch.program)
    source = source_for(launch.config, launch.program, tree) if launch.config else None
    if source and source.kind == "document":
        loads = tuple(loads_for(launch.config, launch.program, source, tree))
        inputs.append(
            Input(over_its_document(launch, parsers, tree), Link("named", why, launch.program, source, loads))
        )
    for parser in parsers if len(parsers) == 1 and not launch.is_hydra else ():
        is_whole = parser.loader.flags == "declared" or not launch.config or source == parser.source
        if is_whole and (parsed := parsed_by(launch, parser, tree)) is not None:
            inputs.append(Input(parsed, Link("named", why, launch.program, parser.source, (parser,))))
    is_followed = launch.is_hydra or not (source and source.kind == "document" and launch.overrides)
    is_sure = is_followed and command.setting == "script" and not (launch.is_partial or command.assumed)
    if inputs:
        yield Recipe(tuple(inputs), Trust.CERTAIN if is_sure else Trust.LIKELY, launch.config, command)
