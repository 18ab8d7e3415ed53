"""Prose and messages that name a flag which is not taken."""

from collections.abc import Iterable, Iterator

from reviewer.core.findings import Evidence
from reviewer.semantics.commands.flags import Gap, option_for
from reviewer.semantics.commands.sections import Sections
from reviewer.semantics.history import History
from reviewer.semantics.libraries import loaders
from reviewer.semantics.references.mentions import Reference
from reviewer.semantics.references.stale import Stale, is_placeholder
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Schema
from reviewer.semantics.vocabulary import near_spelling
from reviewer.tree import Tree

# A page writes `--section.option` for any of the section's.
_ANY_FIELD = ("flag", "option", "arg", "key", "field", "setting", "param")


def stale_flags(tree: Tree, page: str, references: Iterable[Reference]) -> Iterator[Stale]:
    """`--section.key` anywhere, and a plain flag in the messages of a program that has a parser."""
    for reference in references:
        if reference.kind == "flag":
            yield from (_unknown_field if "." in reference.text else _unknown_option)(tree, page, reference)


def _unknown_field(tree: Tree, page: str, flag: Reference) -> Iterator[Stale]:
    section, key, *_ = flag.text.removeprefix("--").replace("-", "_").split(".")
    # Looking for a field can read much of the tree. A change breaks a flag by dropping it or by editing its section.
    if tree.change and not tree.in_focus(page) and section not in tree.edited_words(".py"):
        lost = tree.change.head.shared(History).lost
        if key not in lost and key.removeprefix("no_") not in lost:
            return
    sections = tree.shared(Sections)
    if not is_placeholder(key) and sections.are_flags and (schema := sections.refusing(section, key, page)):
        evidence = Evidence(f"`--{section}.*` are the fields of `{schema.name}`", schema.path, schema.line)
        message = f"The flag `{flag.text}` is refused: `{schema.name}` has no field `{key}`."
        yield Stale(flag.text, flag.line, message, (evidence,), sure=key.removesuffix("s") not in _ANY_FIELD)


def _unknown_option(tree: Tree, program: str, flag: Reference) -> Iterator[Stale]:
    """A message may be about another program, so no file may have the flag as a string."""
    names, schemas = tree.shared(CodeNames), tree.shared(Schemas)
    if program not in names.files_with("add_argument") or program in names.files_with("argv"):
        return
    holders = sorted(names.words.files_with_all(flag.text[2:].split("-")), key=lambda path: (path != program, path))
    if any(tree.mentioning([f'"{flag.text}"', f"'{flag.text}'"], [path]) for path in holders):
        return
    loads = schemas.command_lines(program)
    parsers = [one for load in loads for one in _with_subcommands(load.schema)]
    is_strict = all(load.loader == loaders.ARGPARSE and not load.leaves_unknown for load in loads)
    lacks = (isinstance(option_for(flag.text, one, loaders.ARGPARSE, schemas), Gap) for one in parsers)
    if parsers and is_strict and not any(one.opening for one in parsers) and all(lacks):
        evidence = Evidence("its flags are defined from here", parsers[0].path, parsers[0].line)
        message = f"Users are told to pass a flag that is refused: `{program}` has no flag `{flag.text}`."
        yield Stale(
            flag.text, flag.line, message, (evidence,), replacement=near_spelling(flag.text, parsers[0].by_flag)
        )


def _with_subcommands(schema: Schema) -> Iterator[Schema]:
    yield schema
    for inner in schema.commands.values():
        yield from _with_subcommands(inner)
