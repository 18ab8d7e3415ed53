"""The config that Hydra composes for a command."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import EntryPoint
from reviewer.configs.hydra_dialect import hydra_run
from reviewer.configs.hydra_entries import entries_of
from reviewer.configs.hydra_sources import SearchPath, file_name
from reviewer.configs.launches.launch import Launch
from reviewer.configs.linked.sources import loads_for, source_for
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import Override, overrides_in
from reviewer.semantics.commands.places import Places
from reviewer.semantics.libraries.launchers import HYDRA_VALUED
from reviewer.semantics.libraries.loaders import HYDRA
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Load
from reviewer.semantics.tracing.tracer import trace_of
from reviewer.syntax.shell.words import Word
from reviewer.tree import Tree

ONE_OPTION = re.compile(r"[\w./-]+")


def hydra_launch(command: Command, start: EntryPoint, tree: Tree) -> Launch:
    """Follow `--config-path`, `--config-name` and the choices of groups."""
    composer, own = tree.shared(Composer), dict(own_options(command.arguments))
    given = [one for one in overrides_in(_without_own(command.arguments)) if one.prefix != "--"]
    launch = Launch(command, start.path, named_by=own.get("name"), overrides=tuple(given), is_hydra=True)
    name = own["name"].text if "name" in own else start.config_name
    if not name:
        return launch._replace(reason="Hydra is given no config's name")
    if "name" in own and not own["name"].is_known:
        return launch._replace(reason="its config's name is known only at run time")
    if (root := root_of(command, start, name, tree)) is None:
        return launch._replace(reason="its folder of configs is not in the tree")
    config = composer.sources.find(SearchPath((root,)), name)
    if not config and composer.sources.code.may_store("", name):
        return _stored_launch(launch, name, SearchPath((root,)), tree)
    if not config:
        return launch._replace(reason=f"`{posixpath.join(root, file_name(name))}` does not exist")
    if fault := composer.files[config].unusable:
        return launch._replace(config=config, reason=f"its config cannot be read: {fault}")
    search = composer.sources.search_path(root, config)
    groups = [one for one in given if _is_a_choice(one, search, tree)]
    known = (one for one in groups if one.value and ONE_OPTION.fullmatch(one.value.text) and one.prefix != "~")
    choices = tuple({f"{one.prefix[:1]}{one.name}": one.value.text for one in known if one.value}.items())
    run = composer.run(config, choices)
    if run.search_path != search.folders and (choices or run.dialect == "hydra"):
        run = hydra_run(config, search, choices, composer.sources)
    overrides = tuple(one for one in given if one not in groups)
    return launch._replace(config=config, run=run, overrides=overrides, choices=tuple(groups))


def stored_classes(launch: Launch, tree: Tree) -> tuple[Load, ...]:
    """The classes that a config's defaults take from the ConfigStore, less those that the command may replace."""
    composer, stem = tree.shared(Composer), posixpath.splitext(posixpath.basename(launch.config))[0]
    entries = entries_of(composer.files[launch.config]) if launch.run else ()
    if not any(composer.sources.code.may_store(one.group.strip("/"), name) for one in entries for name in one.options):
        return ()
    source = source_for(launch.config, launch.program, tree)
    loads = loads_for(launch.config, launch.program, source, tree) if source else ()
    chosen = {tuple(one.name.split("/")) for one in launch.choices}
    # Only before Hydra 1.2 is a file laid over the class of its own name.
    namesake = trace_of(launch.program, tree).stored.get(("", stem))
    loads = (one for one in loads if not (namesake and (one.path, one.line) == (namesake.path, namesake.line)))
    found = [one for one in loads if one.loader == HYDRA and one.keys not in chosen]
    return tuple([one for one in found if not one.keys] or found)


def _stored_launch(launch: Launch, name: str, search: SearchPath, tree: Tree) -> Launch:
    """The primary config is a class, and no file."""
    stored = trace_of(launch.program, tree, deep=False).stored.get(("", name))
    if not (load := stored and tree.shared(Schemas).fitted_by(stored)):
        return launch._replace(reason=f"what the ConfigStore holds as `{name}` is not known")
    groups = [one for one in launch.overrides if _is_a_choice(one, search, tree)]
    overrides = tuple(one for one in launch.overrides if one not in groups)
    return launch._replace(overrides=overrides, choices=tuple(groups), classes=(load,))


def root_of(command: Command, start: EntryPoint, name: str, tree: Tree) -> str | None:
    """The folder in which the primary config is looked for. A relative `--config-path` starts beside the program."""
    own = dict(own_options(command.arguments))
    if "path" not in own and ("dir" not in own or posixpath.join(start.root, file_name(name)) in tree.snapshot):
        return start.root
    folder = own.get("path") or own["dir"]
    root = tree.snapshot.resolve(posixpath.join(posixpath.dirname(start.path), folder.text))
    if "path" in own and root in tree.snapshot.folders:
        return root
    config = tree.shared(Places).only(posixpath.join(folder.text, file_name(name)), command.path, command.folder)
    return config and config.removesuffix(file_name(name)).rstrip("/")


def own_options(words: Sequence[Word]) -> Iterator[tuple[str, Word]]:
    """The values of Hydra's own flags, by what they set."""
    for at, word in enumerate(words):
        flag, equals, value = word.text.partition("=")
        if flag in HYDRA_VALUED and (equals or at + 1 < len(words)):
            yield HYDRA_VALUED[flag], replace(word, text=value) if equals else words[at + 1]


def _without_own(words: Sequence[Word]) -> list[Word]:
    values = {at + 1 for at, word in enumerate(words) if word.text in HYDRA_VALUED}
    return [word for at, word in enumerate(words) if at not in values and not word.text.startswith("-")]


def _is_a_choice(override: Override, search: SearchPath, tree: Tree) -> bool:
    """Hydra takes a key for a group if a folder has its name, unless the value is a dict."""
    group, code = override.name.partition("@")[0], tree.shared(Composer).sources.code
    if override.value and override.value.text.startswith("{"):
        return False
    is_a_folder = any(posixpath.join(folder, group) in tree.snapshot.folders for folder in search.folders)
    return is_a_folder or "/" in group or "@" in override.name or bool(code.stored_options(group, ""))
