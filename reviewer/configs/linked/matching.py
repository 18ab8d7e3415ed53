"""The schemas whose options a config's keys match, for a config that no loader is seen to read."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reviewer.facts.fact import OUTLINE
from reviewer.semantics.imports.importers import Importers
from reviewer.semantics.imports.scan import Scans
from reviewer.semantics.libraries import loaders
from reviewer.semantics.modules import Symbol
from reviewer.semantics.schemas.catalogue import Schemas, loader_for
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Load, Schema
from reviewer.semantics.tracing.formulas import Source
from reviewer.semantics.tracing.tracer import may_load
from reviewer.semantics.values.kinds import Class, Function
from reviewer.semantics.words import Words
from reviewer.syntax.yaml_nodes import Node
from reviewer.tree import Tree

_FEWEST_KEYS = 3
_MANY_KEYS = 8
_LEAST_SHARE = 0.7
_OVERWHELMING = 0.85
_MOST_FILES = 16
_MOST_PROGRAMS = 3
_MOST_RIVALS = 6


class Match(NamedTuple):
    """A schema has `held` of a config's top-level keys. `program` is one that is seen to load it, if there is one."""

    load: Load
    program: str
    held: int
    is_overwhelming: bool


class Matcher:
    """Get one with `tree.shared(Matcher)`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._schemas = tree.shared(Schemas)
        self._candidates = cache(lambda keys: self._schemas_in(self._homes(keys), keys))
        self._homes = cache(self._find_homes)
        self._declared_in = cache(lambda path: list(self._declarations(path)))
        self.load_of = cache(self._find_load)

    def best(self, config: Node) -> list[Match]:
        """The schemas that hold the most of a config's keys, if that is most of them."""
        keys = _own_keys(config)
        scored = [(self._score(config, schema), schema) for schema in self._candidates(keys)]
        best = max((score for score, _ in scored), default=(0, 0))
        rivals = [schema for score, schema in scored if score == best]
        matches = [self._match(keys, *self.load_of(schema)) for schema in rivals[:_MOST_RIVALS]]
        return [one for one in matches if one.held >= _enough_of(keys)] if len(rivals) <= _MOST_RIVALS else []

    def may_lead_to(self, paths: set[str], config: Node) -> bool:
        """Whether one of some files holds a schema that fits a config, or may load one. Its rivals are not read."""
        keys, scans, words = _own_keys(config), self._tree.shared(Scans), self._tree.shared(Words)
        programs = paths & self._tree.shared(may_load)

        def is_near(home: str) -> bool:
            if home in paths:
                return True
            names = scans.of(home).defined
            naming = [one for one in programs if (names & words.of(one)) - scans.of(one).defined]
            return bool(naming) and not self._tree.shared(Importers).transitive([home]).isdisjoint(naming)

        schemas = self._schemas_in(list(filter(is_near, self._homes(keys))), keys)
        return any(len(keys & one.by_key.keys()) >= _enough_of(keys) for one in schemas)

    def _match(self, keys: frozenset[str], load: Load, program: str) -> Match:
        held = [load.schema.by_key[key] for key in keys if key in load.schema.by_key]
        sections = sum(any(shape.kind == "section" for shape in option.shapes) for option in held)
        is_enough = len(held) >= _MANY_KEYS or sections >= _FEWEST_KEYS or bool(program)
        return Match(load, program, len(held), is_enough and len(held) >= _OVERWHELMING * len(keys))

    def _score(self, config: Node, schema: Schema) -> tuple[int, int]:
        """The keys that it holds, and then those that it holds one level down."""
        held = [(node, schema.by_key[key]) for key, node in config.entries.items() if key in schema.by_key]
        inner = (
            any(key in one.by_key for one in self._schemas.inner(option.shapes, loaders.PYDANTIC))
            for node, option in held
            for key in node.entries
        )
        return len(held), sum(inner)

    def _find_homes(self, keys: frozenset[str]) -> list[str]:
        """Only the files that hold the most of the keys are read. A class may inherit most of its fields."""
        names = self._tree.shared(CodeNames)
        if len(names.words.among(keys)) < _enough_of(keys):
            return []
        counts = Counter(path for key in sorted(keys) for path in names.files_with(key))
        ranked = sorted(counts, key=lambda path: (-counts[path], path))[:_MOST_FILES]
        return [path for path in ranked if counts[path] >= max(2, len(keys) / 4)]

    def _schemas_in(self, paths: list[str], keys: frozenset[str]) -> list[Schema]:
        self._tree.readable_facts(OUTLINE, paths)
        targets = (
            target
            for path in paths
            for target, own in self._declared_in(path)
            if len(own & keys) >= (2 if isinstance(target, Class) else _LEAST_SHARE * len(keys))
        )
        found = filter(None, map(self._schemas.of, targets))
        return [schema for schema in found if len(keys & schema.by_key.keys()) >= len(keys) / 2]

    def _declarations(self, path: str) -> Iterator[tuple[Class | Function, set[str]]]:
        outline = self._tree.outline(path)
        fields: dict[str, set[str]] = {}
        for one in outline.definitions if outline else ():
            if one.kind == "variable" and one.annotation:
                owner, _, name = one.name.rpartition(".")
                fields.setdefault(owner, set()).add(name)
        for one in outline.definitions if outline else ():
            if one.kind == "class" and one.name in fields:
                yield Class(Symbol(path, one)), fields[one.name]
            elif one.kind == "function" and "." not in one.name and not one.name.startswith("_"):
                yield Function(Symbol(path, one)), {parameter.name for parameter in one.parameters}

    def _find_load(self, schema: Schema) -> tuple[Load, str]:
        """How a schema is loaded, by its own file or by one of the first few that name it and a loader."""
        naming = self._tree.shared(CodeNames).files_with(schema.name.partition(".")[0])
        programs = sorted(
            self._tree.shared(may_load).intersection(naming), key=lambda path: (path != schema.path, path)
        )
        for program in programs[:_MOST_PROGRAMS]:
            for load in self._schemas.loads(program):
                if load.schema.symbol == schema.symbol and load.loader != loaders.ANNOTATION:
                    return load._replace(keys=()), program
        loader = loader_for(schema, loaders.UNSEEN)
        return Load(schema, loader, Source("document", loader.name, "", 0), (), schema.path, schema.line), ""


def _enough_of(keys: frozenset[str]) -> float:
    return max(_FEWEST_KEYS, _LEAST_SHARE * len(keys))


def _own_keys(config: Node) -> frozenset[str]:
    return frozenset(key for key in config.entries if not key.startswith("_") and key != "hydra")
