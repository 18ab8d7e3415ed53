"""Which entry points each config is run with."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, KeysView
from itertools import pairwise
from typing import Literal, NamedTuple

from reviewer import Evidence, Tree, is_test
from reviewer.configs.composer import Composer
from reviewer.configs.hydra_code import HydraCode
from reviewer.configs.hydra_sources import SearchPath
from reviewer.repo.paths import matches
from reviewer.semantics.units import Units
from reviewer.syntax.python.outline import Definition
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES

from ..recipes.commands import Command, Word
from ..recipes.mentions import SCRIPTS, mentions
from ..recipes.places import Places
from .targets import target_of
from .terms import KeyPath
from .tracing import LOADER

_CONFIG_FLAG = re.compile(r"-c|--(config|cfg|conf|yaml)([-_](path|file))?|CONFIG(_FILE|_PATH)?")
_DEFAULT_PATH = re.compile(r"""((?:["'][\w./-]+["']\s*[,/]\s*){0,6}["'][\w./-]+\.ya?ml["'])""")
_OVERRIDE = re.compile(r"(?:\+{0,2}|--)([\w.]+)(=|$)")
_LEAST_LIKENESS = 0.75

Kind = Literal["named", "implied", "guessed"]


class Script(NamedTuple):
    """An entry point. Hydra hands its config to `function`; any other script loads one itself."""

    path: str
    function: str = ""


class Link(NamedTuple):
    """Why a config is taken to run with a script.

    A "named" link is written down. An "implied" one follows from a parent config or from Hydra's folder, and a
    "guessed" one from a config that looks alike: of several such links, any one may be the true one.
    """

    script: Script
    kind: Kind
    why: Evidence


class Links:
    """Get one with `tree.shared(Links)`.

    `roots` holds each Hydra script's config folder, and `overridden` the keys that commands give each script.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._composer = tree.shared(Composer)
        self._scripts = {path: Script(path) for path in _loading_scripts(tree)} if self._composer.files else {}
        self.roots: dict[str, str] = {}
        self._named: defaultdict[str, dict[Script, Link]] = defaultdict(dict)
        self.overridden: defaultdict[tuple[Script, str], set[KeyPath]] = defaultdict(set)
        self._defaults: dict[Script, str] = {}
        self._link_by_hydra()
        self._link_by_settings()
        self._link_by_default_paths()
        self._link_by_commands()
        self._link_by_class_names()

    def of(self, config: str) -> list[Link]:
        """A config's links, all of one kind. A fragment has none."""
        if config in self._named:
            return list(self._named[config].values())
        run = self._composer.run(config)
        if not self._scripts or self._composer.is_included(config) or is_test(config):
            return []
        inherited = {
            script: Link(
                script, "implied", Evidence(f"it extends a config of `{script.path}`", include.path, include.line)
            )
            for include in run.includes
            for script in self._named.get(include.parent, ())
        }
        return list(inherited.values()) or self._by_hydra_folder(config) or self._by_likeness(config)

    def _by_hydra_folder(self, config: str) -> list[Link]:
        scripts = [self._scripts[path] for path, root in self.roots.items() if root == posixpath.dirname(config)]
        defaults = [self._defaults[script] for script in scripts if script in self._defaults]
        is_whole = any(self._likeness(config, default) >= _LEAST_LIKENESS for default in defaults)
        kind: Kind = "implied" if is_whole else "guessed"
        return [Link(script, kind, Evidence(f"it is in the config folder of `{script.path}`")) for script in scripts]

    def _by_likeness(self, config: str) -> list[Link]:
        units = self._tree.shared(Units)
        unit = units.likely_unit(config)
        likeness = {other: self._likeness(config, other) for other in self._named if units.likely_unit(other) == unit}
        best = max([_LEAST_LIKENESS, *likeness.values()])
        links = {
            script: Link(script, "guessed", Evidence(f"it has the sections of a config of `{script.path}`", other))
            for other, score in likeness.items()
            if score == best
            for script in self._named[other]
        }
        return list(links.values())

    def _likeness(self, config: str, other: str) -> float:
        """The share of their top-level keys that two configs have in common, if there are enough to tell by."""
        own, theirs = self._sections(config), self._sections(other)
        return len(own & theirs) / len(own | theirs) if len(theirs) > 2 else 0

    def _sections(self, config: str) -> KeysView[str]:
        return self._composer.compose(self._composer.run(config)).entries.keys()

    def _name(self, config: str | None, script: Script, why: Evidence) -> None:
        if config and config in self._composer.files:
            self._named[config].setdefault(script, Link(script, "named", why))

    def _hydra_config(self, root: str, name: str) -> str | None:
        return self._composer.sources.find(SearchPath((root,)), name) if name else None

    def _link_by_hydra(self) -> None:
        for start in self._tree.shared(HydraCode).entry_points if self._composer.files else ():
            outline = self._tree.outline(start.path)
            function = next((item for item in outline.definitions if item.line > start.line), None) if outline else None
            if function and _takes_config_first(function) and not is_test(start.path):
                script = self._scripts[start.path] = Script(start.path, function.name)
                self.roots[start.path] = start.root
                if config := self._hydra_config(start.root, start.config_name):
                    self._defaults[script] = config
                    self._name(config, script, Evidence("it is this entry point's default", start.path, start.line))

    def _link_by_settings(self) -> None:
        for path, patterns in self._tree.settings.recipes.entry_points.items():
            if path not in self._tree.snapshot:
                self._tree.skip(None, f"[recipes] entry-points names {path}, which is not in the tree")
                continue
            script = self._scripts.setdefault(path, Script(path))
            for config in self._composer.files:
                if matches(patterns, config):
                    self._name(config, script, Evidence(f"`[recipes] entry-points` gives it to `{path}`"))

    def _link_by_default_paths(self) -> None:
        for script in self._scripts.values():
            source = self._tree.source(script.path)
            for match in _DEFAULT_PATH.finditer(source.text) if source and not script.function else ():
                assert source
                line = source.line_at(match.end())
                if re.search("config|cfg", " ".join(source.lines[max(line - 5, 0) : line]), re.IGNORECASE):
                    config = self._file("/".join(re.findall(r"[\w.-]+", match[1])), script.path)
                    self._name(config, script, Evidence("it is this entry point's default", script.path, line))
                    if config:
                        self._defaults.setdefault(script, config)

    def _link_by_class_names(self) -> None:
        """A launcher may take the class to run from the config, as in `recipe: Finetune`."""
        owners = defaultdict(list)
        for script in self._scripts.values():
            source = self._tree.source(script.path)
            for name in re.findall(r"\nclass (\w+)", source.text if source else ""):
                owners[name].append(script)
        for path, file in self._composer.files.items() if owners else ():
            node = file.body.entries.get("recipe")
            if node and len(scripts := owners.get((target_of(node) or node).text.rpartition(".")[2], [])) == 1:
                self._name(path, scripts[0], Evidence(f"it names a class of `{scripts[0].path}`", path, node.line))

    def _link_by_commands(self) -> None:
        names = {posixpath.basename(path) for path in self._scripts}
        names |= {"." + name.removesuffix(".py") + " " for name in names}
        pages = self._tree.mentioning(names, self._tree.paths(*MARKDOWN_SUFFIXES, *SCRIPTS)) if names else []
        for page, found in mentions(self._tree, pages).items():
            for command in found.commands:
                if script := self._scripts.get(self._tree.shared(Places).program_of(command, page) or ""):
                    config = self._config_in(command, script, page)
                    line = command.program.line if command.program else 1
                    self._name(config, script, Evidence(f"this command runs it with `{script.path}`", page, line))
                    self.overridden[script, config or ""].update(_overridden_keys(command))

    def _config_in(self, command: Command, script: Script, page: str) -> str | None:
        options = dict(_options(command))
        if script.function:
            folder = options.get("--config-path") or options.get("-cp")
            root = posixpath.join(posixpath.dirname(script.path), folder) if folder else self.roots[script.path]
            name = options.get("--config-name") or options.get("-cn")
            return self._hydra_config(posixpath.normpath(root), name) if name else self._defaults.get(script)
        written = next((value for flag, value in options.items() if _CONFIG_FLAG.fullmatch(flag)), options.get(""))
        if written and re.fullmatch(r"\$\{?\w+\}?", written):
            # A launcher that works out its config's path is named after that config.
            written = f"{posixpath.splitext(posixpath.basename(page))[0]}.yaml"
        return (
            self._file(re.sub(r"^\$\{?\w+\}?/", "", written), page, command.folder)
            if written
            else self._defaults.get(script)
        )

    def _file(self, written: str, page: str, folder: str = "") -> str | None:
        found = self._tree.shared(Places).find(written, page, folder)
        return found[0] if len(found) == 1 else None


def _takes_config_first(function: Definition) -> bool:
    """Whether Hydra calls a function, and no other decorator may put arguments before the config."""
    is_direct = len(function.decorators) == 1 or len(function.parameters) == 1
    return is_direct and any("hydra" in name for name in function.decorators)


def _loading_scripts(tree: Tree) -> Iterator[str]:
    for path in tree.mentioning(["__main__"], [path for path in tree.paths(".py") if not is_test(path)]):
        if (source := tree.source(path)) and LOADER.search(source.text):
            yield path


def _options(command: Command) -> Iterator[tuple[str, str]]:
    """Each flag or variable with its value. A YAML file that follows no flag has the empty one."""
    for before, word in pairwise([Word("", 0), *command.environment, *command.arguments]):
        name, equals, value = word.text.partition("=")
        if equals:
            yield name, value
        elif before.text.startswith("-") and "=" not in before.text:
            yield before.text, word.text
        elif word.text.endswith(YAML_SUFFIXES):
            yield "", word.text


def _overridden_keys(command: Command) -> Iterator[KeyPath]:
    for word in command.arguments:
        if (match := _OVERRIDE.match(word.text)) and (match[2] or word.text.startswith("--")):
            yield tuple(match[1].split("."))
