"""Each mapping of a config, with the schemas that describe it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reviewer.configs.composer import Composer
from reviewer.configs.linked.affected import affected_configs
from reviewer.configs.linked.documents import Documents
from reviewer.configs.linked.links import Link, Links
from reviewer.configs.linked.targets import named_by, target_of
from reviewer.configs.references import references_in
from reviewer.semantics.libraries import loaders
from reviewer.semantics.libraries.loaders import Loader
from reviewer.semantics.schemas.catalogue import Schemas, loader_for
from reviewer.semantics.schemas.schema import Schema, Shape
from reviewer.semantics.tracing.formulas import Key
from reviewer.semantics.tracing.trace import Trace
from reviewer.semantics.tracing.tracer import trace_of
from reviewer.syntax.yaml_nodes import MERGE_KEY, Keys, Node
from reviewer.tree import Tree

Fit = tuple[Schema, Loader]


@dataclass(eq=False)
class Linked:
    """A composed config with its links, and the root of the config in each trace that reads it."""

    path: str
    config: Node
    links: Sequence[Link]
    traces: list[tuple[Trace, Key]]

    @property
    def is_followed(self) -> bool:
        """Whether its links are written down, or follow from one that is."""
        return bool(self.links) and self.links[0].kind in ("named", "implied")

    @cached_property
    def referred_to(self) -> frozenset[str]:
        """The names that its interpolations use. A fragment's place is not known, so names decide."""
        texts = (node.text for _, node in self.config.walk() if node.is_interpolation)
        return frozenset(key for text in texts for reference in references_in(text) for key in reference.keys)


@dataclass(eq=False)
class Section:
    """A mapping, which must suit one of `fits`. With `by_target` they come from a `_target_`, and not from a link.

    It `is_converted` if code of the project's may rewrite it before it is checked.
    """

    within: Linked
    keys: Keys
    node: Node
    fits: list[Fit] = field(default_factory=list)
    by_target: bool = False
    is_converted: bool = False

    def entries(self) -> Iterator[tuple[str, Node]]:
        """The keys that reach the program, and are not the loader's own."""
        for name, node in self.node.entries.items():
            if not (name.startswith("_") or name == MERGE_KEY or (*self.keys, name)[0] == "hydra"):
                yield name, node


def affected_sections(tree: Tree) -> list[Section]:
    """The sections of every config that a change can affect. Use `tree.shared(affected_sections)`."""
    found: list[Section] = []
    seen = set()
    for path in tree.shared(affected_configs):
        for host, config in tree.shared(Documents).runs(path):
            if (host, id(config)) not in seen:
                seen.add((host, id(config)))
                found += sections_of(host, config, tree)
    return found


def sections_of(path: str, config: Node, tree: Tree, links: Sequence[Link] | None = None) -> Iterator[Section]:
    """The sections of a config, as it is composed in one run. `links` stand in for its own."""
    links = tree.shared(Links).described(path) if links is None else links
    traces = [(trace_of(link.program, tree), Key(link.source)) for link in links if link.source]
    if not tree.shared(Composer).variants(config):
        linked = Linked(path, config, links, traces)
        yield from _Walk(linked, tree).sections(Section(linked, (), config))


class _Walk:
    def __init__(self, linked: Linked, tree: Tree) -> None:
        self._linked = linked
        self._tree = tree
        self._schemas = tree.shared(Schemas)
        self._loaded: dict[Keys, list[Fit]] = {}
        for load in (load for link in linked.links for load in link.loads):
            self._loaded.setdefault(load.keys, []).append((load.schema, load.loader))

    def sections(self, section: Section) -> Iterator[Section]:
        """A section, which has the schemas that those around it give it, and all within it."""
        node, keys = section.node, section.keys
        if target := target_of(node):
            section = replace(section, fits=self._of_target(target), by_target=True, is_converted=False)
            if "class_path" in node.entries:
                if arguments := node.entries.get("init_args"):
                    yield from self.sections(replace(section, keys=(*keys, "init_args"), node=arguments))
                return
        elif not section.by_target:
            fits = _built_first([*section.fits, *self._loaded.get(keys, ())])
            section = Section(section.within, keys, node, fits, is_converted=section.is_converted)
        if node.kind == "mapping":
            yield section
        for name, child in node.children():
            if child.entries or child.items:
                options = [(one.by_key[name], loader) for one, loader in section.fits if name in one.by_key]
                is_converted = section.is_converted or any(option.converted for option, _ in options)
                inner = Section(section.within, (*keys, name), child, [], section.by_target, is_converted)
                yield from self._typed(inner, [(option.shapes, loader) for option, loader in options])

    def _typed(self, section: Section, declared: list[tuple[tuple[Shape, ...], Loader]]) -> Iterator[Section]:
        node = section.node
        kinds = {shape.kind for shapes, _ in declared for shape in shapes} - {"none"}
        if kinds == {"list" if node.items else "mapping"} and not target_of(node):
            items = [(tuple(item for shape in shapes for item in shape.items), loader) for shapes, loader in declared]
            yield from [section] if node.entries else ()
            for name, child in node.children():
                if child.entries or child.items:
                    yield from self._typed(replace(section, keys=(*section.keys, name), node=child), items)
            return
        choices = [(self._schemas.inner(shapes, loader), loader) for shapes, loader in declared if node.entries]
        fits = [(one, _inner_loader(one, loader)) for schemas, loader in choices for one in schemas]
        is_known = all(schemas for schemas, _ in choices)
        yield from self.sections(replace(section, fits=list(dict.fromkeys(fits)) if is_known else []))

    def _of_target(self, target: Node) -> list[Fit]:
        named = named_by(target.text, target.path or self._linked.path, self._tree)
        schema = self._schemas.of(named) if named else None
        return [(schema, loader_for(schema, loaders.CALL))] if schema else []


def _inner_loader(schema: Schema, outer: Loader) -> Loader:
    """A loader that does not nest leaves a section as it is, whatever its annotation."""
    return loader_for(schema, outer) if outer.nests else loaders.ANNOTATION


def _built_first(fits: list[Fit]) -> list[Fit]:
    """An annotation adds nothing to a loader that builds the same class."""
    built = {schema for schema, loader in fits if loader != loaders.ANNOTATION}
    return list(dict.fromkeys(fit for fit in fits if fit[1] != loaders.ANNOTATION or fit[0] not in built))
