"""Which program and schema each config is for, or why that is not known."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import HydraCode
from reviewer.configs.hydra_sources import SearchPath
from reviewer.configs.linked.documents import NAMED_FILES, Documents
from reviewer.configs.linked.matching import Matcher
from reviewer.configs.linked.sources import files_named_by, loads_for, source_for
from reviewer.configs.linked.targets import named_by, target_of
from reviewer.core.findings import Evidence
from reviewer.repo.paths import matches
from reviewer.repo.roles import is_test
from reviewer.semantics.schemas.catalogue import Schemas
from reviewer.semantics.schemas.mentions import CodeNames
from reviewer.semantics.schemas.schema import Load
from reviewer.semantics.tracing.formulas import Source
from reviewer.semantics.tracing.tracer import may_load
from reviewer.semantics.units import Units
from reviewer.syntax.yaml_nodes import Keys
from reviewer.tree import Tree

Kind = Literal["named", "implied", "matched", "guessed"]

_LEAST_LIKENESS = 0.75
_MOST_MODELS = 4


class Link(NamedTuple):
    """Why a config is taken to be for a program, a schema or both.

    A "named" link is written down, and an "implied" one follows from a parent, a header or Hydra's folder.
    A "matched" schema holds nearly all of many keys. Of several "guessed" links, any one may be the true one.

    `source` is the config in the program's trace, if it is seen to be read. `loads` are its schemas, by section.
    """

    kind: Kind
    why: Evidence
    program: str = ""
    source: Source | None = None
    loads: tuple[Load, ...] = ()


class Coverage(NamedTuple):
    """What a config is checked against: `links` of its own, those of the configs that it is `part_of`, or `targets`
    that it names. With none of them, `reason` says why.
    """

    links: tuple[Link, ...] = ()
    part_of: tuple[str, ...] = ()
    targets: int = 0
    reason: str = ""


class Links:
    """Get one with `tree.shared(Links)`. All is worked out on demand, so `give` comes before any question.

    `roots` holds each Hydra program's config folder, and `idle_settings` says which settings link nothing.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._documents = tree.shared(Documents)
        self._given: defaultdict[str, dict[str, Evidence]] = defaultdict(dict)
        self._overridden: defaultdict[tuple[str, str], set[Keys]] = defaultdict(set)
        self._by_setting: defaultdict[str, list[Link]] = defaultdict(list)
        self._named = cache(self._find_named)
        self._sections = cache(lambda path: frozenset(self._documents.composed(path).entries))
        self._models = cache(self._find_models)
        self.of = cache(self._find)
        self.described = cache(self._find_described)
        self.traced = cache(self._find_traced)
        self.roots: dict[str, str] = {}
        self.defaults: dict[str, str] = {}
        self.idle_settings = [*self._link_by_entry_points(), *self._link_by_schemas()]
        if self._documents.paths:
            self._link_by_hydra()
            self._link_by_class_names()

    def give(self, config: str, program: str, why: Evidence, overridden: Iterable[Keys] = ()) -> None:
        """Note that a program is run with a config, or with its default if none is named, and with further keys."""
        self._overridden[program, config].update(overridden)
        if config:
            self._given[config].setdefault(program, why)

    def overridden(self, config: str, program: str) -> set[Keys]:
        """The keys that some command gives a program along with a config."""
        is_default = self.defaults.get(program) == config or program in self._naming.get(posixpath.basename(config), ())
        return self._overridden[program, config] | (self._overridden[program, ""] if is_default else set())

    def coverage(self, path: str) -> Coverage:
        """What one of `Documents.paths` is checked against."""
        if fault := self._documents.fault(path):
            return Coverage(reason=fault)
        hosts = self._tree.shared(Composer).hosts(path) if self._documents.is_included(path) else []
        part_of = tuple(host for host in dict.fromkeys(run.path for run in hosts) if self.of(host))
        targets = sum(bool(target_of(node)) for _, node in self._documents.composed(path).walk())
        if (links := tuple(self.described(path))) or part_of or targets:
            return Coverage(links, part_of, targets)
        if program := next(iter(self._given.get(path, ())), None):
            return Coverage(reason=f"`{program}` is run with it, but is not seen to read it")
        return Coverage(reason="no program is seen to load it, and its keys match no schema")

    def suspects(self, config: str) -> set[str]:
        """The files to which a config's `traced` links may lead, found without tracing any."""
        alike = (other for _, paths in self._alike(config) for other in paths)
        found = {*self._in_header(config), *self._of_hydra_folder(config)}
        for one in (config, *self._documents.parents(config), *alike):
            found.update(self._given.get(one, ()), self._naming.get(posixpath.basename(one), ()))
            found.update(path for link in self._by_setting[one] for path in (link.program, link.loads[0].schema.path))
        return found

    def _find(self, config: str) -> list[Link]:
        """A config's links, all of one kind. A Hydra option has none."""
        if found := self.traced(config):
            return found
        is_option = self._documents.is_included(config) and self._tree.shared(Composer).is_option(config)
        return [] if is_option or is_test(config) or self._documents.fault(config) else self.matched(config)

    def _find_described(self, config: str) -> list[Link]:
        """Its links and, where its programs read it but no schema is in sight, the class that its keys match."""
        links = self.of(config)
        if not links or is_test(config) or any(link.loads for link in links):
            return links
        matched = [one for one in self.matched(config) if one.kind == "matched"]
        if len(matched) != 1 or matched[0].loads[0].schema.kind == "signature":
            return links
        return [matched[0]._replace(program=link.program, source=link.source) for link in links]

    def _find_traced(self, config: str) -> list[Link]:
        """Those that do not come from matching its keys."""
        if self._documents.fault(config):
            return []
        if named := [*self._by_setting[config], *self._named(config)]:
            return named
        if is_test(config) or self._documents.is_included(config):
            return []
        ways = (self._inherited, self._by_hydra_folder, self._by_header, self._by_likeness)
        return next(filter(None, (way(config) for way in ways)), [])

    def _link(self, config: str, program: str, kind: Kind, why: Evidence) -> Iterator[Link]:
        if source := source_for(config, program, self._tree):
            yield Link(kind, why, program, source, tuple(loads_for(config, program, source, self._tree)))

    def _find_named(self, config: str) -> list[Link]:
        given = dict(self._given.get(config, {}))
        for program in self._naming.get(posixpath.basename(config), ()):
            if line := files_named_by(program, self._tree).get(config):
                given.setdefault(program, Evidence("it is this entry point's default", program, line))
        return [link for program, why in given.items() for link in self._link(config, program, "named", why)]

    def _inherited(self, config: str) -> list[Link]:
        run = self._tree.shared(Composer).run(config) if self._documents.parents(config) else None
        found: dict[str, Link] = {}
        for include in run.includes if run else ():
            for link in (*self._by_setting[include.parent], *self._named(include.parent)):
                why = Evidence(f"it extends a config of `{link.program or link.loads[0].schema.name}`", *include[:2])
                found.setdefault(link.program, link._replace(kind="implied", why=why))
        return list(found.values())

    def _of_hydra_folder(self, config: str) -> list[str]:
        return [path for path, root in self.roots.items() if root == posixpath.dirname(config)]

    def _by_hydra_folder(self, config: str) -> list[Link]:
        programs = self._of_hydra_folder(config)
        defaults = (self.defaults[program] for program in programs if program in self.defaults)
        is_whole = any(_likeness(self._sections(config), self._sections(one)) >= _LEAST_LIKENESS for one in defaults)
        kind: Kind = "implied" if is_whole else "guessed"
        whys = ((program, Evidence(f"it is in the config folder of `{program}`")) for program in programs)
        return [link for program, why in whys for link in self._link(config, program, kind, why)]

    def _in_header(self, config: str) -> dict[str, int]:
        """The comment that opens a config may name its program, by the file's name or by one of several words."""
        source = self._tree.source(config)
        header = takewhile(lambda line: line.startswith("#") or not line.strip(), source.lines if source else ())
        names = [(word, number) for number, line in enumerate(header, 1) for word in line.split()]
        return {program: number for word, number in names[::-1] for program in self._programs.get(word, ())}

    def _by_header(self, config: str) -> list[Link]:
        if len(named := self._in_header(config)) != 1:
            return []
        ((program, line),) = named.items()
        return list(self._link(config, program, "implied", Evidence(f"its header names `{program}`", config, line)))

    @cached_property
    def _programs(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._tree.shared(may_load).intersection(self._tree.shared(CodeNames).files_with("__main__")):
            name = posixpath.basename(path)
            for word in {path, name, *[name.removesuffix(".py")] * ("_" in name)}:
                found[word].append(path)
        return {word: paths for word, paths in found.items() if len(paths) == 1}

    def _alike(self, config: str) -> list[tuple[float, list[str]]]:
        """The named configs that have most of a config's sections, the likest first."""
        unit, own = self._tree.shared(Units).likely_unit(config), self._sections(config)
        scored = sorted((-_likeness(own, keys), paths) for keys, paths in self._models(unit).items())
        return [(-score, paths[:_MOST_MODELS]) for score, paths in scored if -score >= _LEAST_LIKENESS]

    def _by_likeness(self, config: str) -> list[Link]:
        scored = self._alike(config)
        found: dict[str, Link] = {}
        for score, paths in scored:
            if found and score != scored[0][0]:
                break
            for other in paths:
                for link in self._named(other):
                    why = Evidence(f"it has the sections of a config of `{link.program}`", other)
                    found.setdefault(link.program, link._replace(kind="guessed", why=why))
        return list(found.values())

    def _find_models(self, unit: str | None) -> dict[frozenset[str], list[str]]:
        """A unit's configs that may be named, by their top-level keys."""
        found = defaultdict(list)
        for path in self._documents.paths:
            may_be_named = self._given.get(path) or posixpath.basename(path) in self._naming
            if may_be_named and self._tree.shared(Units).likely_unit(path) == unit:
                found[self._sections(path)].append(path)
        return found

    def matched(self, config: str) -> list[Link]:
        """The links that come from matching a config's keys, whatever others it has."""
        found = []
        for load, program, held, is_sure in self._tree.shared(Matcher).best(self._documents.composed(config)):
            why = Evidence(
                f"{held} of its keys are options of `{load.schema.name}`", load.schema.path, load.schema.line
            )
            found.append(Link("matched" if is_sure else "guessed", why, program, None, (load,)))
        return found

    @cached_property
    def _naming(self) -> dict[str, list[str]]:
        """By a file's name, the programs whose text has it: a cheap way to avoid tracing the rest."""
        found = defaultdict(list)
        programs = sorted(path for path in self._tree.shared(may_load) if not is_test(path))
        for path, names in self._tree.readable_facts(NAMED_FILES, programs).items():
            for name in names:
                found[name].append(path)
        return found

    def _link_by_hydra(self) -> None:
        for start in self._tree.shared(HydraCode).entry_points:
            if not is_test(start.path):
                self.roots[start.path] = start.root
                sources = self._tree.shared(Composer).sources
                if start.config_name and (config := sources.find(SearchPath((start.root,)), start.config_name)):
                    self.defaults[start.path] = config
                    self.give(config, start.path, Evidence("it is this entry point's default", start.path, start.line))

    def _link_by_entry_points(self) -> Iterator[str]:
        for program, patterns in self._tree.settings.recipes.entry_points.items():
            configs = [path for path in self._documents.paths if matches(patterns, path)]
            if program not in self._tree.snapshot:
                yield f"[recipes] entry-points names {program}, which is not in the tree"
            elif not configs:
                yield f"[recipes] entry-points links nothing to {program}: its patterns match no config"
            for config in configs if program in self._tree.snapshot else ():
                self.give(config, program, Evidence(f"`[recipes] entry-points` gives it to `{program}`"))

    def _link_by_schemas(self) -> Iterator[str]:
        for name, patterns in self._tree.settings.configs.schemas.items():
            configs = [path for path in self._documents.paths if matches(patterns, path)]
            target = named_by(name, configs[0], self._tree) if configs else None
            if not (target and (schema := self._tree.shared(Schemas).of(target))):
                reason = "its options cannot be read" if configs else "its patterns match no config"
                yield f"[configs] schemas links nothing to {name}: {reason}"
                continue
            load, program = self._tree.shared(Matcher).load_of(schema)
            why = Evidence(f"`[configs] schemas` gives it to `{schema.name}`", schema.path, schema.line)
            for config in configs:
                self._by_setting[config].append(Link("named", why, program, None, (load,)))

    def _link_by_class_names(self) -> None:
        """A launcher may take the class to run from the config, as in `recipe: Finetune`."""
        names = self._tree.shared(CodeNames)
        for path, file in self._tree.shared(Composer).files.items():
            node = file.body.entries.get("recipe")
            name = (target_of(node) or node).text.rpartition(".")[2] if node else ""
            holding = set(names.files_with(name)).intersection(names.files_with("__main__")) if name else ()
            programs = [one for one in holding if (outline := self._tree.outline(one)) and outline.get(name)]
            if node and len(programs) == 1:
                self.give(path, programs[0], Evidence(f"it names a class of `{programs[0]}`", path, node.line))


def _likeness(own: frozenset[str], theirs: frozenset[str]) -> float:
    """The share of their top-level keys that two configs have in common, if there are enough to tell by."""
    return len(own & theirs) / len(own | theirs) if len(theirs) > 2 else 0
