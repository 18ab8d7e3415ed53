"""The values that a command's words give, as far as they are sure."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from msgspec.structs import replace

from reviewer.configs.launches.catalogue import Launches
from reviewer.configs.launches.launch import Launch
from reviewer.configs.linked.documents import Documents
from reviewer.configs.merging import EMPTY
from reviewer.semantics.commands.command import Command
from reviewer.semantics.commands.overrides import Override, is_a_flag
from reviewer.semantics.libraries import launchers, loaders
from reviewer.semantics.schemas.schema import Load, Option, Schema
from reviewer.semantics.tracing.formulas import Constant
from reviewer.syntax.shell.words import HOLE, Word
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Tree

_MOST_DIGITS = 6


def over_its_document(launch: Launch, parsers: Sequence[Load], tree: Tree) -> Node:
    """A launch's config under its overrides. A key that is deleted, or may be a flag of its own, is opaque."""

    def is_sure(one: Override) -> bool:
        return one.prefix != "~" and not (one.prefix == "--" and ("." not in one.name or parsers))

    return _laid_over(
        launch, [one if is_sure(one) else _given(one.name, HOLE, one.word) for one in launch.overrides], tree
    )


def less_its_overrides(launch: Launch, tree: Tree) -> Node:
    """A launch's config, in which each key that the command names is opaque."""
    return _laid_over(launch, [_given(one.name, HOLE, one.word) for one in launch.overrides], tree)


def parsed_by(launch: Launch, parser: Load, tree: Tree) -> Node | None:
    """What a parser makes of a command's words, by the names that code reads. None if a flag is not understood.

    Only a loader that makes flags of fields is taken to read the launch's config itself.
    """
    schema, given, is_declared = parser.schema, list[Override](), parser.loader.flags == "declared"
    if schema.commands or parser.loader in (loaders.FIRE, loaders.TYPER):
        return None
    # Before the flags, such a loader takes a config, a preset or a subcommand.
    leading = takewhile(lambda word: not is_a_flag(word), launch.command.arguments)
    if not is_declared and any(word != launch.named_by for word in leading):
        return None
    for flag, word, texts in _flags_in(launch.command.arguments):
        if option := schema.by_flag.get(flag):
            given.append(_given(option.name, _text_for(option, texts), word))
        elif is_declared or not flag.startswith("--"):
            return None
        else:
            given += _for_fields(flag[2:].replace("-", "_"), word, texts, schema)
    return _laid_over(launch._replace(run=None, config="") if is_declared else launch, given, tree)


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


def _flags_in(words: Sequence[Word]) -> list[tuple[str, Word, list[str]]]:
    """Each flag, with all that follows it up to the next."""
    found: list[tuple[str, Word, list[str]]] = []
    for word in words:
        flag, equals, text = word.text.partition("=")
        if is_a_flag(word):
            found.append((flag, word, [text] * bool(equals)))
        elif found and not word.spreads:
            found[-1][2].append(HOLE if word.conditional else word.text)
    return found


def _text_for(option: Option, texts: list[str]) -> str:
    if isinstance(option.sets, Constant):
        return str(option.sets.value).lower()
    return texts[0] if texts and option.takes == 1 and option.shapes[0].kind != "any" else HOLE


def _for_fields(name: str, word: Word, texts: list[str], schema: Schema) -> Iterator[Override]:
    """A flag that is no field's name may negate one, or be the start of it."""
    section, dot, last = name.rpartition(".")
    yield _given(name, texts[0] if len(texts) == 1 else HOLE if texts else "true", word)
    if last.startswith("no_"):
        yield _given(section + dot + last.removeprefix("no_"), HOLE, word)
    if name not in schema.options:
        yield from (_given(one, HOLE, word) for one in schema.options if one.startswith(name))


def _laid_over(launch: Launch, overrides: list[Override], tree: Tree) -> Node:
    own = tree.shared(Documents).own(launch.config) if launch.config else EMPTY
    return tree.shared(Launches).values(launch._replace(overrides=tuple(overrides)), own)


def _given(name: str, text: str, word: Word) -> Override:
    return Override("", name, replace(word, text=text), word)
