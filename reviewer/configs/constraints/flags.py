"""The values that a command's words give, as far as they are sure."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.launches.launch import Launch
from reviewer.configs.linked.documents import Documents
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import Override, is_a_flag
from reviewer.semantics.libraries import launchers, loaders
from reviewer.semantics.schemas.schema import Load, Option
from reviewer.semantics.tracing.formulas import Constant, Source
from reviewer.syntax.shell.words import HOLE, Word
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Tree

_MOST_DIGITS = 6


def with_known_overrides(launch: Launch, parsers: Sequence[Load], source: Source, tree: Tree) -> Node:
    """A launch's config under its overrides. A key that is deleted, or may be a flag of its own, is opaque."""

    def is_sure(one: Override) -> bool:
        is_a_parsers = one.prefix == "--" and source.kind == "document" and ("." not in one.name or bool(parsers))
        return one.prefix != "~" and not is_a_parsers

    overrides = tuple(one if is_sure(one) else _given(one, one.name, HOLE) for one in launch.overrides)
    return _laid_over(launch, overrides, tree)


def less_its_overrides(launch: Launch, tree: Tree) -> Node:
    """A launch's config, in which each key that the command names is opaque."""
    return _laid_over(launch, tuple(_given(one, one.name, HOLE) for one in launch.overrides), tree)


def parsed_by(launch: Launch, parser: Load, tree: Tree) -> Node | None:
    """What a parser makes of a command's words, by the names that code reads. None if a flag is not understood."""
    schema, words = parser.schema, launch.command.arguments
    flags = [word for word in words if is_a_flag(word)]
    overrides = [one for one in launch.overrides if one.prefix == "--"]
    if schema.commands or parser.loader in (loaders.FIRE, loaders.TYPER):
        return None
    if not parser.schema.by_flag or parser.loader != loaders.ARGPARSE:
        is_plain = not any(one.keys[-1].startswith("no_") or one.value is None for one in overrides)
        is_whole = len(flags) == len(overrides) == len(launch.overrides) and not schema.by_flag.keys() - {
            "-h",
            "--help",
        }
        is_flat = len(words) == sum(1 + ("=" not in one.word.text) for one in overrides)
        return tree.shared(Launches).values(launch) if is_plain and is_whole and is_flat else None
    given = []
    by_word = {one.word: one for one in reversed(overrides)}
    for word, following in pairwise([*words, Word("", 0)]):
        if not is_a_flag(word):
            continue
        flag, equals, text = word.text.partition("=")
        if (option := schema.by_flag.get(flag)) is None:
            return None
        override = by_word.get(word) or Override("--", flag, None, word)
        given.append(_given(override, option.name, _text_for(option, text if equals else following.text)))
    return tree.shared(Launches).values(launch._replace(run=None, config="", overrides=tuple(given)))


def world_size(command: Command) -> Node | None:
    """The number of processes that a launcher is told to start."""
    given: dict[str, str] = {}
    for word, following in pairwise([*command.launcher, Word("", 0)]):
        flag, equals, text = word.text.partition("=")
        given[flag.replace("_", "-")] = text if equals else following.text
    sizes = [given.get(launchers.PROCESSES_PER_NODE, ""), given.get(launchers.NODES, "1")]
    is_known = all(one.isdecimal() and len(one) <= _MOST_DIGITS for one in sizes) and not any(
        word.spreads for word in command.launcher
    )
    text = str(int(sizes[0]) * int(sizes[1])) if is_known else ""
    return Node("int", command.line, command.line, text, path=command.path) if text.strip("0") else None


def _laid_over(launch: Launch, overrides: tuple[Override, ...], tree: Tree) -> Node:
    return tree.shared(Launches).values(launch._replace(overrides=overrides), tree.shared(Documents).own(launch.config))


def _text_for(option: Option, text: str) -> str:
    if isinstance(option.sets, Constant):
        return str(option.sets.value).lower()
    return text if option.takes == 1 and option.shapes[0].kind != "any" else HOLE


def _given(override: Override, name: str, text: str) -> Override:
    return Override("", name, replace(override.word, text=text), override.word)
