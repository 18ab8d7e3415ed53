"""Which of the things that a program loads is a particular config."""

import posixpath
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_entries import entries_of
from reviewer.configs.linked.documents import CONFIG_SUFFIXES, Documents
from reviewer.repo.snapshot import parents
from reviewer.semantics.libraries import loaders
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.schema import Load
from reviewer.semantics.schemas.shapes import scalar_of
from reviewer.semantics.tracing.formulas import Code, Formula, Key, Source, alternatives_of, parts_of, text_of
from reviewer.semantics.tracing.trace import Trace
from reviewer.semantics.tracing.tracer import trace_of
from reviewer.syntax.source import YAML_SUFFIXES
from reviewer.tree import Tree

_SUFFIXES_OF_READERS = {"TOML": (".toml",), "JSON": (".json",)}
_LEAST_SHARE = 1 / 3


def files_named_by(program: str, tree: Tree) -> dict[str, int]:
    """The configs that a program loads by a path of its own, such as an option's default, each with a line."""
    trace = trace_of(program, tree, deep=False)
    return {
        path: source.line if source.path == program else 1
        for source in trace.sources
        for path in _files_of(source, trace, program, tree)
    }


def source_for(config: str, program: str, tree: Tree) -> Source | None:
    """The source that names a config or else, of those that may be any file, the one that knows most of its keys."""
    keys, scores = tree.shared(Documents).composed(config).entries.keys(), {}
    for source, (files, known, is_built) in tree.shared(_Sources).of(program).items():
        is_fixed = (
            bool(files) and config not in files and not any(isinstance(one, Key) for one in parts_of(source.file))
        )
        usual = CONFIG_SUFFIXES if source.kind == "arguments" else YAML_SUFFIXES
        suffixes = _SUFFIXES_OF_READERS.get(source.reader, usual)
        is_named, held = config in files or source.reader == loaders.HYDRA.name, len(keys & known)
        # A class that shares a key or two with a config is for another of the program's inputs.
        is_another = is_built and not is_named and held < _LEAST_SHARE * len(keys)
        if config.endswith(suffixes) and not (is_another or (is_fixed and source.path == program)):
            scores[source] = (is_named, held)
    best = max(scores, key=lambda source: scores[source], default=None)
    return best if best and any(scores[best]) else None


def loads_for(config: str, program: str, source: Source, tree: Tree) -> Iterator[Load]:
    """A source's schemas, with those that a Hydra config takes from the ConfigStore."""
    schemas = tree.shared(Schemas)
    given = set(tree.shared(Documents).composed(config).entries)
    for load in schemas.loads(program, deep=True):
        yield from _of_subcommands(load, given) if load.source == source else ()
    if source.reader == loaders.HYDRA.name and config in (files := tree.shared(Composer).files):
        wanted = {("", posixpath.splitext(posixpath.basename(config))[0])}
        entries = (entry for entry in entries_of(files[config]) if entry.package is None)
        wanted |= {(entry.group.strip("/"), name) for entry in entries for name in entry.options}
        for (group, name), stored in trace_of(program, tree).stored.items():
            if (group, name) in wanted and (schema := schemas.of(stored.target)):
                keys = tuple(filter(None, group.split("/")))
                yield Load(schema, loaders.HYDRA, source, keys, stored.path, stored.line)


def _of_subcommands(load: Load, keys: set[str]) -> list[Load]:
    """A config that is given after a subcommand holds the options of that one, which is taken to have the most."""
    commands = {schema: len(keys & schema.by_key.keys()) for schema in load.schema.commands.values()}
    most = max(commands.values(), default=0)
    if most <= len(keys & {*load.schema.by_key, *load.schema.commands}):
        return [load]
    return [load._replace(schema=schema) for schema, held in commands.items() if held == most]


class _Sources:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.of = cache(self._of)

    def _of(self, program: str) -> dict[Source, tuple[set[str], set[str], bool]]:
        """For each source: the files that it names, its known top-level keys, and whether a class is built of it."""
        trace, loads = trace_of(program, self._tree), self._tree.shared(Schemas).loads(program, deep=True)
        found: dict[Source, tuple[set[str], set[str]]] = {
            source: (set(_files_of(source, trace, program, self._tree)), set())
            for source in trace.sources
            if source.kind != "parser" and source.reader not in (loaders.ARGPARSE.name, loaders.CLICK.name)
        }
        for key in trace.reads:
            if key.source in found and key.source.kind == "document":
                found[key.source][1].add(key.keys[0])
        for load in loads:
            if load.source in found and (load.source.kind == "document" or load.loader.checks != "nothing"):
                owners = (load.schema, *load.schema.commands.values())
                found[load.source][1].update(load.keys[:1] or (key for one in owners for key in one.by_key))
        built = {load.source for load in loads if not load.keys and load.loader != loaders.ANNOTATION}
        return {source: (*found[source], source in built) for source in found}


def _files_of(source: Source, trace: Trace, program: str, tree: Tree) -> Iterator[str]:
    texts = _texts(source.file, trace, tree, 0) if source.kind == "document" else []
    for end, text in enumerate(texts):
        if text.endswith(CONFIG_SUFFIXES):
            start = max((at + 1 for at in range(end) if texts[at].endswith(CONFIG_SUFFIXES)), default=0)
            written = (posixpath.join(*texts[at : end + 1]) for at in range(start, end + 1))
            paths = (tree.snapshot.resolve(posixpath.join(one, tail)) for tail in written for one in parents(program))
            if path := next((path for path in paths if path and path in tree.snapshot), None):
                yield path


def _texts(formula: Formula, trace: Trace, tree: Tree, depth: int) -> list[str]:
    """The strings of which a path is made, in order. An argument stands for its defaults."""
    found = []
    for part in parts_of(formula):
        if isinstance(part, Key) and part.source.kind == "arguments" and part.keys and not depth:
            for given in (*_defaults(part, trace), *trace.written.get(part.child(), ())):
                found += [text for one in alternatives_of(given) for text in _texts(one, trace, tree, 1)]
        elif isinstance(part, Code) and part.written.term.kind == "import":
            scalar = scalar_of(part.written.term, part.written.path, tree.shared(Program))
            found += [scalar[0]] if scalar and isinstance(scalar[0], str) else []
        elif text := text_of(part):
            found.append(text)
    return found


def _defaults(argument: Key, trace: Trace) -> Iterator[Formula]:
    for parser, calls in trace.parsers.items():
        for call in calls if replace(parser.source, kind="arguments") == argument.source else ():
            names = (text_of(one) or "" for one in (*call.arguments.positional, call.arguments.get(None, "dest")))
            default = call.arguments.get(None, "default")
            if default and argument.keys[0] in (name.lstrip("-").replace("-", "_") for name in names):
                yield default
