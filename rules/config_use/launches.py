"""A composed config together with what one of its entry points does with it."""

import re
from functools import cache, cached_property
from typing import Any, NamedTuple

from reviewer import Location, Tree, is_test
from reviewer.configs.composer import Composer
from reviewer.configs.references import dereference, look_up
from reviewer.semantics.units import Units
from reviewer.syntax.source import MARKDOWN_SUFFIXES, YAML_SUFFIXES
from reviewer.syntax.yaml_nodes import Node

from ..recipes.mentions import SCRIPTS
from .code_words import CodeWords
from .links import Link, Links, Script
from .options import Options
from .schemas import Schema, nested_schemas
from .terms import Found, KeyPath, holds
from .tracing import Tracer
from .usage import Read, Usage
from .vocabulary import Vocabulary, whole_configs

_MOST_MISSING = 0.25
_FEW = 2
_SET_ON_A_CONFIG = r"""c(fg|onf)[\w.\[\]"']*(\.WORD|\[["']WORD["']\])\s*=[^=]"""


class Launch:
    """One config as one script sees it."""

    def __init__(self, tree: Tree, path: str, config: Node, link: Link) -> None:
        self._tree = tree
        self.path = path
        self.config = config
        self.link = link
        self.usage, self.schemas, self._unclear, self._options = tree.shared(_Scripts).facts(link.script)
        self._overridden = tree.shared(Links).overridden.get((link.script, path), set())

    def value(self, key: KeyPath) -> Any:
        """What the code finds at a key."""
        value = Found.UNKNOWN if self.usage.may_set(key) else value_at(self.config, key)
        return Found.UNKNOWN if value is Found.ABSENT and self._is_supplied(key) else value

    @cached_property
    def failing_reads(self) -> dict[KeyPath, tuple[Read, bool]]:
        """For each absent key, a read without a default, and whether it is surely reached.

        Empty if so much is absent that this file must be a part of something else, or another kind of file.
        """
        if not (self.link.script.function or any(map(self.config.at, self.usage.reads))):
            return {}
        failing = {}
        for key, reads in self.usage.reads.items():
            if reads[0].required and lacks(self.config, key) and self.value(key) is Found.ABSENT:
                reached = [(read, holds(read.conditions, self.value)) for read in reads if read.required]
                possible = [(read, bool(truth)) for read, truth in reached if truth is not False]
                if possible and not self._is_set_elsewhere(key):
                    failing[key] = max(possible, key=lambda item: item[1])
        sure = [key for key, (_, surely) in failing.items() if surely]
        present = [key for key in self.usage.reads if self.config.at(key)] if len(sure) > _FEW else sure
        sections = [key for key in sure if len(key) == 1]
        is_fragment = len(sure) > max(_FEW, len(present) * _MOST_MISSING) or len(sections) > _FEW
        return {} if is_fragment else failing

    def is_declared(self, key: KeyPath) -> bool:
        """Whether any config or schema knows a key. If none does, a read of it is at fault, and not the config."""
        in_schema = any(key[-1] in schema.fields for schema in self.schemas.get(key[:-1], ()))
        in_option = self._options is not None and self._options.declare(key)
        return in_schema or in_option or key in self._tree.shared(Vocabulary).setters

    def _is_supplied(self, key: KeyPath) -> bool:
        """Whether the command line, a group that is yet to be chosen or a schema gives the key."""
        if any(key[: len(given)] == given[: len(key)] for given in self._overridden):
            return True
        if self._options and self._options.await_choice(key, self._tree.shared(Composer).run(self.path)):
            return True
        return any(
            key[:at] in self._unclear or any(schema.supplies(key[at]) for schema in self.schemas.get(key[:at], ()))
            for at in range(len(key))
        )

    def _is_set_elsewhere(self, key: KeyPath) -> bool:
        """Whether code beyond the trace is handed the key's section, and some code sets such a key."""
        is_handed_on = any(key[:length] in self.usage.handed_on for length in range(len(key)))
        return is_handed_on and self._tree.shared(CodeWords).says(key[-1], _SET_ON_A_CONFIG)


def value_at(config: Node, key: KeyPath) -> Any:
    """A composed config's value as Python data, or why there is none."""
    if (node := dereference(config, key)) is None:
        found = look_up(config, key)
        is_absent = found.rest and found.node.kind in ("mapping", "null") and not found.node.has_unseen_keys
        return Found.ABSENT if is_absent else Found.UNKNOWN
    if node.kind == "mapping":
        return node.entries
    return Found.UNKNOWN if node.is_interpolation or node.is_missing or node.kind == "opaque" else node.plain()


def lacks(config: Node, key: KeyPath) -> bool:
    """Whether a key's section is there, and the key is not."""
    section = config.at(key[:-1])
    return section is not None and section.kind == "mapping" and key[-1] not in section.entries


def launches(tree: Tree) -> dict[str, list[Launch]]:
    """For each whole config that the change can affect, its launches. Use `tree.shared(launches)`."""
    found = {}
    composer, changed_units = tree.shared(Composer), _changed_units(tree)
    for path, config in whole_configs(tree):
        is_edited = is_affected(tree, path)
        if is_edited or changed_units:
            links = tree.shared(Links).of(path)
            units = {None, *(tree.shared(Units).likely_unit(link.script.path) for link in links)}
            # Hydra lays a file over the stored schema of the same name.
            has_schema = links and links[0].script.function and composer.sources.code.may_store("", _stem(path))
            if links and (is_edited or units & changed_units) and not (has_schema or composer.variants(config)):
                found[path] = [Launch(tree, path, config, link) for link in links]
    return found


def is_affected(tree: Tree, config: str) -> bool:
    """Whether the change edits a config, one of its parents, or a line that names it."""
    if tree.focus is None or not tree.focus.isdisjoint(tree.shared(Composer).run(config).files):
        return True
    return set(re.findall(r"\w+", _stem(config))) <= tree.edited_words(*MARKDOWN_SUFFIXES, *SCRIPTS)


def key_location(tree: Tree, path: str, key: KeyPath) -> Location:
    """A key's line in a file or, if it is not there, that of the nearest section around it."""
    body = tree.shared(Composer).files[path].body
    line = next((node.line for length in range(len(key), 0, -1) if (node := body.at(key[:length]))), 1)
    return Location(path, line, line, ".".join(key[:-1]), key[-1])


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _changed_units(tree: Tree) -> set[str | None]:
    """A config counts too: what it declares decides how its siblings' missing keys are judged."""
    changed = (path for path in tree.focus or () if path.endswith((".py", *YAML_SUFFIXES)))
    return {tree.shared(Units).likely_unit(path) for path in changed if not is_test(path) and not path.startswith(".")}


class _Facts(NamedTuple):
    """What a script does with its config. `unclear` are the sections that become objects of an unknown class."""

    usage: Usage
    schemas: dict[KeyPath, list[Schema]]
    unclear: set[KeyPath]
    options: Options | None


class _Scripts:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.facts = cache(self._facts)

    def _facts(self, script: Script) -> _Facts:
        tree = self._tree
        root = tree.shared(Links).roots.get(script.path)
        options = None if root is None else Options(tree.shared(Composer), root)
        facts = _Facts(tree.shared(Tracer).usage(*script), {}, set(), options)
        for start, symbol in sorted(facts.usage.schemas, key=lambda item: (item[0], item[1].path, repr(item[1]))):
            for key, schema in nested_schemas(start, symbol, tree):
                if schema is None:
                    facts.unclear.add(key)
                elif schema not in facts.schemas.setdefault(key, []):
                    facts.schemas[key].append(schema)
        return facts
