"""The front door: each command that starts a first-party program, with its schema, config and overrides."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise

from msgspec.structs import replace

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import EntryPoint, HydraCode
from reviewer.configs.launches.hydra import hydra_launch, stored_classes
from reviewer.configs.launches.launch import Launch
from reviewer.configs.linked.documents import CONFIG_SUFFIXES
from reviewer.configs.linked.matching import Matcher
from reviewer.configs.merging import EMPTY, Merger, under
from reviewer.configs.runs import Layer, Run
from reviewer.semantics.commands.catalogue import Commands
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import Override, is_a_flag, overrides_in
from reviewer.semantics.commands.places import Places
from reviewer.semantics.commands.sections import Sections
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Schema
from reviewer.syntax.shell.words import HOLE, Word
from reviewer.syntax.yaml_nodes import Node
from reviewer.syntax.yaml_scalars import scalar
from reviewer.tree import Tree

_CONFIG_FLAG = re.compile(r"-c|--(\w+\.)?(config|cfg|conf|yaml)([-_](path|file))?|CONFIG(_FILE|_PATH)?")


class Launches:
    """Get one with `tree.shared(Launches)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._commands = tree.shared(Commands)
        self.of = cache(self._of)

    def in_files(self, paths: Iterable[str] | None = None) -> list[Launch]:
        """The launches in some files, or in all. Others' programs, shell scripts and `setup.py` have none."""
        commands = self._commands.in_files(self._commands.paths if paths is None else paths)
        return [launch for command in commands if (launch := self.of(command))]

    def values(self, launch: Launch, otherwise: Node = EMPTY) -> Node:
        """A launch's YAML config, or `otherwise`, with its overrides laid over it. A value not known is opaque."""
        config = self._tree.shared(Composer).compose(launch.run) if launch.run else otherwise
        bodies = [config, *(_as_layer(one, launch.command.path) for one in launch.overrides if one.prefix != "~")]
        run = Run(launch.config, "hydra", tuple(Layer(str(index)) for index in range(len(bodies))))
        return Merger(run, lambda layer: bodies[int(layer.path)]).config

    def configured(self, command: Command) -> Launch | None:
        """A launch with its config and overrides alone, which takes no reading of the program's parser."""
        program = self._commands.program_of(command)
        if program is None or not program.endswith(".py") or posixpath.basename(program) == "setup.py":
            return None
        if command.setting == "unparsed":
            return Launch(command, program, reason="its script cannot be parsed")
        if start := self._hydra_starts.get(program):
            return hydra_launch(command, start, self._tree)
        word = _config_word(command)
        config = self._config(word, command) if word else ""
        file = self._tree.shared(Composer).files.get(config)
        run = self._tree.shared(Composer).run(config) if file and not file.unusable else None
        overrides = (one for one in overrides_in(command.arguments) if not (word and one.value == word))
        return Launch(command, program, config=config, named_by=word, run=run, overrides=tuple(overrides))

    def _of(self, command: Command) -> Launch | None:
        launch = self.configured(command)
        if launch is None or launch.reason:
            return launch
        if launch.is_hydra:
            return launch._replace(classes=launch.classes or stored_classes(launch, self._tree))
        schemas = self._tree.shared(Schemas)
        loads, classes = tuple(schemas.command_lines(launch.program)), tuple(schemas.overridden(launch.program))
        if loads or classes or launch.config or all(word.spreads for word in command.arguments):
            return launch._replace(loads=loads, classes=classes)
        matched = self._matched(launch)
        return launch._replace(matched=matched, reason="" if matched else "its program's parser is not understood")

    def _matched(self, launch: Launch) -> tuple[Schema, ...]:
        """The class that has the sections which a command names or else, if each is known by its name, theirs."""
        dotted = [one for one in launch.overrides if len(one.keys) > 1]
        if any(not one.prefix for one in dotted) and (found := self._tree.shared(Matcher).best(self.values(launch))):
            return tuple(one.load.schema for one in found)
        sections = self._tree.shared(Sections)
        if not all(one.prefix == "--" for one in dotted) or not sections.are_flags:
            return ()
        named = [sections.named(name) for name in dict.fromkeys(one.keys[0] for one in dotted)]
        return tuple(some[0] for some in named) if all(named) else ()

    def _config(self, word: Word, command: Command) -> str:
        written = word.text
        if not written.strip(HOLE):
            # A launcher that works out its config's path is named after that config.
            written = f"{posixpath.splitext(posixpath.basename(command.path))[0]}.yaml"
        found = self._tree.shared(Places).only(written, command.path, command.folder)
        return found if found and found.endswith(CONFIG_SUFFIXES) else ""

    @cached_property
    def _hydra_starts(self) -> dict[str, EntryPoint]:
        """A file that calls `hydra.initialize` composes by itself, and Hydra does not read its command line."""
        code = self._tree.shared(HydraCode)
        starts = (*code.stored_entry_points, *code.entry_points)
        return {start.path: start for start in starts if start.is_decorator}


def _config_word(command: Command) -> Word | None:
    """The value of a flag or variable that is named for a config, or else a config that follows no flag."""
    named = dict(reversed(list(_values(command))))
    return next((value for flag, value in named.items() if _CONFIG_FLAG.fullmatch(flag)), named.get(""))


def _values(command: Command) -> Iterator[tuple[str, Word]]:
    for before, word in pairwise([Word("", 0), *command.environment, *command.arguments]):
        name, equals, value = word.text.partition("=")
        if equals:
            yield name, replace(word, text=value)
        elif is_a_flag(before) and "=" not in before.text:
            yield before.text, word
        elif word.text.endswith(CONFIG_SUFFIXES):
            yield "", word


def _as_layer(override: Override, path: str) -> Node:
    value, line = override.value, override.word.line
    text = value.text if value else "true"
    is_plain = HOLE not in text and not override.word.conditional and not text.startswith(("[", "{", "'", '"'))
    kind, text = scalar(text, None, True) if is_plain else ("opaque", text.replace(HOLE, "..."))
    return under(override.keys, Node(kind, line, line, text, path=path))
