"""Reads of parsed arguments that their parser does not declare."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from reviewer.semantics.libraries import loaders
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Schema
from reviewer.semantics.tracing.formulas import Found, Key, Source
from reviewer.semantics.tracing.trace import Reachability, Read
from reviewer.semantics.tracing.tracer import trace_of
from reviewer.semantics.vocabulary import near_spelling
from reviewer.tree import Tree


class Unparsed(NamedTuple):
    """A read that fails where it is reached, and the option that may be meant. It `raises` if every run comes to it."""

    read: Read
    parser: Schema
    near: str | None
    raises: bool


def unparsed_reads(program: str, tree: Tree) -> Iterator[Unparsed]:
    """The attributes that a program reads from argparse's result, and that nothing gives it."""
    trace, names = trace_of(program, tree, deep=False), tree.shared(CodeNames)
    for load in tree.shared(Schemas).command_lines(program):
        if load.loader != loaders.ARGPARSE:
            continue
        parsers = list(_with_commands(load.schema))
        known = {name for one in parsers for name in (*one.members, *(option.name for option in one.options.values()))}
        is_closed = all(one.opening is None for one in parsers) and not any("." in name for name in known)
        reachability = Reachability(partial(_value, load.source, known))
        for (name, *rest), reads in trace.reads_of(load.source).items():
            if rest or name in known or reads[0].key in trace.written:
                continue
            near = near_spelling(name, known)
            is_a_typo = near is not None and len(names.files_with(name)) <= 1 and not names.is_a_flag(name)
            if not (is_a_typo or (is_closed and not trace.may_set(reads[0].key))) or names.has(name, "set"):
                continue
            for read in (read for read in reads if read.required):
                reached = reachability.reaches(read.place)
                # Shared code may read, behind a test, what only its other programs declare.
                if reached or (reached is None and (read.path == program or not names.is_a_flag(name))):
                    yield Unparsed(read, load.schema, near, is_closed and bool(reached))


def _with_commands(parser: Schema) -> Iterator[Schema]:
    yield parser
    for command in parser.commands.values():
        yield from _with_commands(command)


def _value(source: Source, known: set[str], key: Key) -> Any:
    return Found.ABSENT if key.source == source and key.keys and key.keys[0] not in known else Found.UNKNOWN
