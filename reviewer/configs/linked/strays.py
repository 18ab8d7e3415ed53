"""Keys that have no place in the schema or code that their section is given to."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Literal, NamedTuple

from reviewer.configs.linked.documents import SetKeys, place_of
from reviewer.configs.linked.renames import Rename, renames_of
from reviewer.configs.linked.sections import Fit, Section
from reviewer.core.findings import Evidence, Location
from reviewer.repo.roles import is_test
from reviewer.semantics.libraries import loaders
from reviewer.semantics.modules import Symbol
from reviewer.semantics.program import Program
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Schema
from reviewer.semantics.tracing.trace import around
from reviewer.semantics.values.kinds import Class
from reviewer.semantics.vocabulary import Vocabulary, near_spelling
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.tree import Tree

Fate = Literal["refused", "dropped", "unread"]

_MOST_LOOKED_AT = 2
_SHORTEST_LONE_NAME = 6
_FEWEST_SIBLINGS = 2


class Stray(NamedTuple):
    """A key and its `fate`. It `raises` if the run surely fails on it, and `near` is the name that may be meant.

    An `unused` model declares it, and no code makes that model a part of the schema.
    """

    keys: Keys
    location: Location
    fate: Fate
    evidence: tuple[Evidence, ...]
    schema: Schema | None = None
    near: str | None = None
    is_sure: bool = True
    raises: bool = False
    rename: Rename | None = None
    unused: Schema | None = None


def strays_in(section: Section, tree: Tree) -> Iterator[Stray]:
    """By resolution, then by history, then by vocabulary."""
    named = ((name, node) for name, node in section.entries() if name.isidentifier())
    extra = [(name, node) for name, node in named if not _is_taken(name, section, tree)]
    if section.by_target and section.fits and _is_taken_apart(section, [name for name, _ in extra], tree):
        return
    for name, node in extra:
        if node.anchor or name in section.within.referred_to or not node.path:
            continue
        key = _Key(name, node, section, tree)
        if stray := key.by_schema() or key.by_history() or key.by_reads() or key.by_vocabulary():
            # A test's config may be wrong on purpose.
            yield stray._replace(is_sure=False) if is_test(node.path) else stray


def closest(name: str, others: Iterable[str], likeness: float = 0.8) -> str | None:
    """The name that is likeliest to be meant, for a hint on a key that is known to be wrong."""
    choices = sorted(others)
    return near_spelling(name, choices) or next(iter(get_close_matches(name, choices, n=1, cutoff=likeness)), None)


def _is_taken(name: str, section: Section, tree: Tree) -> bool:
    if any(name in schema.by_key for schema, _ in section.fits):
        return True
    # Code that still reads a field which the schema has lost is left behind too, unless it picks the key by its text.
    if section.fits and renames_of(name, tree) and not tree.shared(CodeNames).has(name, "quoted"):
        return False
    keys = (*section.keys, name)
    return any(root.child(*keys) in trace.reads for trace, root in section.within.traces)


def _is_taken_apart(section: Section, extra: list[str], tree: Tree) -> bool:
    """Whether code reads so many of the keys itself that it cannot be calling the target with them."""
    names, schema = tree.shared(CodeNames), section.fits[0][0]
    if len(schema.options) == 1 and extra:
        own = names.in_file(schema.path).roles
        return any(name in own.get(role, ()) for name in extra for role in ("attribute", "keyed"))
    is_closed = schema.opening is None and len(extra) > _MOST_LOOKED_AT
    return is_closed and sum(names.has(name, "attribute", "quoted") for name in extra) > _MOST_LOOKED_AT


def _fate(fit: Fit) -> Fate:
    schema, loader = fit
    fate = schema.unknown_keys if loader.unknown_keys == "declared" else loader.unknown_keys
    if fate == "kept" or schema.unknown_keys == "kept":
        return "unread"
    return "dropped" if fate == "dropped" or loader == loaders.UNSEEN else "refused"


class _Key:
    def __init__(self, name: str, node: Node, section: Section, tree: Tree) -> None:
        self._name = name
        self._section = section
        self._tree = tree
        self._names = tree.shared(CodeNames)
        self._keys = (*section.keys, name)
        self._place = place_of(node, self._keys)

    def by_schema(self) -> Stray | None:
        """A closed schema lacks the key, or an open one does and no code knows it."""
        section, name, linked = self._section, self._name, self._section.within
        if not section.fits:
            return None
        schema, fates = section.fits[0][0], {_fate(fit) for fit in section.fits}
        fate: Fate = "unread" if "unread" in fates else "dropped" if "dropped" in fates else "refused"
        openings = {one.opening.by for one, _ in section.fits if one.opening}
        if section.is_converted or self._may_go_elsewhere():
            openings.add("design")
        is_followed = section.by_target or linked.is_followed
        rename = next((one for one in renames_of(name, self._tree) if self._was_declared(one)), None)
        known = {key: option for one, _ in section.fits for key, option in one.by_key.items()}
        near = (rename and rename.new) or closest(name, known.keys() - section.node.entries.keys())
        steps = [Evidence(f"`{schema.name}` is defined here", schema.path, schema.line)]
        steps += [] if section.by_target else [linked.links[0].why]
        stray = Stray(self._keys, self._place, fate, tuple(steps), schema, near, rename=rename)
        is_closed = not openings and fate != "unread"
        raises = is_closed and fate == "refused" and is_followed and not is_test(self._place.path)
        if rename and not self._names.has(name, "taken") and (is_closed or not self._is_still_read(openings)):
            return stray._replace(raises=raises and not self._names.has(name, "quoted"))
        if self._names.has(name, "named"):
            if fate == "dropped" and not section.by_target and (unused := self._unused_model(schema)):
                return stray._replace(unused=unused, near=None)
            if not (is_closed and is_followed) or self._names.has(name, "taken"):
                return None
            is_looked_at = self._names.has(name, "attribute", "quoted")
            return stray._replace(is_sure=near is not None or not (is_looked_at and section.by_target))
        is_typo = near_spelling(name, known) is not None
        if is_closed or (openings == {"our code"} and fate != "unread"):
            is_likely = is_followed or is_typo or linked.links[0].kind == "matched"
            return stray._replace(raises=raises) if is_likely else None
        if is_typo:
            return stray._replace(fate="unread", near=near_spelling(name, known))
        if openings or section.by_target or self._is_handed_on() or not linked.traces:
            return None
        # A key at the top may be a launcher's, and one deep down a library's.
        return stray._replace(is_sure=near is not None or (len(self._keys) == 2 and is_followed))

    def by_history(self) -> Stray | None:
        """The change removed the last field of this name, from a class that had the section's other keys."""
        for rename in renames_of(self._name, self._tree):
            assert self._tree.change
            owner = rename.owner
            is_field = owner and owner.definition and owner.definition.kind == "class"
            schema = self._tree.change.base.shared(Schemas).of(Class(owner)) if owner and is_field else None
            others = self._section.node.entries.keys() - {self._name}
            held = len(others & schema.by_key.keys()) if schema else 0
            is_its_own = schema and held >= max(min(_FEWEST_SIBLINGS, len(others)), len(others) / 2)
            is_gone = not self._names.has(self._name, "declared", "keyed") and not self._section.fits
            if schema and is_its_own and is_gone and (others or self._name not in self._names.words):
                where = (rename.cause.path, rename.cause.line) if rename.cause else (None, None)
                step = Evidence(f"`{schema.name}` had it before this change", *where)
                return Stray(self._keys, self._place, "dropped", (step,), schema, rename.new, rename=rename)
        return None

    def by_reads(self) -> Stray | None:
        """No code knows the key, and the program reads a like one from this section."""
        reads = {
            key.keys[-1]: found[0]
            for trace, root in self._section.within.traces
            for key, found in trace.reads_below(root.child(*self._section.keys))
        }
        unset = reads.keys() - self._section.node.entries.keys()
        # A library that is handed the section may well know a key that is only like one of ours.
        near = near_spelling(self._name, reads) or (None if self._is_handed_on() else closest(self._name, unset))
        if not near or self._section.by_target or self._names.has(self._name, "named"):
            return None
        return self._misspelt(near, reads[near].path, reads[near].line)

    def by_vocabulary(self) -> Stray | None:
        """No code knows the key, and it is one letter from a setting that the code does know."""
        is_data = self._place.path.endswith(".json") and not self._section.within.links
        if is_data or len(self._name) < _SHORTEST_LONE_NAME or len(self._names.files_with(self._name)) > 2:
            return None
        near = self._names.meant_by(self._name)
        if near is None or near in self._section.node.entries or is_test(self._place.path):
            return None
        known = self._tree.shared(SetKeys)
        # A single word may be any tool's, unless other configs have the one that the code knows.
        is_a_setting = "_" in near or near in known.sections_with
        is_styled_otherwise = near.lower().replace("_", "") == self._name.lower().replace("_", "")
        # `val_loader` is no typo of `eval_loader` where several keys have a `val`.
        differing = set(self._name.split("_")) - set(near.split("_"))
        is_a_word = bool(differing) and all(known.words[word] > _FEWEST_SIBLINGS for word in differing)
        if not is_a_setting or is_styled_otherwise or is_a_word:
            return None
        return self._misspelt(near, self._names.home_of(near, "declared", "attribute", "quoted"), None)

    def _misspelt(self, near: str, path: str | None, line: int | None) -> Stray:
        if path and not line and (source := self._tree.source(path)):
            line = source.line_at(source.text.find(near))
        steps = (Evidence(f"no code mentions `{self._name}`"), Evidence(f"the code knows `{near}`", path, line))
        hint = None if near in self._section.node.entries else near
        return Stray(self._keys, self._place, "unread", steps, near=hint)

    def _unused_model(self, schema: Schema) -> Schema | None:
        """A model in the schema's file that has this field, and whose name stands nowhere but in its definition."""
        outline = self._tree.outline(schema.path)
        if not outline or self._section.within.links[0].kind == "guessed":
            return None
        fields = (one for one in outline.definitions if one.annotation and one.name.endswith(f".{self._name}"))
        for owner in filter(None, (outline.get(one.name.rpartition(".")[0]) for one in fields)):
            if owner.kind == "class" and not self._tree.shared(Vocabulary).occurs_elsewhere(
                owner.name, schema.path, [owner.line]
            ):
                model = self._tree.shared(Schemas).of(Class(Symbol(schema.path, owner)))
                if model and model.kind == schema.kind and self._names.has(self._name, "attribute", "keyed"):
                    return model
        return None

    def _may_go_elsewhere(self) -> bool:
        """Whether code picks the section's keys by computed names, or may unpack it into a library's call instead."""
        keys = ((trace, root.child(*self._section.keys)) for trace, root in self._section.within.traces)
        is_loaded = not self._section.by_target
        return is_loaded and any(key in trace.grown or key in trace.unpacked_elsewhere for trace, key in keys)

    def _is_still_read(self, openings: set[Literal["our code", "a library", "design"]]) -> bool:
        """Whether an open schema's key may still have its effect: a migration quotes it, or a base may have it."""
        is_kept = openings != {"our code"} and self._names.has(self._name, "attribute", "keyed")
        rename = renames_of(self._name, self._tree)[0]
        return is_kept or ("a library" in openings and not rename.new) or self._is_migrated()

    def _is_migrated(self) -> bool:
        """Whether the change itself writes the old name as a string."""
        change, diffs = self._tree.change, self._tree.change.files if self._tree.change else ()
        paths = [diff.path for diff in diffs if diff.path in self._names.files_with(self._name)]
        for path in filter(None, paths):
            assert change
            sides = (
                side.shared(CodeNames).in_file(path).roles.get("quoted", ()) for side in (change.base, change.head)
            )
            if [self._name in quoted for quoted in sides] == [False, True]:
                return True
        return False

    def _was_declared(self, rename: Rename) -> bool:
        """Whether a removed option was one of a class or function that describes this section."""
        owner = rename.owner.definition if rename.owner else None
        name = owner.name.removesuffix(".__init__") if owner else ""
        for schema, _ in self._section.fits:
            symbols = self._tree.shared(Program).classes.order(schema.symbol) if schema.symbol else ()
            names = {one.definition.name for one in symbols if isinstance(one, Symbol) and one.definition}
            if name in names or name in schema.name.split(" + "):
                return True
        return False

    def _is_handed_on(self) -> bool:
        """Whether a section around the key, short of the whole config, goes to code that was not followed."""
        traces = self._section.within.traces
        return any(
            key in trace.handed_on
            for trace, root in traces
            for key in around(root.child(*self._section.keys))
            if key.keys
        )
