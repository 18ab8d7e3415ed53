"""A whole config together with what one of its programs does with it."""

import posixpath
from collections import Counter, defaultdict
from functools import cache, cached_property
from typing import Any

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import HydraCode
from reviewer.configs.hydra_entries import Entry, Place
from reviewer.configs.linked.affected import edited_configs
from reviewer.configs.linked.documents import CONFIG_SUFFIXES, Documents, SetKeys
from reviewer.configs.linked.links import Link, Links
from reviewer.configs.merging import under
from reviewer.configs.references import dereference, look_up
from reviewer.repo.paths import is_within
from reviewer.repo.roles import is_test
from reviewer.semantics.libraries import loaders
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Schema
from reviewer.semantics.tracing.formulas import Found, Key
from reviewer.semantics.tracing.trace import Reachability, Read
from reviewer.semantics.tracing.tracer import trace_of
from reviewer.semantics.units import Units
from reviewer.syntax.yaml_nodes import Keys, Node
from reviewer.tree import Tree

_MOST_MISSING = 0.25
_FEW = 2


class Launch:
    """One config as one program sees it. `reachability` says which of the program's places its run comes to."""

    def __init__(self, tree: Tree, path: str, link: Link) -> None:
        assert link.source
        self._tree = tree
        self.path = path
        self.config = tree.shared(Documents).composed(path)
        self.link = link
        self.root = Key(link.source)
        self.trace = trace_of(link.program, tree)
        self.reachability = Reachability(self.value)
        self._overridden = tree.shared(Links).overridden(path, link.program)
        self._schemas = cache(self._schemas_at)
        self.is_supplied = cache(self._is_supplied)

    def value(self, key: Key) -> Any:
        """What the code finds at a key."""
        if key.source != self.root.source:
            return Found.UNKNOWN
        if (value := value_at(self.config, key.keys)) is Found.ABSENT:
            return Found.UNKNOWN if self.trace.may_create(key) or self.is_supplied(key.keys) else value
        return Found.UNKNOWN if self.trace.may_set(key) else value

    @cached_property
    def reads(self) -> dict[Keys, list[Read]]:
        """The program's reads of this config."""
        return self.trace.reads_of(self.root.source)

    @cached_property
    def failing_reads(self) -> dict[Keys, tuple[Read, bool]]:
        """For each absent key, a read without a default, and whether it is surely reached.

        Empty if so much is absent that this file must be a part of something else, or another kind of file.
        """
        failing = {}
        for keys, reads in self.reads.items() if self.root.source not in self.trace.lenient else ():
            if lacks(self.config, keys) and self.value(self.root.child(*keys)) is Found.ABSENT:
                reached = [(read, self.reachability.reaches(read.place)) for read in reads if read.required]
                possible = [(read, bool(truth)) for read, truth in reached if truth is not False]
                if possible and not self._is_set_elsewhere(keys):
                    failing[keys] = max(possible, key=lambda item: item[1])
        sure = [keys for keys, (_, surely) in failing.items() if surely]
        present = [keys for keys in self.reads if self.config.at(keys)]
        is_fragment = len(sure) > max(_FEW, len(present) * _MOST_MISSING) or sum(len(one) == 1 for one in sure) > _FEW
        return {} if is_fragment or not (present or self._is_hydras) else failing

    def is_declared(self, keys: Keys) -> bool:
        """Whether any config or schema knows a key. If none does, a read of it is at fault, and not the config."""
        in_schema = any(keys[-1] in schema.options for schema in self._schemas(keys[:-1]) or ())
        return in_schema or keys in self._group_keys or keys in self._tree.shared(SetKeys).setters

    @property
    def _is_hydras(self) -> bool:
        return self.root.source.reader == loaders.HYDRA.name

    @cached_property
    def _has_an_unread_schema(self) -> bool:
        """Hydra lays a file over the stored schema of the same name."""
        stem = posixpath.splitext(posixpath.basename(self.path))[0]
        is_stored = self._is_hydras and self._tree.shared(HydraCode).may_store("", stem)
        return is_stored and ("", stem) not in self.trace.stored

    def _schemas_at(self, keys: Keys) -> list[Schema] | None:
        """The schemas of a section. None if it becomes an object of a class that is not known."""
        found = [load.schema for load in self.link.loads if load.keys == keys]
        if self.root.child(*keys) in self.trace.unread_typings:
            return None
        for outer in self._schemas(keys[:-1]) or () if keys else ():
            if option := outer.options.get(keys[-1]):
                inner = self._tree.shared(Schemas).inner(option.shapes, loaders.UNSEEN)
                if not inner and outer.kind != "typeddict" and any(shape.symbol for shape in option.shapes):
                    return None
                found += inner
        return found

    def _is_supplied(self, keys: Keys) -> bool:
        """Whether the command line, a group that is yet to be chosen or a schema gives the key."""
        if self._has_an_unread_schema:
            return True
        if any(keys[: len(given)] == given[: len(keys)] for given in self._overridden) or self._awaits_a_choice(keys):
            return True
        around = ((self._schemas(keys[:at]), keys[at]) for at in range(len(keys)))
        return any(schemas is None or any(_supplies(one, name) for one in schemas) for schemas, name in around)

    def _is_set_elsewhere(self, keys: Keys) -> bool:
        """Whether code beyond the trace is handed the key's section, and some code sets such a key."""
        is_handed_on = self.trace.is_handed_on(self.root.child(*keys[:-1]))
        return is_handed_on and self._tree.shared(CodeNames).sets_in(keys)

    @cached_property
    def _group_keys(self) -> dict[Keys, list[str]]:
        root = self._tree.shared(Links).roots.get(self.link.program)
        return {} if root is None else self._tree.shared(_Groups).keys_under(root)

    def _awaits_a_choice(self, keys: Keys) -> bool:
        """Whether every option sets a key, in a group that the run leaves null, or that is appended to it."""
        groups = self._tree.shared(Composer).run(self.path).groups if self._group_keys.get(keys) else ()
        chosen = {group.key.partition("@")[0]: group.chosen for group in groups}
        return any(
            chosen[group] is None if group in chosen else group.partition("/")[0] != keys[0]
            for group in self._group_keys.get(keys, ())
        )


def value_at(config: Node, keys: Keys) -> Any:
    """A composed config's value as Python data, or why there is none."""
    if (node := dereference(config, keys)) is None:
        found = look_up(config, keys)
        is_absent = found.rest and found.node.kind in ("mapping", "null") and not found.node.has_unseen_keys
        return Found.ABSENT if is_absent else Found.UNKNOWN
    if node.kind == "mapping":
        return node.entries
    return Found.UNKNOWN if node.is_interpolation or node.is_missing or node.kind == "opaque" else node.plain()


def lacks(config: Node, keys: Keys) -> bool:
    """Whether a key's section is there, and the key is not."""
    section = config.at(keys[:-1])
    return section is not None and section.kind == "mapping" and keys[-1] not in section.entries


def affected_launches(tree: Tree) -> dict[str, list[Launch]]:
    """For each whole config that the change can affect, its launches. Use `tree.shared(affected_launches)`.

    A config counts as code does: what it declares decides how its siblings' missing keys are judged.
    """
    changed = [path for path in tree.focus or () if path.endswith((".py", *CONFIG_SUFFIXES)) and not is_test(path)]
    units = {tree.shared(Units).likely_unit(path) for path in changed if not path.startswith(".")}
    edited, found = set(tree.shared(edited_configs)), {}
    for path in tree.shared(Documents).paths if units or edited else ():
        is_near = units and (None in units or tree.shared(Units).likely_unit(path) in (None, *units))
        if (path in edited or is_near) and tree.shared(Documents).is_whole(path):
            links = [link for link in tree.shared(Links).traced(path) if link.source and link.source.kind == "document"]
            launches = [Launch(tree, path, link) for link in links]
            if launches and not tree.shared(Composer).variants(launches[0].config):
                found[path] = launches
    return found


def _supplies(schema: Schema, name: str) -> bool:
    """Whether a read works although the config lacks the key. A TypedDict's object is the mapping itself."""
    if schema.kind == "typeddict" or schema.kind == "signature":
        return False
    if option := schema.options.get(name):
        return not option.required
    is_unseen = schema.opening is not None and schema.opening.by == "a library"
    return name in schema.members or is_unseen or (schema.kind == "pydantic" and name.startswith("model_"))


class _Groups:
    def __init__(self, tree: Tree) -> None:
        self._files = tree.shared(Composer).files
        self.keys_under = cache(self._keys_under)

    def _keys_under(self, root: str) -> dict[Keys, list[str]]:
        """Each key that an option of a Hydra group sets, with the groups of which every option sets it."""
        sizes: Counter[str] = Counter()
        setters: defaultdict[Keys, Counter[str]] = defaultdict(Counter)
        for path, file in self._files.items():
            if is_within(path, root) and (group := posixpath.dirname(path).removeprefix(root).strip("/")):
                package = Place().package_of(Entry(group, ()), file.yaml.package)
                sizes[group] += 1
                for keys, _ in under(tuple(filter(None, package.split("."))), file.body).walk():
                    setters[keys][group] += 1
        return {keys: [one for one in counts if counts[one] == sizes[one]] for keys, counts in setters.items()}
