"""The front door: a class's or function's schema, and those that a program loads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from msgspec import structs

from reviewer.semantics.classes.subclasses import subclasses
from reviewer.semantics.libraries import loaders
from reviewer.semantics.libraries.loaders import LOADERS, Loader
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.commands import click_schema, typer_schema
from reviewer.semantics.schemas.declared import declared_by
from reviewer.semantics.schemas.parsers import parser_schema
from reviewer.semantics.schemas.schema import Load, Opening, Schema, Shape, widest
from reviewer.semantics.tracing.formulas import Key, Source
from reviewer.semantics.tracing.trace import Trace, Typing
from reviewer.semantics.tracing.tracer import trace_of
from reviewer.semantics.values.kinds import Class, Function
from reviewer.tree import Tree


class Schemas:
    """Get one with `tree.shared(Schemas)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._program = tree.shared(Program)
        self._declared = cache(lambda target: declared_by(target, self._program))
        self._loads = cache(lambda path, deep: list(self._loads_in(trace_of(path, tree, deep=deep))))

    def of(self, target: Class | Function) -> Schema | None:
        """The fields of a record, or else the keywords that a call takes."""
        schema: Schema | None = self._declared(target)
        return schema

    def inner(self, shapes: Sequence[Shape], loader: Loader) -> list[Schema]:
        """The schemas of which a section with these shapes must fit one. Empty if it may hold anything.

        Unless pydantic builds it, a subclass may be chosen in place of the class that is named.
        """
        if any(shape.kind in ("any", "mapping") for shape in shapes):
            return []
        symbols = [shape.symbol for shape in shapes if shape.kind == "section" and shape.symbol]
        if loader.checks != "pydantic":
            symbols += [heir for symbol in symbols for heir in subclasses(symbol, self._program)]
        found = [self.of(Class(symbol)) for symbol in dict.fromkeys(symbols)]
        return [schema for schema in found if schema] if all(found) else []

    def loads(self, path: str, *, deep: bool = False) -> list[Load]:
        """The schemas that the program in a file loads, and through which loader, by way of first-party wrappers.

        A `deep` answer follows the settings through the whole program, and so has the classes of inner sections too.
        """
        found: list[Load] = self._loads(path, deep)
        return found

    def command_lines(self, path: str) -> list[Load]:
        """The loads that parse a program's command line. Of several, any may be the one that runs."""
        return [load for load in self.loads(path) if load.source.kind == "arguments" and not load.keys]

    def overridden(self, path: str) -> list[Load]:
        """The classes over which a program lays the `key=value` words of its command line."""
        typings = {one.target: one for one in trace_of(path, self._tree, deep=False).overridden}
        return [load for one in typings.values() if (load := self.fitted_by(one)) and load.schema.kind != "signature"]

    def fitted_by(self, typing: Typing) -> Load | None:
        """The load of a whole command line by a class."""
        schema, source = self.of(typing.target), Source("arguments", typing.loader, typing.path, typing.line)
        return Load(schema, LOADERS[typing.loader], source, (), typing.path, typing.line) if schema else None

    def _loads_in(self, trace: Trace) -> Iterator[Load]:
        for source in trace.sources:
            if source.kind == "arguments" and (load := self._command_line(source, trace)):
                yield load
        for key, typings in list(trace.typings.items()):
            built = {typing.target for typing in typings if typing.loader != loaders.ANNOTATION.name}
            distinct = {(typing.target, typing.loader): typing for typing in reversed(typings)}
            for typing in reversed(distinct.values()) if key.source in trace.sources else ():
                is_joined = key.source.kind == "arguments" and typing.loader == key.source.reader
                is_repeated = typing.loader == loaders.ANNOTATION.name and typing.target in built
                if not (is_joined or is_repeated) and (schema := self.of(typing.target)):
                    loader = loader_for(schema, LOADERS[typing.loader])
                    yield Load(schema, loader, key.source, key.keys, typing.path, typing.line)

    def _command_line(self, source: Source, trace: Trace) -> Load | None:
        loader, parser = LOADERS[source.reader], Key(structs.replace(source, kind="parser"))
        parts = [parser_schema(parser, trace, self._program)] if parser in trace.parsers else []
        if fitted := self._fitted(Key(source), loader, trace):
            parts.insert(0, fitted)
        elif loader not in (loaders.ARGPARSE, loaders.JSONARGPARSE) or not parts:
            return None
        leaves = any(
            call.method in loaders.LEAVES_THE_UNKNOWN or call.arguments.get(None, "return_remaining_strings")
            for call in trace.parsers.get(parser, ())
        )
        return Load(joined(parts), loader, source, (), source.path, source.line, leaves)

    def _fitted(self, key: Key, loader: Loader, trace: Trace) -> Schema | None:
        """All that a loader is given for a key. What it is given for the keys below are subcommands or sections."""
        own = [typing for typing in dict.fromkeys(trace.typings.get(key, ())) if typing.loader == loader.name]
        parts = [self._as_loaded(typing, loader) for typing in own]
        below = [one for one in trace.typings if one.keys and Key(one.source, one.keys[:-1]) == key]
        commands = {one.keys[-1]: schema for one in below if (schema := self._fitted(one, loader, trace))}
        known = [part for part in parts if part]
        if not (known or commands):
            return None
        schema = joined(known or [Schema(loader.name, "parser", key.source.path, key.source.line, {})])
        if None in parts or (key in trace.unread_typings and not schema.opening):
            schema = replace(schema, opening=Opening("some of its classes are a library's", "a library"))
        return replace(schema, commands=commands) if commands else schema

    def _as_loaded(self, typing: Typing, loader: Loader) -> Schema | None:
        if isinstance(typing.target, Function) and loader in (loaders.CLICK, loaders.TYPER):
            return (click_schema if loader == loaders.CLICK else typer_schema)(typing.target.symbol, self._program)
        # fire makes subcommands of a class's methods.
        return None if loader == loaders.FIRE and isinstance(typing.target, Class) else self.of(typing.target)


def loader_for(schema: Schema, loader: Loader) -> Loader:
    """The loader that checks a schema's values: a pydantic model checks its own, however it is built."""
    builds = loader.checks == "nothing" and loader != loaders.ANNOTATION
    return loaders.PYDANTIC if schema.kind == "pydantic" and builds else loader


def joined(parts: Sequence[Schema]) -> Schema:
    """One schema with the options of several."""
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        name=" + ".join(part.name for part in parts if part.kind != "parser") or parts[0].name,
        options={name: option for part in parts for name, option in part.options.items()},
        opening=widest(part.opening for part in parts),
        members=frozenset(name for part in parts for name in part.members),
        commands={name: command for part in parts for name, command in part.commands.items()},
        allows_prefixes=any(part.allows_prefixes for part in parts),
        parts=tuple(one for part in parts for one in part.parts or [part]),
    )
